# The mean and deviation of each layer of a pretrained encoder, with prosody.
kind: kernel
groups: [modern]
inputs: {encoder: 8, prosody: 1}
targets: all
axes: 512
