# Small and fast enough to ship. It learns from the labels and from the ensemble's answers.
kind: network
inputs: [logmel]
targets: all
copies: 5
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
  epochs: 10
  patience: 10
  balance_classes: false
  teacher: teacher
  teacher_share: 0.5
  ordinal: true
  half: true
