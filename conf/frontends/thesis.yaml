# Piel (2018), section 3.5.2. With no energy among the coefficients, level is not a feature.
sample_rate: 16000        # other rates are resampled to this one
frame_ms: 20
shift_ms: 10
window: povey             # or hamming
preemphasis: 0.97
mel_bands: 23
low_hz: 20
high_hz: 3700
coefficients: 20
first: c1                 # c1, c0, or energy (log energy in place of c0)
normalise_level: true     # also passes over digital silence
vad_threshold: 5.5
vad_mean_scale: 0.5
vad_above_noise_db: 4     # speech must also be this far above the noise; 0 is Kaldi's rule alone
delta_order: 2
delta_window: 3
cmn: false                # sliding mean normalisation; see docs/accuracy.md
cmn_window: 300
