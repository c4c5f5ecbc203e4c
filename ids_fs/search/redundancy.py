"""How much the candidates of a subset repeat one another.

The association of two candidates is their largest canonical correlation. That is |Pearson's r| for
two single features, and the correlation ratio for a number and a one-hot column. A constant is
associated with nothing.
"""

from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from ids_fs.arrays import Floats, Ints, Mask

MOST_FEATURES = 1_000
"""Up to this many features, one matrix holds all their correlations."""
MOST_PAIRS = 1_000
"""With more features, a subset's redundancy is the mean over at most this many of its pairs."""
_CHUNK_ROWS = 8192
_KEPT_CANDIDATES = 256
_DECIMALS = 12
"""Correlations are rounded, so that the number of BLAS threads cannot reorder two subsets."""

Redundancy = Callable[[Mask], float]
"""The mean association over a subset's pairs; 0 for a single candidate."""


def redundancy_in(X: Floats, members: Sequence[Ints]) -> Redundancy:
    """The measure for subsets of these candidates, each of which has some features of `X`."""
    if X.shape[1] <= MOST_FEATURES:
        return partial(redundancy, associations(X, members))
    return partial(_mean_over_pairs, _association_on_demand(X, members))


def associations(X: Floats, members: Sequence[Ints]) -> Floats:
    """The association of each pair of candidates."""
    correlation = correlations(X)
    firsts = [features[0] for features in members]
    result: Floats = np.abs(correlation[np.ix_(firsts, firsts)])
    bases = [_whitening(correlation[np.ix_(features, features)]) for features in members]
    for a, b in combinations(range(len(members)), 2):
        if len(members[a]) > 1 or len(members[b]) > 1:
            cross = correlation[np.ix_(members[a], members[b])]
            result[a, b] = result[b, a] = _canonical(bases[a], cross, bases[b])
    return result


def redundancy(pairwise: Floats, subset: Mask) -> float:
    size = np.count_nonzero(subset)
    return float(np.triu(pairwise[np.ix_(subset, subset)], 1).sum() / max(1, size * (size - 1) / 2))


def correlations(X: Floats, row_weights: Floats | None = None) -> Floats:
    """Pearson's r of each pair of features, without a copy of all rows."""
    weights = np.ones(len(X)) if row_weights is None else row_weights
    mean = X.mean(0, dtype=np.float64)
    products, shift = np.zeros((len(mean), len(mean))), np.zeros(len(mean))
    for start in range(0, len(X), _CHUNK_ROWS):
        rows = slice(start, start + _CHUNK_ROWS)
        roots = np.sqrt(weights[rows])
        centred = (X[rows] - mean) * roots[:, None]
        products += centred.T @ centred
        shift += roots @ centred
    if row_weights is not None:
        products -= np.outer(shift, shift) / weights.sum()
    scale = np.where(X.min(0) < X.max(0), np.sqrt(np.abs(np.diag(products))), np.inf)
    return np.round(products / scale / scale[:, None], _DECIMALS)


class _Scaled(NamedTuple):
    """One candidate's features, each divided by its spread. One-hot levels stay sparse."""

    values: Any
    sums: Floats

    def correlations(self, other: "_Scaled") -> Floats:
        products = self.values.T @ other.values
        dense = products.toarray() if sparse.issparse(products) else products
        centred: Floats = dense - np.outer(self.sums, other.sums) / self.values.shape[0]
        return centred.round(_DECIMALS)


def _scaled(block: Floats) -> _Scaled:
    if block.shape[1] > 1 and np.all((block == 0) | (block == 1)):
        values = sparse.csr_array(block).astype(np.float64)
    else:
        values = block - block.mean(0, dtype=np.float64)
    squares = (values**2).sum(0) - values.sum(0) ** 2 / len(block)
    scale = np.where(block.min(0) < block.max(0), np.sqrt(np.abs(squares)), np.inf)
    values = values @ sparse.diags_array(1 / scale)
    return _Scaled(values, values.sum(0))


def _association_on_demand(X: Floats, members: Sequence[Ints]) -> Callable[[int, int], float]:
    @lru_cache(_KEPT_CANDIDATES)
    def prepared(candidate: int) -> tuple[_Scaled, Floats]:
        scaled = _scaled(X[:, members[candidate]])
        return scaled, _whitening(scaled.correlations(scaled))

    @cache
    def association(a: int, b: int) -> float:
        (first, first_basis), (second, second_basis) = prepared(a), prepared(b)
        return _canonical(first_basis, first.correlations(second), second_basis)

    return association


def _mean_over_pairs(association: Callable[[int, int], float], subset: Mask) -> float:
    chosen: list[int] = np.flatnonzero(subset).tolist()
    if len(chosen) * (len(chosen) - 1) / 2 <= MOST_PAIRS:
        pairs = list(combinations(chosen, 2))
    else:
        rng = np.random.default_rng(0)
        drawn = (rng.choice(len(chosen), 2, replace=False) for _ in range(MOST_PAIRS))
        pairs = [(chosen[min(places)], chosen[max(places)]) for places in drawn]
    return sum(association(a, b) for a, b in sorted(pairs)) / max(1, len(pairs))


def _canonical(first_basis: Floats, cross: Floats, second_basis: Floats) -> float:
    whitened = first_basis.T @ cross @ second_basis
    return float(np.linalg.svd(whitened, compute_uv=False).max(initial=0))


def _whitening(correlation: Floats) -> Floats:
    variances, directions = np.linalg.eigh(correlation)
    kept = variances > 1e-8
    basis: Floats = directions[:, kept] / np.sqrt(variances[kept])
    return basis
