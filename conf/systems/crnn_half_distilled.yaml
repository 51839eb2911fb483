# model_43 of Piel (2018), appendix XI. It learns from labels and teacher in equal shares.
kind: network
groups: [thesis]
inputs: [mfcc]
targets: [age_group]
branches:
  mfcc:
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {conv: 128, kernel: 5, stride: 3}
    - {bilstm: 128}
    - {attention: context}
training:
  optimiser: adam
  learning_rate: 0.0003
  batch_size: 32
  epochs: 30
  patience: 8
  averaging: 0.7
  conv_l2: 0.0001
  teacher: ivector_dnn_group
  teacher_share: 0.5
