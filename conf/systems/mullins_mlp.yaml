# Mullins: a perceptron of 64, 32 and 16 units for each trait.
kind: network
groups: [mullins, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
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
