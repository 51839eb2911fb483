# Mullins: the same perceptron, for exact age.
kind: network
groups: [mullins, papers]
inputs: [mean_mfcc, f0, timing]
targets: [age]
each_head:
  - {dense: 64}
  - {dense: 32}
  - {dense: 16}
training:
  optimiser: adam
  learning_rate: 0.001
  batch_size: 32
  epochs: 40
  patience: 10
  standardise: true
