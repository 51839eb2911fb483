# Piel (2018): each gender's ensemble counts as much as that gender is likely.
kind: fusion
groups: [thesis]
targets: [age_group]
rule: soft_gate
members:
  ensemble_male: 1
  ensemble_female: {answer: decision}
gate:
  system: ivector_dnn_gender
  trait: gender
  members: {m: ensemble_male, f: ensemble_female}
