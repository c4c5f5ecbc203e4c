"""How often a detector exceeds its budget of false alarms, on synthetic flows with copies.

    python experiments/false_alarm_budget.py [TRIALS]

Each trial fits a detector on new training rows, and measures its rate on many more benign flows.
The plain quantile is set on the same out-of-fold scores.
"""

import sys

import numpy as np
import pandas as pd

from ids_fs import Detector, RunConfig
from ids_fs.detector.decision.fitting import DECISION_FOLDS, fit_with_folds
from ids_fs.detector.inputs import labelled_rows
from ids_fs.detector.remedies import Recipe

BUDGET, RECORDS, NEW_FLOWS = 0.01, 2000, 200_000
COPIES = {
    "None": lambda rng, n: np.ones(n, int),
    "Five on average": lambda rng, n: rng.geometric(1 / 5, n),
    "One record in fifty has a hundred": lambda rng, n: np.where(rng.random(n) < 0.02, 100, 1),
}


def records(rng, n, shift):
    return pd.DataFrame(rng.normal(shift, size=(n, 2)), columns=["size", "rate"])


def trial(copies, seed, new):
    rng = np.random.default_rng(seed)
    benign = records(rng, RECORDS, 0)
    benign = benign.loc[benign.index.repeat(copies(rng, RECORDS))]
    flows = pd.concat([benign, records(rng, RECORDS, 1.5)], ignore_index=True)
    labels = np.repeat(["normal", "attack"], [len(benign), RECORDS])
    config = RunConfig(
        selector="all",
        classifier="naive_bayes",
        remedy="class_weight",
        max_false_alarms=BUDGET,
        jobs=1,
    )
    training, _ = labelled_rows(config, flows, labels)
    answers = Detector.of(config).fit_encoded(config, training).classify(new)
    _, scores, rows = fit_with_folds(
        Recipe(config), training, training.folds(DECISION_FOLDS, config.seed)
    )
    quantile = np.quantile(scores[training.benign[training.y[rows]], 0], 1 - BUDGET)
    return (answers["predicted"] != "normal").mean(), (answers["attack_score"] > quantile).mean()


def main(trials=100):
    new = records(np.random.default_rng(10**6), NEW_FLOWS, 0)
    print("| Copies of a record | Exceeded | Mean rate | Plain quantile: exceeded | Mean rate |")
    print("|---|--:|--:|--:|--:|")
    for name, copies in COPIES.items():
        rates = np.array([trial(copies, seed, new) for seed in range(trials)])
        cells = (f"{np.mean(own > BUDGET):.0%} | {own.mean():.2%}" for own in rates.T)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
