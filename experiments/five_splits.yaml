# The defaults were developed on split seed 42. This measures them on five other splits.
name: five_splits
defaults: {data: ton_iot, split: random, split_seed: [1, 2, 3, 4, 5], selector: nsga2}

steps:
  all features: {selector: all}
  nsga2: {}
  boosted: &boosted {classifier: lightgbm, remedy: thresholds}
  boosted, unweighted search: {<<: *boosted, search_weights: none}
  boosted, header only: {<<: *boosted, max_cost: 0}
  boosted, records split: {<<: *boosted, split: records}
  one tree:
    <<: &header {selector: all, max_cost: 0, remedy: thresholds}
    classifier: decision_tree
    classifier_params: {max_leaf_nodes: 600, class_weight: balanced}
  small:
    <<: *header
    classifier: lightgbm
    recall_weight: 0.2
    classifier_params: {n_estimators: 14, learning_rate: 0.3, num_leaves: 28, max_delta_step: 2}
  like for like: &alike  # The frontier paper's columns, unit, split, pick and size, against its SMOTE row.
    <<: *boosted
    drop: conn_state
    unit: encoded
    pick: best_f1
    max_features: 21
    published: {macro_f1: 0.942, worst_class_recall: 0.903, recall/mitm: 0.904, n_features: 105}
  like for like, unweighted search: {<<: *alike, search_weights: none}

comparisons:
  - title: Selection against all features
    steps: [all features, nsga2]
    baseline: all features
    metrics: [macro_f1, worst_class_recall, n_features, p/macro_f1, p/worst_class_recall, nogueira]
  - title: Detectors with thresholds
    steps:
      - all features
      - boosted
      - boosted, unweighted search
      - boosted, header only
      - one tree
      - small
      - like for like
      - like for like, unweighted search
    baseline: all features
    metrics: [macro_f1, worst_class_recall, recall/mitm, n_features, model_bytes]
    figures: [plane, recalls]
  - title: Under the default split
    steps: ["boosted, records split"]
    metrics: [macro_f1, worst_class_recall, recall/mitm, n_features]
