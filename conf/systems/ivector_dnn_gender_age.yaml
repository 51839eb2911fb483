# dnn_7 of Piel (2018), appendix IX, as its code has it.
kind: network
groups: [thesis]
inputs: [ivector]
targets: [gender, age]
layers:
  - {dense: 1500, activation: relu, dropout: 0.4}
heads:
  age:
    - {dense: 100, activation: sigmoid}
training:
  optimiser: sgd
  learning_rate: 0.01
  batch_size: 32
  epochs: 50
  patience: 15
