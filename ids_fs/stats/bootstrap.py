"""A paired, stratified bootstrap over blocks of test rows, for runs that share one split.

Every run is rescored on the same resampled blocks. Blocks on which all runs behave alike are
merged into one pattern, so that a replicate is a weight for each pattern, and a run's confusion
matrices for all replicates are one sparse product.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ids_fs.arrays import Floats, Ints
from ids_fs.stats.metrics import MetricFunction, confusion
from ids_fs.stats.significance import DECIMALS, Estimate, Noise, estimate, seed_noise

REPLICATES = 1000
_VISIBLE_BIAS = np.sqrt(2) - 1
"""Noise pulls the lowest of several equal recalls down; a bootstrap sees this share of the pull."""


@dataclass(frozen=True, eq=False)
class Resampled:
    """One method's runs, rescored."""

    observed: Floats
    """Each run's confusion matrix."""
    replicates: Mapping[MetricFunction, Floats]
    """Each score's mean over the runs, in each replicate."""
    halves: Floats
    """The average run's confusion matrix on a random half of the blocks, in each replicate."""


class Bootstrap:
    """Seeded draws of the blocks of one test set. Classes are codes below `n_classes`."""

    def __init__(
        self,
        true: Ints,
        blocks: Ints,
        predictions: Iterable[Ints],
        n_classes: int,
        replicates: int = REPLICATES,
    ) -> None:
        self._true, self._n_classes = np.asarray(true, dtype=np.intp), n_classes
        blocks = pd.factorize(blocks)[0]
        patterns = _block_patterns(blocks, _row_patterns(self._true, predictions, n_classes))
        _, examples, counts = np.unique(patterns, return_index=True, return_counts=True)
        self._rows = np.flatnonzero(np.isin(blocks, examples))
        self._row_patterns = patterns[blocks[self._rows]]
        rng = np.random.default_rng(0)
        self._weights = _draw(counts, _strata(self._true, blocks)[examples], replicates, rng)
        self._halves = rng.binomial(counts[:, None], 0.5, self._weights.shape).astype(np.float32)

    def rescore(self, runs: Sequence[Ints], scores: Iterable[MetricFunction]) -> Resampled:
        """Score one method's runs, which must be among the predictions given at the start."""
        totals = {score: np.zeros(self._weights.shape[1]) for score in scores}
        cells = [self._cells(predicted) for predicted in runs]
        for run_cells in cells:
            confusions = self._confusions(run_cells, self._weights)
            for score, total in totals.items():
                total += score(confusions)
        return Resampled(
            np.array([confusion(self._true, run, self._n_classes) for run in runs], dtype=float),
            {score: total / len(runs) for score, total in totals.items()},
            self._confusions(sum(cells), self._halves) / len(runs),
        )

    def _cells(self, predicted: Ints) -> sparse.csc_array:
        """What one block of each pattern adds to each cell of a run's confusion matrix."""
        cells = self._true[self._rows] * self._n_classes + predicted[self._rows]
        ones = np.ones(len(cells), dtype=np.float32)
        shape = (self._n_classes**2, len(self._weights))
        return sparse.csc_array((ones, (cells, self._row_patterns)), shape=shape)

    def _confusions(self, cells: sparse.csc_array, weights: Floats) -> Floats:
        counts: Floats = (cells @ weights).astype(float)
        return counts.T.reshape(-1, self._n_classes, self._n_classes)


def bootstrap_test(
    a: Resampled, b: Resampled, score: MetricFunction, *, paired_seeds: bool
) -> Estimate:
    """Test the difference between two methods' mean scores against the noise of rows and seeds."""
    of_a, of_b = score(a.observed), score(b.observed)
    difference = float(of_a.mean() - of_b.mean())
    replicates = a.replicates[score] - b.replicates[score]
    variance = max(float(replicates.var(ddof=1)), _swap_variance(a, b, score))
    mean_a, mean_b = a.observed.mean(0), b.observed.mean(0)
    if not round(np.sqrt(variance), DECIMALS) and not np.allclose(mean_a, mean_b, rtol=0):
        # They differ, but on no row that this score counts: few rows must not prove them equal.
        variance = _one_row_effect(mean_a, score) ** 2
    bias = _bias(replicates, difference)
    return estimate(difference, Noise(variance), seed_noise(of_a, of_b, paired=paired_seeds), bias)


def bootstrap_score(runs: Resampled, score: MetricFunction) -> Estimate:
    """One method's mean score, against the noise of rows and seeds."""
    observed, replicates = score(runs.observed), runs.replicates[score]
    mean, count = float(observed.mean()), len(observed)
    seeds = [Noise(float(observed.var(ddof=1)) / count, count - 1)] if count > 1 else []
    bias = _bias(replicates, mean)
    return estimate(mean, Noise(float(replicates.var(ddof=1))), seeds, bias)


def _bias(replicates: Floats, observed: float) -> float:
    return float(round(float(replicates.mean()) - observed, DECIMALS) / _VISIBLE_BIAS)


def _swap_variance(a: Resampled, b: Resampled, score: MetricFunction) -> float:
    """The variance of the difference when the methods trade their answers on half the blocks.

    A bootstrap sees too little noise in a class of few blocks, and none in a class of one.
    """
    traded = b.halves - a.halves
    return float(
        np.mean((score(a.observed.mean(0) + traded) - score(b.observed.mean(0) - traded)) ** 2)
    )


def _one_row_effect(counts: Floats, score: MetricFunction) -> float:
    """The most that a score moves when one average row of a class gets another answer."""
    eye = np.eye(len(counts))
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    moved = (
        score(counts + eye[code, :, None] * (eye - shares[code])[:, None, :])
        for code in np.flatnonzero(counts.sum(1))
    )
    return float(max(np.abs(scores - score(counts)).max() for scores in moved))


def _row_patterns(true: Ints, predictions: Iterable[Ints], n_classes: int) -> Ints:
    """Rows share an id if their class and every run's answer match.

    Ids count up by first appearance, so the order of the runs cannot change them.
    """
    ids = true
    for predicted in predictions:
        ids = pd.factorize(ids * n_classes + predicted)[0]
    return ids


def _block_patterns(blocks: Ints, row_patterns: Ints) -> Ints:
    """Blocks share an id if they hold the same number of rows of the same single pattern."""
    by_block = pd.Series(row_patterns).groupby(blocks)
    lowest, highest = by_block.min().to_numpy(), by_block.max().to_numpy()
    sizes = np.bincount(blocks)
    keys = np.where(lowest == highest, sizes * len(blocks) + lowest, -1 - np.arange(len(sizes)))
    return pd.factorize(keys)[0]


def _strata(true: Ints, blocks: Ints) -> Ints:
    """Each block goes with its rarest class, which then appears in every replicate."""
    rarity = np.argsort(np.argsort(np.bincount(true), kind="stable"))
    return pd.Series(rarity[true]).groupby(blocks).min().to_numpy()


def _draw(counts: Ints, strata: Ints, replicates: int, rng: np.random.Generator) -> Floats:
    """How many blocks of each pattern each replicate holds."""
    weights = np.empty((len(counts), replicates), dtype=np.float32)
    for stratum in np.unique(strata):
        members = counts[strata == stratum]
        total = members.sum()
        weights[strata == stratum] = rng.multinomial(total, members / total, replicates).T
    return weights
