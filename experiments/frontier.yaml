# The frontier paper on TON_IoT: Tables 2 to 9 and Figures 1 to 9. No setting is reduced.
name: frontier
note: >-
  These runs leave out conn_state, because only then do the published figures come out. That is
  our inference from the numbers, not a fact about the authors' code. The last comparison puts
  the column back.
defaults:
  {data: ton_iot, split: random, unit: encoded, drop: conn_state, selector: all,
   search_split: paper, pick: best_f1}

steps:
  full:
    published:
      {accuracy: 0.969, macro_f1: 0.945, weighted_f1: 0.969, mcc: 0.964, balanced_accuracy: 0.947,
       worst_class_recall: 0.776, n_features: 105, latency_us_per_flow: 9.0, model_bytes: 46800000,
       recall/backdoor: 0.999, recall/ddos: 0.972, recall/dos: 0.981, recall/injection: 0.965,
       recall/mitm: 0.776, recall/normal: 0.995, recall/password: 0.979, recall/ransomware: 0.903,
       recall/scanning: 0.987, recall/xss: 0.909}
  mi10:
    selector: mi
    published:
      {macro_f1: 0.948, worst_class_recall: 0.776,
       recall/backdoor: 0.999, recall/ddos: 0.967, recall/dos: 0.985, recall/injection: 0.966,
       recall/mitm: 0.776, recall/normal: 0.994, recall/password: 0.979, recall/ransomware: 0.902,
       recall/scanning: 0.988, recall/xss: 0.912}
  mi: {selector: mi, k: [16, 21, 30], published: {worst_class_recall: 0.776}}
  wrapper:
    selector: nsga2
    score_front: true
    published:
      {macro_f1: 0.943, worst_class_recall: 0.827, n_features: 21,
       latency_us_per_flow: 7.3, model_bytes: 25200000,
       recall/backdoor: 0.999, recall/ddos: 0.962, recall/dos: 0.976, recall/injection: 0.946,
       recall/mitm: 0.827, recall/normal: 0.993, recall/password: 0.976, recall/ransomware: 0.903,
       recall/scanning: 0.995, recall/xss: 0.924,
       front/tree/inner/macro_f1: 0.945, front/tree/inner/worst_class_recall: 0.876,
       front/classifier/inner/macro_f1: 0.949, front/classifier/inner/worst_class_recall: 0.883,
       front/tree/held_out/macro_f1: 0.933, front/tree/held_out/worst_class_recall: 0.797,
       front/classifier/held_out/macro_f1: 0.940, front/classifier/held_out/worst_class_recall: 0.800}
  sparse:
    selector: nsga2
    max_features: 8
    published:
      {n_features: 8, worst_class_recall: 0.805,
       recall/backdoor: 0.999, recall/ddos: 0.960, recall/dos: 0.976, recall/injection: 0.943,
       recall/mitm: 0.805, recall/normal: 0.992, recall/password: 0.976, recall/ransomware: 0.902,
       recall/scanning: 0.996, recall/xss: 0.922}
  random:
    selector: random
    k: {size_of: wrapper}
    seed: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
    published: {macro_f1: 0.462, worst_class_recall: 0.091, n_features: 21}
  remedy:
    remedy: [class_weight, balanced_subsample, smote, undersample]
    published:
      - {remedy: class_weight, macro_f1: 0.946, worst_class_recall: 0.818, recall/mitm: 0.818}
      - {remedy: balanced_subsample, macro_f1: 0.945, worst_class_recall: 0.796, recall/mitm: 0.796}
      - {remedy: smote, macro_f1: 0.942, worst_class_recall: 0.903, recall/mitm: 0.904}
      - {remedy: undersample, macro_f1: 0.916, worst_class_recall: 0.894, recall/mitm: 0.978}
  full 5x2: {protocol: cv, published: {macro_f1: 0.945, worst_class_recall: 0.803}}
  frozen:
    selector: fixed
    from_run: [mi10, wrapper, sparse]
    protocol: cv
    published:
      - {from_run: mi10, macro_f1: 0.946, worst_class_recall: 0.792}
      - {from_run: wrapper, macro_f1: 0.942, worst_class_recall: 0.810,
         p/macro_f1: 0.023, p/worst_class_recall: 0.70}
      - {from_run: sparse, macro_f1: 0.940, worst_class_recall: 0.796}
  full 5x1: {protocol: cv, repeats: 1, published: {macro_f1: 0.945, worst_class_recall: 0.801}}
  nested:
    selector: nsga2
    protocol: cv
    repeats: 1
    published: {macro_f1: 0.943, worst_class_recall: 0.822}
  extra trees:
    selector: fixed
    from_run: [full, mi10, wrapper]
    classifier: extra_trees
    published:
      - {from_run: full, macro_f1: 0.755, worst_class_recall: 0.334}
      - {from_run: mi10, macro_f1: 0.928, worst_class_recall: 0.799}
      - {from_run: wrapper, macro_f1: 0.814, worst_class_recall: 0.345}
  boosting:
    selector: fixed
    from_run: [full, mi10, wrapper]
    classifier: hist_gradient_boosting
    classifier_params: {l2_regularization: 0, early_stopping: auto}  # scikit-learn's defaults
    published:
      - {from_run: full, macro_f1: 0.927, worst_class_recall: 0.712}
      - {from_run: mi10, macro_f1: 0.922, worst_class_recall: 0.562}
      - {from_run: wrapper, macro_f1: 0.915, worst_class_recall: 0.508}
  forest:
    selector: fixed
    from_run: [full, wrapper]
    seed: [0, 1, 2, 3, 4]
    published: [{from_run: full, worst_class_recall: 0.778}, {from_run: wrapper, worst_class_recall: 0.818}]
  port:
    keep: dst_port
    published:
      {macro_f1: 0.964, change/recall/ransomware: 0.094, change/recall/xss: 0.066,
       change/recall/password: 0.015, change/recall/ddos: 0.005, change/recall/mitm: 0}
  searches:
    selector: nsga2
    seed: [0, 1, 2, 3, 4]
    published: {nogueira: 0.21, jaccard: 0.25, search/macro_f1: 0.949, search/worst_class_recall: 0.89}
  header: {max_cost: 0, published: {macro_f1: 0.945, worst_class_recall: 0.757, n_features: 11}}
  conn_state: {drop: [], remedy: [none, class_weight, smote, undersample]}
  conn_state + port: {drop: [], keep: dst_port}

comparisons:
  - title: "Table 2: the baseline (Figure 2)"
    steps: [full]
    metrics: [accuracy, macro_f1, weighted_f1, mcc, balanced_accuracy, worst_class_recall]
    figures: [full/confusion_matrix]
  - title: "Table 3: recall by class (Figure 1)"
    note: The paper gives no rule for its sparse subset. Ours is the best macro-F1 within 8 features.
    steps: [full, mi10, wrapper, sparse]
    baseline: full
    metrics: [recall/backdoor, recall/ddos, recall/dos, recall/injection, recall/mitm, recall/normal,
              recall/password, recall/ransomware, recall/scanning, recall/xss]
    figures: [recalls]
  - title: Filter, wrapper and random subsets (Figures 3 and 4)
    note: The forest rows are five seeds on all features, and on the wrapper's subset.
    steps: [forest, mi10, mi, wrapper, random]
    baseline: forest
    metrics: [macro_f1, worst_class_recall, n_features]
    figures: [plane, wrapper/pareto_front, wrapper/convergence]
  - title: "Table 4: remedies (Figure 5)"
    steps: [full, remedy, wrapper]
    baseline: full
    metrics: [macro_f1, worst_class_recall, recall/mitm]
    figures: [differences, recalls]
  - title: "Table 5: frozen subsets under cross-validation (Figure 6)"
    steps: [full 5x2, frozen]
    baseline: full 5x2
    metrics: [macro_f1, worst_class_recall, p/macro_f1, p/worst_class_recall]
    figures: [boxplots]
  - title: Nested cross-validation
    steps: [full 5x1, nested]
    baseline: full 5x1
    metrics: [macro_f1, worst_class_recall, p/macro_f1, p/worst_class_recall]
    figures: [boxplots]
  - title: "Table 6: proxy against evaluator (Figure 7)"
    note: Means over the subsets of the front.
    steps: [wrapper]
    metrics: [front/tree/inner/macro_f1, front/classifier/inner/macro_f1,
              front/tree/held_out/macro_f1, front/classifier/held_out/macro_f1,
              front/tree/inner/worst_class_recall, front/classifier/inner/worst_class_recall,
              front/tree/held_out/worst_class_recall, front/classifier/held_out/worst_class_recall]
    figures: [wrapper/front_scores]
  - title: "Table 7: other classifiers"
    steps: [forest, extra trees, boosting]
    baseline: forest
    metrics: [macro_f1, worst_class_recall]
  - title: "Table 8: the port (Figure 8)"
    steps: [full, port]
    baseline: full
    metrics: [macro_f1, change/recall/ransomware, change/recall/xss, change/recall/password,
              change/recall/ddos, change/recall/mitm]
    figures: [recall_changes]
  - title: Stability over five seeds (Figure 9)
    steps: [searches]
    figures: [frequency]
    metrics: [nogueira, jaccard, n_features, search/macro_f1, search/worst_class_recall]
  - title: "Table 9: cost tiers and efficiency"
    steps: [full, header, wrapper]
    baseline: full
    metrics: [macro_f1, worst_class_recall, n_features, acquisition_cost, latency_us_per_flow, model_bytes]
    figures: []
  - title: With conn_state
    steps: [full, conn_state, conn_state + port]
    baseline: full
    metrics: [macro_f1, worst_class_recall, recall/ransomware, recall/xss]
    figures: [recall_changes]
