# Pitch, formants, voice quality and the long-term spectrum. It needs no download.
kind: kernel
groups: [modern]
inputs: {spectrum: 3, prosody: 1}
targets: all
