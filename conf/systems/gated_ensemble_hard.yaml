# The headline system of Piel (2018): the likelier gender decides which ensemble answers.
kind: fusion
groups: [thesis]
targets: [age_group]
rule: hard_gate
members: [ensemble_male, ensemble_female]
gate:
  system: ivector_dnn_gender
  trait: gender
  members: {m: ensemble_male, f: ensemble_female}
