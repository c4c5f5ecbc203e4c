"""Grows scikit-learn's random forest on weighted rows, with a quicker draw of the same samples.

The library looks up each drawn row on its own, which takes a quarter of a fit on flow data.
"""

from copy import copy

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array

from ids_fs.arrays import Floats, Ints
from ids_fs.detector.parallel import map_threads

_SEEDS = np.iinfo(np.int32).max
_PATTERN_STEP = 10


def grow_forest(
    forest: RandomForestClassifier, X: Floats, y: Ints, weights: Floats
) -> RandomForestClassifier:
    """The trees that `forest.fit(X, y, weights)` gives when `max_samples` is 1.0."""
    forest._validate_params()
    X = check_array(X, dtype=np.float32, order="F")
    n_trees, n_threads = forest.n_estimators, forest.n_jobs
    # One tree on some rows of each class sets the forest's attributes, and is the trees' pattern.
    few = np.r_[np.unique(y, return_index=True)[1].repeat(10), 0 : len(y) : _PATTERN_STEP]
    (pattern,) = forest.set_params(n_estimators=1, n_jobs=1).fit(X[few], y[few]).estimators_
    # A tree does not depend on the rows' order, and grows faster if similar rows lie together.
    order = np.argsort(pattern.apply(X), kind="stable")
    X, y = X.T.take(order, axis=1).T, y[order]
    bounds = (weights / weights.sum()).cumsum()
    bounds, n_draws = bounds / bounds[-1], max(int(weights.sum()), 1)

    def grow(seed: int) -> DecisionTreeClassifier:
        draws = np.sort(np.random.RandomState(seed).random_sample(n_draws))
        counts = np.diff(draws.searchsorted(bounds), prepend=0)[order]
        tree = copy(pattern)
        tree.random_state = seed
        return tree.fit(X, y, sample_weight=counts, check_input=False)

    seeds = np.random.RandomState(forest.random_state).randint(_SEEDS, size=n_trees)
    forest.estimators_ = map_threads(grow, seeds.tolist(), n_threads)
    return forest.set_params(n_estimators=n_trees)
