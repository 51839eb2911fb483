# Piel (2018): the likelier gender decides which network answers.
kind: fusion
groups: [thesis]
targets: [age_group]
rule: hard_gate
members: [ivector_dnn_age_male, joint_linear_group]
gate:
  system: ivector_dnn_gender
  trait: gender
  members: {m: ivector_dnn_age_male, f: joint_linear_group}
