# dnn_7 of Piel (2018), as the table of appendix IX has it.
kind: network
groups: [thesis]
inputs: [ivector]
targets: [gender, age]
layers:
  - {dense: 3000, activation: relu, dropout: 0.6}
  - {dense: 1500, activation: relu, dropout: 0.4}
heads:
  age:
    - {dense: 100, activation: sigmoid}
training:
  optimiser: sgd
  learning_rate: 0.01
  batch_size: 32
  epochs: 50
  patience: 10
