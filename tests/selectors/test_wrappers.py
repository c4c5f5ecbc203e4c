import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.model_selection import GroupKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from ids_fs import BatSelector, GreyWolfSelector, NSGA2Selector
from ids_fs.search.costs import Budget


def needles(seed):
    """Eight classes that each show in just one of sixty flags."""
    rng = np.random.default_rng(seed)
    y = rng.integers(9, size=400)
    X = rng.integers(2, size=(400, 60)).astype(np.float32)
    X[:, rng.choice(60, 8, replace=False)] = y[:, None] == np.arange(8)
    return X, y


@pytest.fixture(scope="module")
def table():
    return make_classification(
        900, 14, n_informative=4, n_classes=3, weights=[0.6, 0.3], shuffle=False, random_state=1
    )


@pytest.fixture(scope="module")
def searched(table):
    return NSGA2Selector(population=12, generations=6, random_state=0).fit(*table)


@pytest.mark.parametrize(
    "wrapper",
    [
        NSGA2Selector(population=15, generations=19, max_features=10, pick="best_f1"),
        GreyWolfSelector(10),
        BatSelector(10),
    ],
    ids=["nsga2", "gwo", "bat"],
)
def test_beats_random_search_at_the_same_budget(wrapper):
    random_search = GreyWolfSelector(10, population=300, generations=1)
    gains = []
    for seed in range(100, 105):
        ours, control = (
            each.set_params(random_state=seed, n_jobs=1).fit(*needles(seed)).archive_
            for each in (wrapper, random_search)
        )
        assert len(ours) <= len(control)
        gains.append(ours["macro_f1"].max() - control["macro_f1"].max())
    assert np.mean(gains) > 0.05


def test_the_front_is_the_archives_non_dominated_rows(searched):
    points = searched.archive_[["macro_f1", "worst_class_recall", "n_features"]].to_numpy()
    points = points * [1, 1, -1]
    dominated = [((points >= p).all(1) & (points > p).any(1)).any() for p in points]
    assert searched.pareto_front_.equals(searched.archive_[~np.array(dominated)])
    assert searched.archive_["features"].is_unique
    assert searched.archive_["n_features"].min() >= 3
    assert searched.history_["hypervolume"].is_monotonic_increasing


def test_compact_prunes_the_best_subset_within_the_caps(searched):
    archive = searched.archive_
    search = archive[archive["stage"] == "search"]
    start = search.loc[(search["macro_f1"] + 0.3 * search["worst_class_recall"]).idxmax()]
    picked = archive.loc[[searched.selected_ == f for f in archive["features"]]].iloc[0]
    assert set(picked["features"]) <= set(start["features"])
    assert picked["macro_f1"] >= start["macro_f1"] - 0.003
    assert picked["worst_class_recall"] >= start["worst_class_recall"] - 0.02
    assert len(search) == searched.history_["evaluations"].iloc[-1] < len(archive)


@pytest.mark.parametrize(
    ("pick", "objective"), [("best_f1", "macro_f1"), ("best_worst", "worst_class_recall")]
)
def test_other_picks_take_the_best_within_the_size_cap(table, pick, objective):
    selector = NSGA2Selector(population=8, generations=3, pick=pick, max_features=2, random_state=0)
    archive = selector.fit(*table).archive_
    assert dict(zip(archive["features"], archive[objective], strict=True))[
        selector.selected_
    ] == max(archive[objective])
    assert set(archive["n_features"]) == {2}


def test_restarts_agree_on_what_matters():
    X, y = needles(0)
    needed = {f"x{i}" for i in np.flatnonzero(X.mean(0) < 0.3)}
    settings = {"population": 12, "generations": 5, "density": 0.7, "random_state": 0}
    one, five = (NSGA2Selector(restarts=n, **settings).fit(X, y) for n in (1, 5))
    assert len(five.history_) == 5 * len(one.history_)
    assert set(five.selected_) == needed


def test_cost_as_an_objective_keeps_free_subsets_on_the_front(table):
    budget = Budget(["paid"] * 6 + ["free"] * 8, {"free": 0, "paid": 5})
    selector = NSGA2Selector(generations=4, budget=budget, density=0.3, random_state=0)
    assert set(selector.fit(*table).pareto_front_["acquisition_cost"]) == {5}
    selector.set_params(cost_objective=True)
    assert set(selector.fit(*table).pareto_front_["acquisition_cost"]) == {0, 5}


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_copies_in_one_group_cannot_be_memorised(cv):
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(200), 5)
    X, y = rng.normal(size=(200, 4))[groups], rng.integers(2, size=200)[groups]
    selector = GreyWolfSelector(4, generations=1, random_state=0)
    assert selector.fit(X, y).all_features_["macro_f1"] > 0.9
    assert selector.set_params(cv=cv).fit(X, y, groups).all_features_["macro_f1"] < 0.62


def test_the_kernel_and_a_scikit_learn_tree_score_alike(table):
    settings = {"generations": 1, "max_depth": 2, "random_state": 0}
    tree = DecisionTreeClassifier(max_depth=2)
    kernel = GreyWolfSelector(5, **settings).fit(*table).archive_
    general = GreyWolfSelector(5, estimator=tree, **settings).fit(*table).archive_
    np.testing.assert_allclose(kernel["macro_f1"], general["macro_f1"])


@pytest.mark.parametrize("swarm", [GreyWolfSelector, BatSelector])
def test_the_penalty_avoids_a_copied_feature(swarm):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=300)
    X = np.column_stack([y, y, y, y, rng.normal(size=300)])
    assert all("x4" in swarm(2, random_state=seed).fit(X, y).selected_ for seed in range(4))
    free = [swarm(2, penalty="none", random_state=seed).fit(X, y).selected_ for seed in range(8)]
    assert not all("x4" in selected for selected in free)


@pytest.mark.parametrize(
    "setting", [{"population": 1}, {"pick": "best"}, {"density": 2}, {"cv": 1}, {"max_depth": 0}]
)
def test_a_bad_setting_is_named(table, setting):
    with pytest.raises(ValueError, match=next(iter(setting))):
        NSGA2Selector(**setting).fit(*table)


@pytest.mark.parametrize(
    "estimator", [KNeighborsClassifier(15), make_pipeline(DecisionTreeClassifier(max_depth=1))]
)
def test_class_weights_reach_an_estimator_that_takes_none(estimator):
    y = np.repeat([0, 1], [850, 50])
    X = np.random.default_rng(0).normal(y * 1.5)[:, None]
    settings = {"estimator": estimator, "generations": 1, "random_state": 0, "n_jobs": 1}
    plain, balanced = (
        GreyWolfSelector(class_weight=weight, **settings).fit(X, y).all_features_
        for weight in (None, "balanced")
    )
    assert balanced["worst_class_recall"] > plain["worst_class_recall"] + 0.2
