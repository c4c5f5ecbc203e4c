import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import make_classification
from sklearn.metrics import make_scorer, recall_score
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from ids_fs.search.costs import Budget
from ids_fs.search.pick import is_as_good
from ids_fs.search.redundancy import associations, redundancy
from ids_fs.search.sampling import subsample
from ids_fs.search.scorer import Score, SubsetScorer


def folds_of(y):
    return list(StratifiedKFold(3, shuffle=True, random_state=0).split(y, y))


@pytest.mark.parametrize(
    ("settings", "oracle"),
    [
        ({"max_depth": 3}, DecisionTreeClassifier(max_depth=3)),
        (
            {"max_depth": 3, "balanced": True},
            DecisionTreeClassifier(max_depth=3, class_weight="balanced"),
        ),
        ({"estimator": GaussianNB(), "n_threads": 4}, GaussianNB()),
    ],
)
def test_scores_are_those_of_cross_validation(settings, oracle):
    X, y = make_classification(
        3000, 6, n_informative=4, n_classes=3, weights=[0.6, 0.3], flip_y=0.2, random_state=0
    )
    subset = np.array([1, 0, 1, 1, 0, 1], bool)
    scoring = {
        "macro_f1": "f1_macro",
        "worst": make_scorer(lambda a, b: recall_score(a, b, average=None).min()),
    }
    expected = cross_validate(oracle, X[:, subset], y, cv=folds_of(y), scoring=scoring)
    (score,) = SubsetScorer(X, y, folds_of(y), np.arange(6), **settings).score([subset])
    assert score.macro_f1 == pytest.approx(expected["test_macro_f1"].mean())
    assert score.worst_class_recall == pytest.approx(expected["test_worst"].mean())


def test_a_subset_is_scored_and_counted_once():
    X, y = make_classification(90, 4, random_state=0)
    scorer = SubsetScorer(X, y, folds_of(y), np.arange(4))
    first, again, other = scorer.score(np.array([[1, 1, 0, 0], [1, 1, 0, 0], [1, 0, 0, 0]], bool))
    assert first is again
    assert scorer.score([first.subset]) == [first]
    assert scorer.archive == [first, other]


def test_a_tiny_class_does_not_blind_the_search():
    y = np.repeat([0, 1, 2], [60, 60, 3])
    X = (y == 1)[:, None].astype(np.float32)
    (score,) = SubsetScorer(X, y, folds_of(y), np.arange(1)).score([np.array([True])])
    assert score.worst_class_recall == 1


def test_the_next_lowest_recalls_break_a_tie_at_zero():
    y = np.repeat([0, 1, 2, 3], [90, 30, 30, 30])
    X = np.column_stack([y == 1, y == 2]).astype(np.float32)
    one, both = SubsetScorer(X, y, folds_of(y), np.arange(2)).score(
        np.array([[1, 0], [1, 1]], bool)
    )
    assert one.worst_class_recall == both.worst_class_recall == 0
    assert one.worst_then_next < both.worst_then_next


@given(st.lists(st.integers(0, 3000), min_size=2, max_size=8).filter(any), st.integers(20, 5000))
def test_a_subsample_keeps_rare_classes_and_the_true_shares(counts, max_rows):
    y = np.repeat(np.arange(len(counts)), counts)
    sample = subsample(y, max_rows, np.random.default_rng(0))
    kept, everything = np.bincount(y[sample.rows]), np.bincount(y)
    rare = everything <= max_rows // (2 * len(counts))
    assert len(set(sample.rows)) == len(sample.rows) <= max_rows
    np.testing.assert_array_equal(kept[rare], everything[rare])
    np.testing.assert_allclose(kept * sample.weights, everything)


def test_a_weighted_subsample_scores_like_all_rows():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1], [57_000, 3_000])
    X = (rng.normal(size=len(y)) + 2 * y).round()[:, None].astype(np.float32)
    subset, folds, sample = [np.array([True])], folds_of(y), subsample(y, 6000, rng)
    small = X[sample.rows], y[sample.rows], sample.folds(folds), np.arange(1)
    (whole,) = SubsetScorer(X, y, folds, np.arange(1)).score(subset)
    (weighted,) = SubsetScorer(*small, row_weights=sample.weights).score(subset)
    (unweighted,) = SubsetScorer(*small).score(subset)
    assert weighted.objectives == pytest.approx(whole.objectives, abs=0.025)
    assert unweighted.worst_class_recall > whole.worst_class_recall + 0.2


@pytest.mark.parametrize(
    ("f1_losses", "recall_losses", "expected"),
    [
        ([0, 0, 0], [0, 0, 0], True),
        ([0.001, 0, 0], [-0.1, -0.1, -0.1], True),
        ([0.001, 0.001, 0.0011], [0, 0, 0], False),  # Small, but consistent.
        ([0.03, -0.02, 0.002], [0, 0, 0], False),  # Within the error, but past the cap.
        ([0, 0, 0], [0.2, -0.1, -0.03], False),
        ([0.002], [0.01], True),
    ],
)
def test_a_loss_must_be_within_its_standard_error_and_the_cap(f1_losses, recall_losses, expected):
    best = np.full((len(f1_losses), 2), 0.8)
    smaller = best - np.column_stack([f1_losses, recall_losses])
    assert is_as_good(Score(None, smaller, 0, 0, 0), Score(None, best, 0, 0, 0)) is expected


def test_a_tier_is_paid_for_once():
    budget = Budget(["free", "dns", "tls", "dns"], {"free": 0, "dns": 2, "tls": 3}, max_cost=4)
    assert budget.cost(np.ones(4, bool)) == 5
    assert budget.take(np.array([1, 2, 3, 0]), 3).tolist() == [True, True, False, True]


def test_association_is_pearson_for_numbers_and_the_correlation_ratio_for_levels():
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=20_000)
    a = np.array([0, 3, -1, 1])[level] + rng.normal(size=len(level))
    b = rng.normal(size=len(level)) - a
    X = np.column_stack([a, b, np.eye(4)[level], np.full(len(a), 0.1)]).astype(np.float32)
    found = associations(X, [np.array([0]), np.array([1]), np.arange(2, 6), np.array([6])])
    class_means = (np.bincount(level, a) / np.bincount(level))[level]
    assert found[0, 1] == pytest.approx(-np.corrcoef(a, b)[0, 1])
    assert found[0, 2] == pytest.approx(class_means.std() / a.std())
    assert redundancy(found, np.array([1, 1, 0, 1], bool)) == pytest.approx(found[0, 1] / 3)
