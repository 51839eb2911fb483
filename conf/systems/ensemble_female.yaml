# Appendix XIII of Piel (2018). The member that is best on dev's female speakers decides ties.
kind: fusion
groups: [thesis]
targets: [age_group]
speakers: {gender: f}
rule: vote
members:
  joint_linear_group: 1
  ivector_dnn_group_age: {answer: number}
  bilstm_gender_age: {answer: number}
  crnn_distilled: 1
