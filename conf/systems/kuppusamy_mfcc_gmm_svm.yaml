# Kuppusamy and Eswaran (2020), Table 3: an SVM on a GMM's supervector.
kind: classical
groups: [kuppusamy, papers]
inputs: [mfcc_plp]
targets: classes
supervector: 32
models: [{model: svm, kernel: linear}]
