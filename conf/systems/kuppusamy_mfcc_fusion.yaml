# Kuppusamy and Eswaran (2020), section 4.3: the three classifiers' scores, weighted on dev.
kind: fusion
groups: [kuppusamy, papers]
targets: classes
rule: search
members: [kuppusamy_mfcc_gmm, kuppusamy_mfcc_svm, kuppusamy_mfcc_gmm_svm]
