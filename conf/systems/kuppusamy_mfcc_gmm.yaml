# Kuppusamy and Eswaran (2020), Table 3: a GMM per class.
kind: gmm
groups: [kuppusamy, papers]
inputs: [mfcc_plp]
targets: classes
gaussians: 64
