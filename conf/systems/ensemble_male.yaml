# Appendix XII of Piel (2018).
kind: fusion
groups: [thesis]
targets: [age_group]
speakers: {gender: m}
rule: average
members:
  crnn_half_distilled_male: 0.3
  ivector_dnn_age_male: {weight: 0.3, answer: number}
  joint_dnn_group_male: 0.3
  crnn_distilled_male: 0.2
