# model_57_males of Piel (2018): joint_dnn_group, for male speakers.
kind: network
groups: [thesis]
inputs: [ivector, mfcc]
targets: [age_group]
speakers: {gender: m}
branches:
  ivector:
    - {dense: 4000, activation: relu, dropout: 0.7}
  mfcc:
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {bilstm: 128}
    - {attention: context}
layers:
  - {dense: 1500, activation: relu, dropout: 0.5}
  - {dense: 300, activation: relu, dropout: 0.3}
  - {dense: 300, activation: relu, dropout: 0.3}
training:
  optimiser: adam
  learning_rate: 0.0003
  batch_size: 32
  epochs: 20
  patience: 5
  averaging: 0.7
  conv_l2: 0.0001
