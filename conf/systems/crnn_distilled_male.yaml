# model_65_males of Piel (2018): crnn_distilled, for male speakers.
kind: network
groups: [thesis]
inputs: [mfcc]
targets: [age_group]
speakers: {gender: m}
branches:
  mfcc:
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {bilstm: 128}
    - {attention: context}
layers:
  - {dense: 100, activation: relu, dropout: 0.1}
training:
  optimiser: adam
  learning_rate: 0.0003
  batch_size: 32
  epochs: 30
  patience: 8
  averaging: 0.7
  conv_l2: 0.0001
  teacher: ivector_dnn_group
