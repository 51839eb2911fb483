# Appendix XIV of Piel (2018).
kind: fusion
groups: [thesis]
targets: [age_group]
rule: average
members:
  joint_linear_group: 0.5
  ivector_dnn_gender_age: {weight: 0.5, answer: number}
  ivector_dnn_age: {weight: 0.3, answer: number}
  ivector_dnn_group_age: {weight: 0.1, answer: number}
