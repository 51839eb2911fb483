# Kuppusamy and Eswaran (2020), Table 3: a GMM per class.
kind: gmm
groups: [kuppusamy, papers]
inputs: [kuppusamy_sum.frames]
targets: classes
gaussians: 16
