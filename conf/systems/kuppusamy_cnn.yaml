# Kuppusamy and Eswaran (2020): a CNN across the features of 15 frames.
kind: network
groups: [kuppusamy, papers]
inputs: [mfcc_plp, voice_frames]
targets: classes
windows: {context: 15, per_epoch: 16, per_answer: 24}
towers:
  - - {cnn: [{filters: 200, kernel: [8, 15], pool: [3, 1]}], columns: 15}
    - {dense: 512}
    - {dense: 64, activation: linear}
layers:
  - {dense: 512}
training:
  optimiser: adam
  learning_rate: 0.0005
  cosine: true
  batch_size: 32
  epochs: 10
  patience: 10
