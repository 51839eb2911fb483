# dnn_3 of Piel (2018), appendix II.
kind: network
groups: [thesis]
inputs: [ivector]
targets: [gender]
layers:
  - {dense: 4000, activation: relu, dropout: 0.5}
  - {dense: 2000, activation: relu, dropout: 0.4}
training:
  optimiser: sgd
  learning_rate: 0.01
  batch_size: 32
  epochs: 50
  patience: 10
