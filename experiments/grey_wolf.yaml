# The grey-wolf paper. Its second dataset is --data edge_iiotset, and any other data will do.
# Reduced from its authors' settings, for time: LightGBM ranks with 100 trees, not 800; Boruta's
# forests have 20 trees; the final forest has 200, not 800; the MLP stops after 25 epochs at most.
name: grey_wolf
defaults:
  {data: cic_iiot_2025, split: random, test_size: 0.2, search_rows: 50000, selector: gwo,
   protocol: train, seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9]}

steps:
  gwo: {}
  bat: {selector: bat, published: {p_adjusted/train_cv/macro_f1: 0.027344}}
  lightgbm: {selector: lightgbm, selector_trees: 100, published: {p_adjusted/train_cv/macro_f1: 0.005859}}
  boruta: {selector: boruta, selector_trees: 20, published: {p_adjusted/train_cv/macro_f1: 0.275391}}
  all: {selector: all}
  size: {k: [6, 7]}
  penalty: {penalty: [none, fixed]}
  tree:
    <<: &holdout {selector: fixed, protocol: holdout, remedy: class_weight, seed: 42}
    from_run: &each [{best_of: gwo}, {best_of: bat}, {best_of: lightgbm}, {best_of: boruta}, {best_of: all}]
    classifier: decision_tree
    published:
      - {from_run: gwo, macro_f1: 0.9330}
      - {from_run: bat, macro_f1: 0.9399}
      - {from_run: lightgbm, macro_f1: 0.9411}
      - {from_run: boruta, macro_f1: 0.9552}
      - {from_run: all, macro_f1: 0.9554}
      - {data: edge_iiotset, from_run: gwo, macro_f1: 0.8538}
      - {data: edge_iiotset, from_run: boruta, macro_f1: 0.8605}
      - {data: edge_iiotset, from_run: all, macro_f1: 0.8556}
  bayes: {<<: *holdout, from_run: *each, classifier: naive_bayes}
  forest:
    <<: &on_gwo {<<: *holdout, from_run: {best_of: gwo}}
    classifier_params: {n_estimators: 200, max_depth: 30}
    published: [{macro_f1: 0.9389}, {data: edge_iiotset, macro_f1: 0.8648}]
  other:
    <<: *on_gwo
    classifier: [decision_tree, hist_gradient_boosting, logistic_regression, naive_bayes]
    published:
      - {classifier: decision_tree, macro_f1: 0.9330}
      - {classifier: decision_tree, data: edge_iiotset, macro_f1: 0.8538}
  mlp: {<<: *on_gwo, classifier: mlp, classifier_params: {early_stopping: true, max_iter: 25}}

comparisons:
  - title: "Tables 2 and 6: four selectors on training folds"
    note: "Published for CIC IIoT 2025: Friedman 16.920, p 0.000734, Kendall's W 0.564."
    steps: [gwo, bat, lightgbm, boruta]
    baseline: gwo
    metrics: [train_cv/macro_f1, p_adjusted/train_cv/macro_f1, n_features, nogueira, selection_seconds]
    figures: [boxplots]
  - title: Against all features
    steps: [all, gwo]
    baseline: all
    figures: []
  - title: "Table 3: the size k"
    steps: [gwo, size]
    baseline: gwo
    metrics: [train_cv/macro_f1, p_adjusted/train_cv/macro_f1, n_features]
    figures: [boxplots]
  - title: The redundancy penalty
    note: "The baseline's penalty is adaptive. Published for CIC IIoT 2025: Friedman 2.529, p 0.2823."
    steps: [gwo, penalty]
    baseline: gwo
    metrics: [train_cv/macro_f1, p_adjusted/train_cv/macro_f1, redundancy, p_adjusted/redundancy]
    figures: [boxplots]
  - title: "Table 4: six classifiers on the holdout"
    note: All use the subset of the grey-wolf seed with the best training score.
    steps: [forest, other, mlp]
    baseline: forest
    metrics: [macro_f1, worst_class_recall, accuracy, mcc, fit_seconds, latency_us_per_flow]
  - title: "Table 5: each selector's best subset on the holdout"
    steps: [tree, bayes]
    baseline: tree
    metrics: [macro_f1, worst_class_recall, n_features]
