# Mullins: one k-NN alone.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
oversample: true
models:
  - {model: knn, k: 5}
