# Kuppusamy and Eswaran (2020): the CNN and the DNN, trained together to share their output layer.
kind: network
groups: [kuppusamy, papers]
inputs: [mfcc_plp, voice_frames]
targets: classes
windows: {context: 15, per_epoch: 8, per_answer: 24}
towers:
  - - {cnn: [{filters: 200, kernel: [8, 15], pool: [3, 1]}], columns: 15}
    - {dense: 512}
    - {dense: 64, activation: linear}
  - - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 2048, activation: sigmoid, rbm: true}
    - {dense: 64, activation: linear}
training:
  optimiser: adam
  learning_rate: 0.0005
  cosine: true
  batch_size: 32
  epochs: 6
  patience: 6
