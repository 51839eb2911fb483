# Kuppusamy and Eswaran (2020), section 4.3: the three classifiers' scores, weighted on dev.
kind: fusion
groups: [kuppusamy, papers]
targets: classes
rule: search
members: [kuppusamy_sum_gmm, kuppusamy_sum_svm, kuppusamy_sum_gmm_svm]
