# Mullins: logistic regression for exact age, with a class for each year.
kind: classical
groups: [mullins, papers]
inputs: [mean_mfcc, f0, timing]
targets: [age]
models:
  - {model: logistic}
