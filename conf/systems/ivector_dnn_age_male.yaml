# dnn_2_males of Piel (2018): ivector_dnn_age, for male speakers.
kind: network
groups: [thesis]
inputs: [ivector]
targets: [age]
speakers: {gender: m}
layers:
  - {dense: 2000, activation: relu, dropout: 0.7}
  - {dense: 1000, activation: relu, dropout: 0.4}
  - {dense: 100, activation: sigmoid}
training:
  optimiser: sgd
  learning_rate: 0.01
  batch_size: 32
  epochs: 100
  patience: 15
