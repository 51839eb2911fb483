# Kuppusamy and Eswaran (2020), Table 3: an SVM on a GMM's supervector.
kind: classical
groups: [kuppusamy, papers]
inputs: [kuppusamy_cnn.frames]
targets: classes
supervector: 8
models: [{model: svm, kernel: linear}]
