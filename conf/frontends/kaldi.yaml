# What these Kaldi commands compute from 16 kHz audio. Keys not given here are as in thesis.yaml.
#   compute-mfcc-feats --frame-length=20 --high-freq=3700 --num-ceps=20 --dither=0
#   compute-vad --vad-energy-threshold=5.5 --vad-energy-mean-scale=0.5
#   add-deltas | apply-cmvn-sliding --center=true --cmn-window=300 | select-voiced-frames
first: energy
normalise_level: false
vad_above_noise_db: 0
delta_window: 2
cmn: true
