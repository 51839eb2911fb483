# model_94 of Piel (2018), appendix X.
kind: network
groups: [thesis]
inputs: [mfcc]
targets: [gender, age]
branches:
  mfcc:
    - {bilstm: 64}
    - {bilstm: 64}
    - {attention: context}
heads:
  age:
    - {dense: 100, activation: sigmoid}
training:
  optimiser: adam
  learning_rate: 0.001
  batch_size: 32
  epochs: 30
  patience: 6
  averaging: 0.7
  standardise: true
