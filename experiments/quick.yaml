# A small study on the synthetic demo data, which CI runs.
name: quick
defaults: {data: demo, classifier: decision_tree, population: 12, generations: 5}
steps:
  full: {selector: all, remedy: [none, class_weight]}
  wrapper: {selector: nsga2, seed: [0, 1]}
  control: {selector: random, k: {size_of: wrapper}, seed: [0, 1]}
  transfer: {selector: fixed, from_run: {best_of: wrapper}, classifier: random_forest}
comparisons:
  - title: Selection against its controls
    steps: [full, wrapper, control]
    baseline: full
    figures: [plane, wrapper/pareto_front]
  - title: The best subset under a forest
    steps: [full, transfer]
    baseline: full
    metrics: [macro_f1, worst_class_recall, n_features, latency_us_per_flow, model_bytes]
    figures: [recalls]
