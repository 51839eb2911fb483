# Kuppusamy and Eswaran (2020): five layers of 2048, with a bottleneck after the fourth.
kind: network
groups: [kuppusamy, papers]
inputs: [mfcc_plp, voice_frames]
targets: classes
windows: {context: 15, per_epoch: 8, per_answer: 24}
towers:
  - - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 64, activation: linear}
layers:
  - {dense: 2048, activation: sigmoid}
training:
  optimiser: adam
  learning_rate: 0.0005
  cosine: true
  batch_size: 32
  epochs: 6
  patience: 6
