# Exact age, which Piel (2018) leaves as future work: a search on dev among its regressors.
kind: fusion
groups: [thesis]
targets: [age]
rule: search
members:
  - ivector_dnn_age
  - ivector_dnn_gender_age
  - ivector_dnn_gender_age_deep
  - ivector_dnn_group_age
  - bilstm_gender_age
