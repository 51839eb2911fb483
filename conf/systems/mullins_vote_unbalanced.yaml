# Mullins: the vote without oversampling.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
models:
  - {model: forest, trees: 100}
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
