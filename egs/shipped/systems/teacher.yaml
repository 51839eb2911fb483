# The ensemble that the student learns from.
kind: fusion
targets: all
rule: stack
members: [baseline, voice_kernel, encoder_kernel]
