import tracemalloc
import warnings

import numpy as np
import pytest

from ids_fs import BatSelector, GreyWolfSelector, NSGA2Selector
from ids_fs.search.costs import Budget
from ids_fs.selectors import mutual_info, shortlist

SHORT = {"population": 12, "generations": 3, "n_jobs": 1, "random_state": 0}


def planted(n_columns):
    """Each of four attacks shows in one column, among noise."""
    rng = np.random.default_rng(0)
    y = rng.choice(5, 300, p=[0.5, 0.2, 0.1, 0.1, 0.1])
    X = rng.normal(size=(300, n_columns)).astype(np.float32)
    telling = rng.choice(n_columns, 4, replace=False)
    X[:, telling] += 8 * (y[:, None] == np.arange(1, 5))
    return X, y, {f"x{i}" for i in telling}


def test_the_planted_columns_are_found_among_a_thousand_with_few_evaluations():
    X, y, telling = planted(1000)
    selector = NSGA2Selector(**SHORT).fit(X, y)
    assert telling <= set(selector.selected_)
    assert len(selector.selected_) <= 6
    assert len(selector.archive_) < 300
    assert len(selector.shortlist_) == shortlist.SHORTLIST
    assert set().union(*selector.archive_["features"]) <= set(selector.shortlist_)


def test_up_to_140_candidates_all_are_searched_however_many_features_they_have():
    X, y, _ = planted(280)
    groups = [f"g{i // 2}" for i in range(280)]
    selector = NSGA2Selector(**SHORT, pick="best_f1", feature_groups=groups).fit(X, y)
    assert selector.shortlist_ is None
    assert len(set().union(*selector.archive_["features"])) == 140


def test_ranking_and_pruning_report_progress_and_threads_change_nothing():
    X, y, _ = planted(150)
    X += np.random.default_rng(0).normal(0, 4, X.shape)
    calls = []
    one = NSGA2Selector(**SHORT).fit(X, y, progress=lambda *call: calls.append(call))
    stages = list(dict.fromkeys(stage for stage, _, _ in calls))
    assert stages == ["Ranking 150 features", "Removing needless features"]
    assert all(0 <= done <= total for _, done, total in calls)
    two = NSGA2Selector(**SHORT | {"n_jobs": 2}).fit(X, y)
    assert one.archive_.equals(two.archive_)


def test_the_shortlist_respects_costs():
    X, y, _ = planted(200)
    X[:, :150] += y[:, None]
    tiers, costs = ["paid"] * 150 + ["free"] * 50, {"paid": 5, "free": 0}
    free = {f"x{i}" for i in range(150, 200)}
    capped = NSGA2Selector(**SHORT, budget=Budget(tiers, costs, 1), max_features=5).fit(X, y)
    assert set(capped.shortlist_) == free
    assert capped.archive_["n_features"].max() == 5
    priced = NSGA2Selector(**SHORT, budget=Budget(tiers, costs), cost_objective=True).fit(X, y)
    assert len(free & set(priced.shortlist_)) >= shortlist.CHEAPEST
    assert 0 in set(priced.pareto_front_["acquisition_cost"])


def test_filters_that_mutual_informations_threads_lose_are_put_back(monkeypatch):
    def lose_the_filters(*_, **__):
        warnings.resetwarnings()
        warnings.warn("no filters", stacklevel=1)
        return [0.0]

    monkeypatch.setattr(mutual_info, "mutual_info_classif", lose_the_filters)
    with warnings.catch_warnings(record=True) as shown:
        warnings.simplefilter("always")
        before = list(warnings.filters)
        mutual_info.MutualInfoSelector(n_jobs=2).fit(*planted(5)[:2])
        assert (warnings.filters, shown) == (before, [])


@pytest.mark.parametrize("swarm", [GreyWolfSelector, BatSelector])
def test_a_swarm_holds_no_matrix_of_all_pairs_of_features(swarm):
    codes = np.random.default_rng(0).integers(50, size=(120, 100))
    X, y = np.eye(50, dtype=np.float32)[codes].reshape(120, -1), codes[:, 0] % 2
    selector = swarm(3, generations=2, feature_groups=np.repeat(np.arange(100), 50), n_jobs=1)
    swarm(generations=1).fit(X[:, :5], y)  # Loading the kernel is not what is measured.
    tracemalloc.start()
    try:
        selector.fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 8 * X.shape[1] ** 2
