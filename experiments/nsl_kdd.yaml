# The frontier paper's Table 10. It does not state its six seeds.
# Reduced from the paper, for time: SMOTE runs on three of the six splits.
name: nsl_kdd
defaults: {data: nsl_kdd, split: random, unit: encoded, selector: all}

steps:
  forest:
    remedy: [none, class_weight, undersample]
    split_seed: [0, 1, 2, 3, 4, 5]
    published:
      - {remedy: none, macro_f1: 0.931, recall/u2r: 0.562}
      - {remedy: class_weight, macro_f1: 0.919, recall/u2r: 0.479}
      - {remedy: undersample, macro_f1: 0.645, recall/u2r: 0.979}
  smote: {remedy: smote, split_seed: [0, 1, 2], published: {macro_f1: 0.949, recall/u2r: 0.677}}
  full: {split_seed: 0}
  mi:
    selector: mi
    k: [10, 20, 30]
    split_seed: 0
    published:
      - {k: 10, macro_f1: 0.880, recall/u2r: 0.375}
      - {k: 20, macro_f1: 0.896, recall/u2r: 0.375}
      - {k: 30, macro_f1: 0.905, recall/u2r: 0.438}
  official: {test: official, published: {accuracy: 0.751, macro_f1: 0.496, recall/u2r: 0.030}}

comparisons:
  - title: "Table 10: remedies over repeated splits"
    note: A split has about 16 u2r test rows, so one row moves that recall by 0.06.
    steps: [forest, smote]
    baseline: forest
    metrics: [macro_f1, recall/u2r]
    figures: [boxplots]
  - title: Mutual information on one split
    steps: [full, mi]
    baseline: full
    metrics: [macro_f1, recall/u2r]
  - title: The official test file
    steps: [official]
    metrics: [accuracy, macro_f1, recall/u2r]
    figures: [official/confusion_matrix]
