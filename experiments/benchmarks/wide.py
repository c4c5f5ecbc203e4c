"""Wide synthetic data. The second side of each case is ids_fs too, on a narrow form of the data."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, stopwatch
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score

SEEDS = range(5)
ROWS, PLANTED = 2_000, 8
LEVEL_ROWS, LEVEL_COLUMNS, LEVELS = 2_000, 150, 100


def planted_problem(n_columns, seed):
    """Training and test rows, and which columns tell the class. Only the noise has other widths."""
    X, y = make_classification(
        3 * ROWS,
        PLANTED,
        n_informative=PLANTED,
        n_redundant=0,
        n_classes=4,
        weights=[0.55, 0.25, 0.15, 0.05],
        class_sep=1.5,
        random_state=seed,
    )
    rng = np.random.default_rng(seed)
    X = np.hstack([X, rng.normal(size=(n_columns - PLANTED, len(y))).T]).astype(np.float32)
    order = rng.permutation(n_columns)
    return (X[:ROWS, order], y[:ROWS]), (X[ROWS:, order], y[ROWS:]), order < PLANTED


def nsga2(n_columns):
    """The default search. A forest on its pick is scored on rows that it has not seen."""
    from ids_fs import NSGA2Selector

    NSGA2Selector(generations=1).fit(*make_classification())  # Loads the kernel.
    outcomes = []
    for seed in SEEDS:
        (X, y), (X_test, y_test), planted = planted_problem(n_columns, seed)
        selector = NSGA2Selector(random_state=seed)
        seconds, picked = stopwatch(selector.fit, X, y), selector.support_
        forest = RandomForestClassifier(50, n_jobs=-1, random_state=0).fit(X[:, picked], y)
        score = f1_score(y_test, forest.predict(X_test[:, picked]), average="macro")
        outcomes.append((seconds, picked.sum(), (picked & planted).sum(), score))
    seconds, size, found, score = np.mean(outcomes, axis=0)
    return seconds, (
        f"Of {n_columns:,} columns it picks {size:.1f}, with {found:.1f} of the {PLANTED} planted "
        f"ones and held-out macro-F1 {score:.3f} (means of {len(SEEDS)} seeds). "
    )


def many_columns():
    return nsga2(1_500)


def few_columns():
    return nsga2(150)


def write_levels():
    """One table twice: with its levels as names, and as numbers."""
    codes = np.random.default_rng(0).integers(LEVELS, size=(LEVEL_ROWS, LEVEL_COLUMNS))
    labels = np.select([codes[:, 0] < 30, codes[:, 1] < 30], ["dos", "scan"], "normal")
    for name, cells in (("levels", np.char.add("level", codes.astype(str))), ("numbers", codes)):
        pd.DataFrame(cells).add_prefix("c").assign(label=labels).to_csv(f"{name}.csv", index=False)


def gwo(name):
    return command("-m", "ids_fs", "run", "gwo", "--data", Path(f"{name}.csv").resolve())


def on_levels():
    return gwo("levels")


def on_numbers():
    return gwo("numbers")
