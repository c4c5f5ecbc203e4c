"""Which columns a detector relies on for which class, by shuffling them in training rows.

It asks only `predict_proba`, so it works for any classifier.
"""

import logging

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Ints
from ids_fs.data.dataset import Dataset
from ids_fs.detector.estimator import Detector

logger = logging.getLogger(__name__)

PREDICTIONS = 16_000
"""About how many shuffled flows the detector is asked about, at most."""
FEWEST_DRAWS, MOST_DRAWS = 20, 200
"""Flows of each class."""
_CELLS_AT_ONCE = 2_000_000


def column_importance(
    detector: Detector, dataset: Dataset, train: Ints, seed: int
) -> pd.DataFrame | None:
    """`column`, `class` and `importance`: how far shuffling the column lowers the probability that
    the detector gives to the class, on that class's own flows.
    """
    columns, classes = list(detector.required_columns_), detector.classes_
    rng = np.random.default_rng(seed)
    draws = int(np.clip(PREDICTIONS // (len(columns) * len(classes)), FEWEST_DRAWS, MOST_DRAWS))
    codes = [dataset.summary.classes.index(name) for name in classes]
    trained = dataset.codes[train]
    # As many flows of each class, so that a column is not shuffled among normal traffic alone.
    rows = np.concatenate([np.resize(rng.permutation(train[trained == c]), draws) for c in codes])
    truth = np.repeat(np.arange(len(classes)), draws)
    try:
        drops = _drops(detector, dataset.X[columns].iloc[rows], truth, rng.permutation(len(rows)))
    except Exception as error:  # A user's classifier may refuse flows unlike any that it saw.
        logger.warning("The columns' importance is left out, since predicting failed: %s", error)
        return None
    means = drops.reshape(len(columns), len(classes), draws).mean(axis=2)
    pairs = pd.MultiIndex.from_product([columns, list(classes)], names=["column", "class"])
    return pd.DataFrame({"importance": means.ravel()}, index=pairs).reset_index()


def _drops(detector: Detector, flows: pd.DataFrame, truth: Ints, donors: Ints) -> Floats:
    """For each column and flow, what its true class loses if it takes the donor's value."""

    def probability(asked: Floats, rows: Ints) -> Floats:
        shares: Floats = detector.predict_proba_encoded(asked)[np.arange(len(rows)), truth[rows]]
        return shares

    X = np.ascontiguousarray(detector.encoder_.transform(flows))
    owners = pd.factorize(pd.Index(detector.encoder_.columns_))[0]
    before = probability(X, np.arange(len(X)))
    # Most cells of a flow table are alike, and a flow that stays the same loses nothing.
    changed = pd.DataFrame((X[donors] != X).T).groupby(owners).any().to_numpy()
    columns, rows = np.nonzero(changed)
    drops = np.zeros(changed.shape)
    step = max(_CELLS_AT_ONCE // len(owners), 1)
    for start in range(0, len(rows), step):
        column, row = columns[start : start + step], rows[start : start + step]
        shuffled = X[row]
        for position in np.unique(column):
            own, features = column == position, np.flatnonzero(owners == position)
            shuffled[np.ix_(own, features)] = X[np.ix_(donors[row[own]], features)]
        drops[column, row] = before[row] - probability(shuffled, row)
    return drops
