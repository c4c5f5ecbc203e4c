# What we recommend, on TON_IoT. Reduced from the defaults, for time: five outer folds once, not
# twice; LightGBM ranks with 100 trees, not 800; Boruta's forests have 20 trees, not 50.
name: ours
defaults: {data: ton_iot, protocol: cv, repeats: 1, selector: all, remedy: thresholds}

steps:
  plain: {remedy: none}
  all: {remedy: [class_weight, smote, thresholds]}
  thresholds: {selector: [nsga2, gwo, bat, mi, random]}
  "thresholds: lightgbm": {selector: lightgbm, selector_trees: 100}
  "thresholds: boruta": {selector: boruta, selector_trees: 20}
  header only: {max_cost: 0}
  small:
    max_cost: 0
    classifier: lightgbm
    recall_weight: 0.2
    classifier_params: {n_estimators: 14, learning_rate: 0.3, num_leaves: 28, max_delta_step: 2}

comparisons:
  - title: Every selector under nested cross-validation
    note: Copies of a record stay on one side of every split. All use the default forest.
    steps: [plain, all, thresholds, "thresholds: lightgbm", "thresholds: boruta"]
    baseline: plain
    metrics: [macro_f1, worst_class_recall, p_adjusted/worst_class_recall, n_features, nogueira]
    figures: [plane, differences]
  - title: Detectors to deploy
    note: Both tune thresholds on header columns; one is the default forest, and the other a short LightGBM model.
    steps: [plain, header only, small]
    baseline: plain
    metrics: [macro_f1, worst_class_recall, n_features, acquisition_cost, latency_us_per_flow, model_bytes]
    figures: [differences, recalls]
