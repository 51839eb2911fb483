# Mullins: the vote with more weight on F0, as for his age model.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: {mean_mfcc: 1, f0: 3, timing: 1}
targets: classes
oversample: true
models:
  - {model: forest, trees: 100}
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
