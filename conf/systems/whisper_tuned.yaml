# The first layers of whisper-tiny, fine-tuned for all traits at once.
kind: network
groups: [modern]
inputs: [logmel]
targets: all
copies: 2
branches:
  logmel:
    - {whisper: 2, width: 384, stride: 4, pretrained: openai/whisper-tiny}
    - {pool: statistics}
layers:
  - {dense: 256, dropout: 0.2}
length_percentile: 20
training:
  optimiser: adam
  learning_rate: 0.0002
  cosine: true
  batch_size: 32
  epochs: 6
  patience: 6
  smoothing: 0.05
  ordinal: true
  half: true
