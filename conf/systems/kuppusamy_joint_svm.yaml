# Kuppusamy and Eswaran (2020), Table 3: an SVM on the frames' mean and deviation.
kind: classical
groups: [kuppusamy, papers]
inputs: [kuppusamy_joint.frames]
targets: classes
models: [{model: svm}]
