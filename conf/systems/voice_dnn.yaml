# One network for all traits on the same measures, also from distorted copies.
kind: network
groups: [modern]
inputs: [spectrum, prosody]
targets: all
copies: 2
branches:
  spectrum:
    - {dense: 256, dropout: 0.5}
  prosody:
    - {dense: 128, dropout: 0.3}
layers:
  - {dense: 256, dropout: 0.3}
training:
  optimiser: adam
  learning_rate: 0.001
  batch_size: 64
  epochs: 30
  patience: 10
  choose_by: loss
  averaging: 0.7
  ordinal: true
