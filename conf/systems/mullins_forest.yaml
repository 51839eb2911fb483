# Mullins: the forest alone.
kind: classical
groups: [mullins, mullins_ablations, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
oversample: true
models:
  - {model: forest, trees: 100}
