import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn import metrics as oracle

from ids_fs.stats import metrics

SCORES = [
    metrics.macro_f1,
    metrics.worst_class_recall,
    metrics.accuracy,
    metrics.balanced_accuracy,
    metrics.weighted_f1,
    metrics.macro_precision,
    metrics.mcc,
]
codes = st.integers(0, 4)


@settings(max_examples=40)
@given(st.lists(st.tuples(codes, codes, st.integers(1, 9)), min_size=1, max_size=40))
def test_scores_agree_with_scikit_learn(rows):
    true, predicted, weights = np.array(rows).T
    pair, weighted = (true, predicted), {"sample_weight": weights}
    present = weighted | {"labels": np.unique(true), "zero_division": 0}
    with warnings.catch_warnings(action="ignore"):
        expected = [
            oracle.f1_score(*pair, average="macro", **present),
            oracle.recall_score(*pair, average=None, **present).min(),
            oracle.accuracy_score(*pair, **weighted),
            oracle.balanced_accuracy_score(*pair, **weighted),
            oracle.f1_score(*pair, average="weighted", **present),
            oracle.precision_score(*pair, average="macro", **present),
            oracle.matthews_corrcoef(*pair, **weighted),
        ]
    assert (metrics.confusion(*pair, 5) == oracle.confusion_matrix(*pair, labels=range(5))).all()
    confusion = oracle.confusion_matrix(*pair, labels=range(5), **weighted)
    assert [score(confusion) for score in SCORES] == pytest.approx(expected)


@pytest.mark.parametrize("score", SCORES)
def test_a_stack_is_scored_matrix_by_matrix_and_no_rows_score_zero(score):
    stack = np.random.default_rng(0).integers(0, 3, (2, 5, 3, 3))
    stack[0, 0] = 0
    assert score(stack) == pytest.approx(np.array([[score(one) for one in row] for row in stack]))
    assert score(stack)[0, 0] == 0


def test_narrow_codes_and_huge_counts_do_not_overflow():
    last = np.array([99], dtype=np.int8)
    assert metrics.confusion(last, last, 100)[99, 99] == 1
    assert metrics.mcc(np.array([[9, 1], [1, 9]]) * 10**9) == pytest.approx(0.8)


def test_a_tiny_class_does_not_steer():
    confusion = np.array([[90, 10, 0], [20, 80, 0], [1, 0, 0]])
    steering = metrics.steering_classes(confusion.sum(axis=1))
    assert metrics.worst_class_recall(confusion) == 0
    assert metrics.worst_class_recall(confusion, steering) == 0.8


def test_tiny_classes_steer_when_there_is_nothing_else_to_tell_apart():
    assert metrics.steering_classes(np.array([500, 3, 0])).tolist() == [True, True, False]


@pytest.mark.parametrize(("hits", "rows"), [(0, 1), (7, 16), (243, 313), (50, 50)])
def test_the_interval_agrees_with_scipy(hits, rows):
    interval = metrics.wilson_interval(np.array(hits / rows), np.array(rows))
    assert interval == pytest.approx(binomtest(hits, rows).proportion_ci(method="wilson"))
