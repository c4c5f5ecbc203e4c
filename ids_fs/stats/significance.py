"""Tests of a difference between two methods, from the sources of noise in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from ids_fs.arrays import Floats

ALPHA = 0.05
DECIMALS = 12
"""Scores that agree to this many decimals differ only by round-off."""

TINY_CLASS_ROWS = 5
"""A class with fewer test rows a fold is tiny."""

_FOLD_REPLICATES = 4000


@dataclass(frozen=True)
class Noise:
    """What one source adds to a difference's variance, and how well that is known."""

    variance: float
    df: float = np.inf


@dataclass(frozen=True)
class Estimate:
    """A difference that follows Student's t, give or take a `bias` of known sign."""

    difference: float
    error: float
    df: float
    bias: float = 0.0

    @property
    def t(self) -> float:
        """How many standard errors lie between 0 and the nearest that bias may explain."""
        nearest = np.clip(0, *self._range())
        return float(nearest / self.error) if nearest else 0.0

    @property
    def p(self) -> float:
        """Two-sided, and under `ALPHA` exactly when `interval` excludes 0."""
        return float(2 * special.stdtr(self.df, -abs(self.t)))

    @property
    def interval(self) -> tuple[float, float]:
        low, high = self._range()
        reach = float(special.stdtrit(self.df, 1 - ALPHA / 2)) * self.error
        return low - reach, high + reach

    def _range(self) -> tuple[float, float]:
        return self.difference - max(self.bias, 0), self.difference - min(self.bias, 0)


def estimate(
    difference: float, main: Noise, seeds: Sequence[Noise] = (), bias: float = 0.0
) -> Estimate:
    """Add the seeds' noise to that of the rows or folds, with Satterthwaite's degrees of freedom.

    Two or three seeds often agree by luck, which would hide how little they tell. So when degrees
    of freedom are shared out, their variance counts at its upper 90% limit.
    """
    variance = main.variance + sum(noise.variance for noise in seeds)
    cautious = [Noise(n.variance * n.df / special.chdtri(n.df, 0.9), n.df) for n in seeds]
    parts = [main, *cautious]
    doubt = sum(part.variance**2 / part.df for part in parts)
    df = sum(part.variance for part in parts) ** 2 / doubt if doubt else main.df
    return Estimate(round(difference, DECIMALS), float(np.sqrt(variance)), float(df), bias)


def seed_noise(a: Floats, b: Floats, *, paired: bool) -> list[Noise]:
    """The noise that seeds put into `mean(a) - mean(b)`, given a score for each seed.

    This is what resampling the seeds converges to, without its bias for few of them. A lone seed
    is taken to vary as much as the other method's seeds do.
    """
    if paired:
        return [Noise(_variance(a - b) / len(a), len(a) - 1)] if len(a) > 1 else []
    varied = [scores for scores in (a, b) if len(scores) > 1]
    borrowed = 2 - len(varied)
    return [Noise(_variance(s) * (1 / len(s) + borrowed), len(s) - 1) for s in varied]


def fold_share(folds: int, test_ratio: float) -> float:
    """How much of the variance between folds remains in their mean, after Nadeau and Bengio."""
    return 1 / folds + test_ratio


def corrected_t(differences: Floats, test_ratio: float, seeds: Sequence[Noise] = ()) -> Estimate:
    """Nadeau and Bengio's test of two or more folds; `test_ratio` is n_test / n_train.

    A ratio of 0 gives the naive paired t-test.
    """
    folds, mean = len(differences), float(np.mean(differences))
    variance = fold_share(folds, test_ratio) * _variance(differences)
    if not variance:
        # Equal differences are common with rare classes, and are worth what a sign test says.
        variance = (round(mean, DECIMALS) / special.stdtrit(folds - 1, 0.5**folds)) ** 2
    return estimate(mean, Noise(variance, folds - 1), seeds)


def overlap(test_ratio: float, rarest_test_rows: float) -> float:
    """The ratio by which to correct: Nadeau and Bengio's, or twice that with a tiny class.

    Every fold learns such a class from nearly the same few rows, so the folds share more luck than
    the plain correction allows for.
    """
    return test_ratio * (2 if rarest_test_rows < TINY_CLASS_ROWS else 1)


def fold_test(a: Floats, b: Floats, test_ratio: float, *, paired_seeds: bool) -> Estimate:
    """The corrected t-test of two folds x seeds tables, which hold NaN where a seed did not run.

    Seeds are averaged within each fold. A seed that is lucky on every fold leaves no trace in the
    spread between folds, so where the tables show such seeds, their noise is added.
    """
    differences = np.nanmean(a, axis=1) - np.nanmean(b, axis=1)
    a, b = (table[:, ~np.isnan(table).any(0)] for table in (a, b))
    lucky = any(map(_seeds_matter, [a - b] if paired_seeds else [a, b]))
    seeds = seed_noise(a.mean(0), b.mean(0), paired=paired_seeds) if lucky else []
    return corrected_t(differences, test_ratio, seeds)


def fold_bootstrap(differences: Floats) -> tuple[float, float]:
    """The percentile interval of the mean. It takes folds for independent, which they are not."""
    draws = np.random.default_rng(0).choice(
        np.sort(differences), (_FOLD_REPLICATES, len(differences))
    )
    low, high = np.quantile(draws.mean(1), [ALPHA / 2, 1 - ALPHA / 2])
    return float(low), float(high)


def holm(p_values: Sequence[float]) -> Floats:
    """Holm's step-down adjustment of a family of p-values."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    scaled = np.asarray(p_values)[order] * np.arange(len(order), 0, -1)
    adjusted[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def _seeds_matter(scores: Floats) -> bool:
    """The F-test for a seed's own effect. One that it misses is small beside the correction."""
    folds, seeds = scores.shape
    if seeds < 2:
        return False
    residuals = scores - scores.mean(0) - scores.mean(1, keepdims=True) + scores.mean()
    df = (folds - 1) * (seeds - 1)
    limit = special.fdtri(seeds - 1, df, 1 - ALPHA) * (residuals**2).sum() / df
    return bool(folds * _variance(scores.mean(0)) > limit)


def _variance(scores: Floats) -> float:
    return float(np.var(scores, ddof=1)) if round(float(np.ptp(scores)), DECIMALS) else 0.0
