"""Rank tests of paired scores. Round-off never breaks a tie, and ties never give NaN."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from ids_fs.arrays import Floats
from ids_fs.stats.significance import ALPHA, DECIMALS

_MAX_EXACT_PAIRS = 200


@dataclass(frozen=True)
class RankTest:
    statistic: float
    p: float
    effect: float
    """Rank-biserial correlation for Wilcoxon, Kendall's W for Friedman."""


def wilcoxon(differences: Floats) -> RankTest:
    """The two-sided signed-rank test, without zero differences; exact even with ties."""
    rounded = np.round(differences, DECIMALS)
    nonzero = rounded[rounded != 0]
    if not len(nonzero):
        return RankTest(0.0, 1.0, 0.0)
    ranks = stats.rankdata(np.abs(nonzero))
    above, below = float(ranks[nonzero > 0].sum()), float(ranks[nonzero < 0].sum())
    smaller = min(above, below)
    p = min(1.0, 2 * _chance_of_at_most(smaller, ranks))
    return RankTest(smaller, p, (above - below) / (above + below))


def wilcoxon_can_reject(pairs: int, family: int) -> bool:
    """Whether so many pairs could ever be significant, as the best of a Holm family."""
    return family * 0.5 ** (pairs - 1) < ALPHA


def friedman(scores: Floats) -> RankTest:
    """Friedman's test of a table with a row for each seed and a column for each method."""
    rows, methods = scores.shape
    ranks = stats.rankdata(np.round(scores, DECIMALS), axis=1) - (methods + 1) / 2
    spread = (ranks**2).sum()
    statistic = float((methods - 1) * (ranks.sum(0) ** 2).sum() / spread) if spread else 0.0
    p = float(stats.chi2.sf(statistic, methods - 1))
    return RankTest(statistic, p, statistic / (rows * (methods - 1)))


def _chance_of_at_most(rank_sum: float, ranks: Floats) -> float:
    # With ties, scipy either approximates or takes seconds to try every choice of signs.
    if len(ranks) > _MAX_EXACT_PAIRS:
        return float(stats.norm.cdf(rank_sum, ranks.sum() / 2, np.linalg.norm(ranks) / 2))
    chances = np.zeros(round(2 * rank_sum) + 1)  # In halves, since tied ranks end in .5.
    chances[0] = 1
    for halves in np.round(2 * ranks).astype(int):
        chances[halves:] += chances[:-halves]
        chances /= 2
    return float(chances.sum())
