# Mullins: the vote without the forest, as for his third trait.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
oversample: true
models:
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
