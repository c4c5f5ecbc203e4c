import numpy as np
import pytest
import skops.io
from hypothesis import given
from hypothesis.extra.numpy import arrays
from hypothesis.strategies import integers
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from ids_fs import RunConfig
from ids_fs.copies import distinct_rows
from ids_fs.detector.checks import check_methods
from ids_fs.detector.classifiers import (
    fit_classifier,
    fit_notes,
)
from ids_fs.detector.prediction import PREDICTION_CHUNK, ask
from ids_fs.errors import InputError
from ids_fs.registry import CLASSIFIERS
from tests.detector.made_up import QUICK, blobs, quick

pytestmark = pytest.mark.filterwarnings("error")


@given(arrays(np.int8, (30, 3), elements=integers(0, 2)))
def test_distinct_rows_rebuild_the_table(table):
    X, y = np.asfortranarray(table[:, :2], dtype=np.float32), table[:, 2]
    first, inverse = distinct_rows(X, y)
    assert (table[first][inverse] == table).all()
    assert len(first) == len(np.unique(table, axis=0))


@pytest.mark.parametrize(
    ("classifier", "remedy"),
    [*((name, "class_weight") for name in CLASSIFIERS), ("random_forest", "balanced_subsample")],
)
def test_class_weights_reach_the_classifier(classifier, remedy):
    X, y = blobs([900, 60], gap=1.5)
    X = X[:, :1].round()  # Trees must not be able to fence off single rows.

    def rare_recall(remedy):
        return fit_classifier(quick(classifier, remedy=remedy), X, y).predict(X[y == 1]).mean()

    assert rare_recall(remedy) > rare_recall("none") + 0.2


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_do_not_depend_on_the_cores(classifier):
    X, y = blobs([PREDICTION_CHUNK, 3000, 40], gap=1.0)
    X = np.column_stack([X.round(2), X > 2])
    brief = QUICK.get(classifier, {}) | ({"max_iter": 2} if classifier == "mlp" else {})

    def scores(jobs):
        config = quick(classifier, jobs=jobs, classifier_params=brief)
        return ask(fit_classifier(config, X, y), "predict_proba", X, jobs)

    assert np.array_equal(scores(1), scores(2))


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_one_row_class_and_huge_values_do_no_harm(classifier):
    X, y = blobs([300, 300, 1], gap=6.0)
    X[::50, 1] = 1e30
    assert (fit_classifier(quick(classifier), X, y).predict(X) == y).mean() > 0.9


@pytest.mark.parametrize("classifier", ["hist_gradient_boosting", "lightgbm"])
def test_boosters_stay_stable_beside_very_rare_classes(classifier):
    X, y = blobs([6000, 4200, 3, 1], gap=2.0)
    rounds = {"n_estimators" if classifier == "lightgbm" else "max_iter": 25}
    estimator = fit_classifier(quick(classifier, classifier_params=rounds), X, y)
    X_new, y_new = blobs([1000, 1000], gap=2.0, seed=1)
    assert (estimator.predict(X_new) == y_new).mean() > 0.8


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_few_heavily_repeated_rows_can_be_told_apart(classifier):
    y = np.repeat([0, 1, 2], [900, 300, 60])
    X = np.eye(3, dtype=np.float32)[y]
    assert (fit_classifier(quick(classifier), X, y).predict(X) == y).all()


@pytest.mark.parametrize("settings", [{"max_depth": 3}, {"min_samples_leaf": 30}])
def test_merging_copies_leaves_a_tree_as_it_was(settings):
    X, y = blobs([400, 200, 50], gap=1.0)
    X = X[:, :1].round(1)
    ours = fit_classifier(quick(classifier_params=settings), X, y)
    plain = DecisionTreeClassifier(**settings).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(plain.predict_proba(X))


def test_a_forest_draws_merged_rows_as_it_would_their_copies():
    X = np.array([[0]] * 40 + [[1]] * 3 + [[2]], dtype=np.float32)
    y = np.array([0] * 30 + [1] * 10 + [1, 1, 0] + [0])
    ours = fit_classifier(quick("random_forest", classifier_params={"n_estimators": 200}), X, y)
    plain = RandomForestClassifier(200, random_state=0).fit(X, y)
    assert {tree.tree_.weighted_n_node_samples[0] for tree in ours} == {len(y)}
    assert ours.predict_proba(X) == pytest.approx(plain.predict_proba(X), abs=0.08)


@pytest.mark.parametrize("remedy", ["none", "class_weight"])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"max_leaf_nodes": 9, "ccp_alpha": 0.001},
        {"warm_start": True, "min_weight_fraction_leaf": 0.02, "criterion": "entropy"},
        {"monotonic_cst": 1, "min_impurity_decrease": 0.001, "max_features": None},
    ],
)
def test_the_forest_is_the_one_that_the_library_grows_on_the_merged_rows(remedy, settings):
    X, y = blobs([400, 200] if "monotonic_cst" in settings else [400, 200, 1], gap=1.0)
    if "monotonic_cst" in settings:
        settings = settings | {"monotonic_cst": [1] + [0] * (X.shape[1] - 1)}
    X, settings = X.round(), settings | {"n_estimators": 5, "max_depth": 6}
    config = quick("random_forest", remedy=remedy, classifier_params=settings, jobs=2, seed=3)
    first, inverse = distinct_rows(X, y)
    weights = compute_sample_weight("balanced" if remedy == "class_weight" else None, y)
    plain = RandomForestClassifier(**settings, max_samples=1.0, random_state=3, n_jobs=1)
    plain.fit(X[first], y[first], np.bincount(inverse, weights))
    ours = fit_classifier(config, X, y)
    assert ours.get_params() == plain.get_params()
    assert np.array_equal(ours.predict_proba(X), plain.predict_proba(X))
    assert np.array_equal(ours.feature_importances_, plain.feature_importances_)


def test_lightgbm_is_the_same_on_one_thread_and_on_two_among_one_hot_columns():
    X, y = blobs([2500, 1500, 60], gap=1.0)
    levels = np.random.default_rng(0).zipf(1.5, len(y)) * (y + 1) % 40
    X = np.column_stack([X, X[:, :1] * (X[:, 1:] > 1), np.eye(40)[levels]]).astype(np.float32)
    one, two = (fit_classifier(quick("lightgbm", jobs=jobs), X, y) for jobs in (1, 2))
    assert np.array_equal(one.predict_proba(X), two.predict_proba(X))


@pytest.mark.parametrize(
    ("classifier", "settings", "message"),
    [
        ("random_forest", "n_estimator=5", "Did you mean 'n_estimators'"),
        ("random_forest", "n_estimators=0", "n_estimators"),
        ("random_forest", "n_jobs=2", "--jobs"),
        ("decision_tree", "random_state=2", "--seed"),
        ("decision_tree", "max_depth=deep", "max_depth"),
        ("decision_tree", "class_weight={dos: 3}", "--remedy class_weight"),
        ("lightgbm", "num_leafs=5", "Did you mean 'num_leaves'"),
        ("lightgbm", "num_leaves=1", "num_leaves"),
        ("naive_bayes", "zzz=1", "var_smoothing"),
    ],
)
def test_bad_settings_are_refused_by_name(classifier, settings, message):
    with pytest.raises(InputError, match=message):
        check_methods(quick(classifier, classifier_params=settings))


def test_classes_cannot_be_weighted_twice():
    with pytest.raises(InputError, match="class_weight"):
        check_methods(quick(remedy="class_weight", classifier_params="class_weight=balanced"))


@pytest.mark.parametrize(
    ("classifier", "settings"),
    [
        ("random_forest", {"n_estimators": 3, "bootstrap": False}),
        ("extra_trees", {"n_estimators": 3, "max_depth": None}),
        ("decision_tree", {"max_leaf_nodes": 9, "class_weight": "balanced"}),
        ("lightgbm", {"n_estimators": 3, "max_bin": 63, "path_smooth": 1.0}),
    ],
)
def test_good_settings_reach_the_classifier(classifier, settings):
    config = quick(classifier, classifier_params=settings)
    check_methods(config)
    assert settings.items() <= fit_classifier(config, *blobs([30, 30])).get_params().items()


def test_running_out_of_iterations_becomes_a_note():
    def notes(max_iter):
        config = quick("logistic_regression", classifier_params={"max_iter": max_iter})
        return fit_notes(fit_classifier(config, *blobs([50, 50])))

    assert "max_iter" in notes(1)[0]
    assert notes(200) == ()


@pytest.mark.filterwarnings("ignore")
def test_ctrl_c_stops_the_mlp_instead_of_leaving_it_half_trained(monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(MLPClassifier, "_backprop", interrupt)
    with pytest.raises(KeyboardInterrupt):
        fit_classifier(quick("mlp"), *blobs([30, 30]))


def test_lightgbm_tells_apart_two_common_values_among_many_rare_ones():
    rare = np.arange(6000.0)
    X = np.r_[rare, np.full(2000, 100.25), np.full(900, 100.5)].astype(np.float32)[:, None]
    y = np.repeat([0, 1, 2], [6000, 2000, 900])
    model = fit_classifier(RunConfig(classifier="lightgbm", jobs=1), X, y)
    assert model.predict(np.float32([[100.25], [100.5]])).tolist() == [1, 2]


def test_a_forests_size_does_not_grow_with_rows_that_teach_it_nothing():
    def size(rows):
        X, y = blobs([rows, rows], gap=50)
        return len(skops.io.dumps(fit_classifier(quick("random_forest"), X[:, :1], y)))

    assert size(20_000) < size(100) * 1.05


def test_naive_bayes_is_the_librarys_also_among_copies():
    X, y = blobs([60, 60], gap=1)
    X, y = np.r_[X, X[:1].repeat(3000, axis=0)], np.r_[y, [0] * 3000]
    plain = make_pipeline(StandardScaler(), GaussianNB(var_smoothing=1e-3)).fit(np.arcsinh(X), y)
    ours = fit_classifier(quick("naive_bayes"), X, y)
    assert ours.predict_proba(X) == pytest.approx(plain.predict_proba(np.arcsinh(X)), abs=1e-5)
