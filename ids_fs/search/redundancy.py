"""How much the candidates of a subset repeat one another."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask

_CHUNK_ROWS = 8192


def associations(X: Floats, members: Sequence[Ints]) -> Floats:
    """The largest canonical correlation of each pair of candidates.

    That is |Pearson's r| for two single features, and the correlation ratio for a number and a
    one-hot column. A constant is associated with nothing.
    """
    correlation = _correlation(X)
    firsts = [features[0] for features in members]
    result: Floats = np.abs(correlation[np.ix_(firsts, firsts)])
    bases = [_whitening(correlation[np.ix_(features, features)]) for features in members]
    for a, b in combinations(range(len(members)), 2):
        if len(members[a]) > 1 or len(members[b]) > 1:
            cross = bases[a].T @ correlation[np.ix_(members[a], members[b])] @ bases[b]
            result[a, b] = result[b, a] = np.linalg.svd(cross, compute_uv=False).max(initial=0)
    return result


def redundancy(pairwise: Floats, subset: Mask) -> float:
    """The mean association over the subset's pairs; 0 for a single candidate."""
    size = np.count_nonzero(subset)
    return float(np.triu(pairwise[np.ix_(subset, subset)], 1).sum() / max(1, size * (size - 1) / 2))


def _correlation(X: Floats) -> Floats:
    mean = X.mean(0, dtype=np.float64)
    products = np.zeros((len(mean), len(mean)))
    for start in range(0, len(X), _CHUNK_ROWS):
        centred = X[start : start + _CHUNK_ROWS] - mean
        products += centred.T @ centred
    scale = np.where(X.min(0) < X.max(0), np.sqrt(np.diag(products)), np.inf)
    # Rounded, so that the number of BLAS threads cannot reorder two subsets.
    return np.round(products / scale / scale[:, None], 12)


def _whitening(correlation: Floats) -> Floats:
    variances, directions = np.linalg.eigh(correlation)
    kept = variances > 1e-8
    basis: Floats = directions[:, kept] / np.sqrt(variances[kept])
    return basis
