# Kuppusamy and Eswaran (2020), section 4.3: the three classifiers' scores, weighted on dev.
kind: fusion
groups: [kuppusamy, papers]
targets: classes
rule: search
members: [kuppusamy_joint_gmm, kuppusamy_joint_svm, kuppusamy_joint_gmm_svm]
