# Mullins: the vote with words per second. It needs transcripts, so it is never `best`.
kind: classical
groups: [optional]
inputs: [mean_mfcc, f0, timing, word_rate]
targets: classes
oversample: true
models:
  - {model: forest, trees: 100}
  - {model: knn, k: 1, weights: distance}
  - {model: knn, k: 3}
  - {model: knn, k: 5}
