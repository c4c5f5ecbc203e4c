# How much the search's subset changes from run to run. Each run has its own seed and split.
name: stability
defaults:
  data: ton_iot
  selector: nsga2
  split: random
  protocol: train
  seed:
    - {seed: 1, split_seed: 1}
    - {seed: 2, split_seed: 2}
    - {seed: 3, split_seed: 3}
    - {seed: 4, split_seed: 4}
    - {seed: 5, split_seed: 5}

steps:
  default: {}
  five restarts: {restarts: 5}
  encoded features: {unit: encoded}

comparisons:
  - title: Stability
    steps: [default, five restarts, encoded features]
    baseline: default
    metrics: [nogueira, jaccard, n_features]
    figures: [frequency]
