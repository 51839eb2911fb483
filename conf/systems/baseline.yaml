# The thesis's baseline: LDA and cosine against class means. Numbers get ridge regression.
kind: linear
inputs: [ivector]
targets: all
