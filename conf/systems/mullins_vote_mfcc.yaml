# Mullins: the vote without F0, duration and tempo.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc]
targets: classes
oversample: true
models:
  - {model: forest, trees: 100}
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
