# Antwi et al., model 3: an SVM for each trait.
kind: classical
groups: [antwi, papers]
inputs: [spectrum_cadence]
targets: classes
cap: 1000
models: [{model: svm}]
