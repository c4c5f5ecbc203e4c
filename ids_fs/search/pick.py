"""Rules that take one subset from a finished search."""

from collections.abc import Callable

import numpy as np

from ids_fs.search.scorer import Score, SubsetScorer

RECALL_WEIGHT = 0.3
MOST_LOST = np.array([0.003, 0.02])
"""The macro-F1 and the worst-class recall that a compact subset may give up."""


def best_f1(scorer: SubsetScorer, min_size: int) -> Score:
    return max(scorer.archive, key=lambda s: (s.macro_f1, s.worst_then_next, -s.size))


def best_worst(scorer: SubsetScorer, min_size: int) -> Score:
    return max(scorer.archive, key=lambda s: (s.worst_class_recall, s.macro_f1, -s.size))


def compact(scorer: SubsetScorer, min_size: int) -> Score:
    """From the best-balanced subset, remove candidates for as long as that does no clear harm."""
    start = current = max(scorer.archive, key=_balance)
    while current.size > min_size:
        singles = np.eye(scorer.n_candidates, dtype=bool)[current.subset]
        smaller = scorer.score(current.subset & ~singles)
        harmless = [score for score in smaller if is_as_good(score, start)]
        if not harmless:
            break
        current = max(harmless, key=_balance)
    return current


def is_as_good(score: Score, reference: Score) -> bool:
    """Whether both scores are within one paired standard error of the reference's, and the caps.

    A single split has no standard error, so there the caps decide alone.
    """
    losses = reference.by_fold - score.by_fold
    allowed = MOST_LOST
    if len(losses) > 1:
        allowed = np.minimum(allowed, losses.std(0, ddof=1) / np.sqrt(len(losses)))
    # A loss on one fold alone is exactly one standard error: round-off must not decide it.
    return bool(np.all(losses.mean(0) <= allowed + 1e-12))


def _balance(score: Score) -> tuple[float, int]:
    return score.macro_f1 + RECALL_WEIGHT * score.worst_class_recall, -score.size


PICKS: dict[str, Callable[[SubsetScorer, int], Score]] = {
    "compact": compact,
    "best_f1": best_f1,
    "best_worst": best_worst,
}
