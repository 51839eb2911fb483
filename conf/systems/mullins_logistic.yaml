# Mullins: logistic regression.
kind: classical
groups: [mullins, papers]
inputs: [mean_mfcc, f0, timing]
targets: classes
oversample: true
models:
  - {model: logistic}
