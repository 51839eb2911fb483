# Mullins: a CNN on mel images for each trait.
kind: network
groups: [mullins, papers]
inputs: [mel_image]
targets: classes
each_head:
  - columns: 32
    cnn:
      - {filters: 32, kernel: [3, 3]}
      - {filters: 64, kernel: [3, 3], pool: [2, 2]}
  - {dense: 128}
training:
  optimiser: adam
  learning_rate: 0.0005
  batch_size: 32
  epochs: 10
  patience: 4
