# Xavier (2019): a perceptron with one hidden layer for each trait.
kind: network
groups: [xavier, papers]
inputs: [hamming_mfcc]
scaling: minmax
targets: all
each_head: [{dense: 100}]
training:
  optimiser: adam
  learning_rate: 0.003
  batch_size: 32
  epochs: 60
  patience: 20
  standardise: true
