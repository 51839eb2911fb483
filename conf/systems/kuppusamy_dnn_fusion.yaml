# Kuppusamy and Eswaran (2020), section 4.3: the three classifiers' scores, weighted on dev.
kind: fusion
groups: [kuppusamy, papers]
targets: classes
rule: search
members: [kuppusamy_dnn_gmm, kuppusamy_dnn_svm, kuppusamy_dnn_gmm_svm]
