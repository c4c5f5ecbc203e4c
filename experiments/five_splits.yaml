# The defaults were developed on split seed 42. This measures them on five other splits.
name: five_splits
defaults: {data: ton_iot, split: random, split_seed: [1, 2, 3, 4, 5], selector: nsga2}

steps:
  all features: {selector: all}
  nsga2: {}
  recipe: &recipe {classifier: lightgbm, remedy: thresholds}
  small:
    selector: all
    max_cost: 0
    classifier: lightgbm
    remedy: thresholds
    recall_weight: 0.2
    classifier_params: {n_estimators: 14, learning_rate: 0.3, num_leaves: 28, max_delta_step: 2}
  like for like:  # The frontier paper's columns, unit, split, pick and size, against its SMOTE row.
    <<: *recipe
    drop: conn_state
    unit: encoded
    pick: best_f1
    max_features: 21
    published: {macro_f1: 0.942, worst_class_recall: 0.903, recall/mitm: 0.904, n_features: 105}

comparisons:
  - title: Four detectors
    steps: [all features, nsga2, recipe, small]
    baseline: all features
    metrics: [macro_f1, worst_class_recall, false_alarm_rate, n_features, model_bytes]
    figures: [plane, recalls]
  - title: Like for like
    steps: [like for like]
    metrics: [macro_f1, worst_class_recall, recall/mitm, n_features]
