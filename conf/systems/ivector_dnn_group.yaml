# dnn_1 of Piel (2018), which is also the teacher of its distilled networks.
kind: network
groups: [thesis]
inputs: [ivector]
targets: [age_group]
layers:
  - {dense: 2000, activation: relu, dropout: 0.6}
  - {dense: 2000, activation: relu, dropout: 0.2}
  - {dense: 2000, activation: relu, dropout: 0.4}
training:
  optimiser: sgd
  learning_rate: 0.01
  plateau: {factor: 0.7, patience: 2, floor: 0.0001}
  batch_size: 16
  epochs: 20
  patience: 8
