# Xavier (2019): a decision tree, with scikit-learn's defaults.
kind: classical
groups: [xavier, papers]
inputs: [hamming_mfcc]
scaling: minmax
targets: all
models: [{model: tree}]
