# Mullins: the vote with 40 MFCCs.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc40, f0, timing]
targets: classes
oversample: true
models:
  - {model: forest, trees: 100}
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
