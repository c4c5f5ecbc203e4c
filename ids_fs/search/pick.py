"""Rules that take one subset from a finished search."""

from collections.abc import Sequence

import numpy as np

from ids_fs.progress import Progress
from ids_fs.search.nsga2 import NSGA2
from ids_fs.search.scorer import Score, SubsetScorer
from ids_fs.stats.significance import fold_share

PICKS = ("compact", "best_f1", "best_worst")
RECALL_WEIGHT = 0.3
MOST_LOST = np.array([0.003, 0.02])
"""The macro-F1 and the worst-class recall that a compact subset may give up."""


def best_f1(found: Sequence[Score]) -> Score:
    return max(found, key=lambda s: (s.macro_f1, s.worst_then_next, -s.size))


def best_worst(found: Sequence[Score]) -> Score:
    return max(found, key=lambda s: (s.worst_class_recall, s.macro_f1, -s.size))


def compact(
    found: Sequence[Score], scorer: SubsetScorer, min_size: int, progress: Progress
) -> Score:
    """From the best-balanced subset, remove candidates for as long as that does no clear harm."""
    start = current = max(found, key=_balance)
    stage, removable = "Removing needless features", start.size - min_size
    while current.size > min_size:
        progress(stage, start.size - current.size, removable)
        singles = np.flatnonzero(current.subset)[:, None] == np.arange(scorer.n_candidates)
        smaller = scorer.score(current.subset & ~singles)
        harmless = [score for score in smaller if is_as_good(score, start)]
        if not harmless:
            break
        current = max(harmless, key=_balance)
    return current


def is_as_good(score: Score, reference: Score) -> bool:
    """Whether both scores are within one paired standard error of the reference's, and the caps.

    Folds share training rows, so the error is Nadeau and Bengio's.
    A single split has no standard error, so there the caps decide alone.
    """
    losses = reference.by_fold - score.by_fold
    allowed = MOST_LOST
    if (n_folds := len(losses)) > 1:
        variance = losses.var(0, ddof=1) * fold_share(n_folds, 1 / (n_folds - 1))
        allowed = np.minimum(allowed, np.sqrt(variance))
    return bool(np.all(losses.mean(0) <= allowed))


def consensus(picks: Sequence[Score], scorer: SubsetScorer, search: NSGA2) -> Score:
    """The candidates that most picks have, within the search's limits."""
    votes = np.sum([pick.subset for pick in picks], axis=0)
    size = np.clip(np.count_nonzero(2 * votes > len(picks)), search.min_size, search.max_size)
    return scorer.score([search.budget.take(np.argsort(-votes, kind="stable"), int(size))])[0]


def _balance(score: Score) -> tuple[float, int]:
    return score.macro_f1 + RECALL_WEIGHT * score.worst_class_recall, -score.size
