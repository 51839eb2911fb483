# Piel (2018): each gender's network counts as much as that gender is likely.
kind: fusion
groups: [thesis]
targets: [age_group]
rule: soft_gate
members:
  ivector_dnn_age_male: {answer: number}
  joint_linear_group: 1
gate:
  system: ivector_dnn_gender
  trait: gender
  members: {m: ivector_dnn_age_male, f: joint_linear_group}
