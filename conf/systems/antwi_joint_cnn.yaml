# Antwi et al., model 2: one CNN over the combinations of gender and a second trait.
kind: network
groups: [antwi, papers]
inputs: [spectrum_cadence]
targets: [gender, age_group]
crossed: true
cap: 1000
each_head:
  - columns: 1
    cnn:
      - {filters: 1, kernel: [1, 1], pool: [2, 1], activation: linear}
      - {filters: 16, kernel: [1, 1]}
  - {dense: 130}
  - {dense: 72}
training:
  optimiser: adam
  learning_rate: 0.0005
  batch_size: 32
  epochs: 20
  patience: 8
