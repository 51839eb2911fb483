# dnn_6 of Piel (2018).
kind: network
groups: [thesis]
inputs: [ivector]
targets: [age_group, age]
layers:
  - {dense: 600, activation: relu, dropout: 0.4}
heads:
  age_group:
    - {dense: 2000, activation: relu, dropout: 0.4}
  age:
    - {dense: 100, activation: sigmoid}
training:
  optimiser: sgd
  learning_rate: 0.01
  batch_size: 32
  epochs: 50
  patience: 15
