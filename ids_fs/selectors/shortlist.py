"""Narrows wide data down to the candidates among which a search can find its way.

A random half of a thousand columns is mostly noise, and a search that flips two bits at a time
never gets rid of it.
"""

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from ids_fs.arrays import Floats, Ints
from ids_fs.selectors.base import Problem

MOST_SEARCHED = 140
"""Up to this many candidates, there is no shortlist."""
SHORTLIST = 100
CHEAPEST = 20
"""Where cost is an objective, this many of the cheapest candidates join the shortlist."""
FEWEST_HALVED = 24
N_TREES, ROWS_PER_TREE, MOST_ROWS = 40, 4_000, 20_000


def shortlist(problem: Problem, cost_objective: bool) -> Ints | None:
    """The candidates to search, best first; None if all of them can be searched."""
    if len(problem.candidates) <= MOST_SEARCHED:
        return None
    budget = problem.budget
    ranking = _rank(problem.subsampled(MOST_ROWS), np.flatnonzero(budget.affordable))
    kept = np.arange(len(ranking)) < SHORTLIST
    if cost_objective:
        kept[np.argsort(budget.own_costs[ranking], kind="stable")[:CHEAPEST]] = True
    return ranking[kept]


def _rank(sample: Problem, candidates: Ints) -> Ints:
    """Order by a forest's importance, then the better half again without the other, and so on."""
    ranking = candidates.copy()
    n_rounds = max(len(ranking) // FEWEST_HALVED, 1).bit_length()
    stage = f"Ranking {len(ranking):,} features"
    for done in range(n_rounds):
        sample.progress(stage, done, n_rounds)
        best = ranking[: len(ranking) // 2**done]
        best[:] = best[np.argsort(-_importance(sample, best), kind="stable")]
    sample.progress(stage, n_rounds, n_rounds)
    return ranking


def _importance(sample: Problem, candidates: Ints) -> Floats:
    support = np.isin(sample.candidates.owners, candidates)
    forest = RandomForestClassifier(
        N_TREES,
        min_samples_leaf=5,
        max_depth=12,
        max_samples=min(len(sample.y), ROWS_PER_TREE),
        class_weight="balanced",
        n_jobs=sample.n_threads,
        random_state=sample.seed(),
    )
    by_feature = np.zeros(len(support))
    by_feature[support] = forest.fit(sample.X[:, support], sample.y).feature_importances_
    return sample.candidates.total(by_feature)[candidates]
