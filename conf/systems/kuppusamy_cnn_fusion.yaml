# Kuppusamy and Eswaran (2020), section 4.3: the three classifiers' scores, weighted on dev.
kind: fusion
groups: [kuppusamy, papers]
targets: classes
rule: search
members: [kuppusamy_cnn_gmm, kuppusamy_cnn_svm, kuppusamy_cnn_gmm_svm]
