# gender_4 of Piel (2018), appendix III.
kind: network
groups: [thesis]
inputs: [mfcc]
targets: [gender]
branches:
  mfcc:
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 3}
    - {conv: 128, kernel: 3}
    - {bilstm: 64}
    - {bilstm: 64}
    - {attention: context}
training:
  optimiser: adam
  learning_rate: 0.001
  batch_size: 32
  epochs: 20
  patience: 6
  averaging: 0.7
