"""Asks a fitted classifier. Stored models carry this module."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from ids_fs.arrays import Floats

Estimator = Any
"""A scikit-learn classifier."""

PREDICTION_CHUNK = 8192


def probabilities(estimator: Estimator, X: Floats, cores: int) -> Floats:
    """Each row's class probabilities, the same to the last bit for any number of cores."""
    if len(X) == 0:
        return np.empty((0, len(estimator.classes_)))
    chunks = np.array_split(X, -(-len(X) // PREDICTION_CHUNK))
    # Only the learners with `n_jobs` were left single-threaded by `fit_classifier`.
    if len(chunks) == 1 or not hasattr(estimator, "n_jobs"):
        return np.concatenate([estimator.predict_proba(chunk) for chunk in chunks])
    with ThreadPoolExecutor(cores) as pool:
        return np.concatenate(list(pool.map(estimator.predict_proba, chunks)))
