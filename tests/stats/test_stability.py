from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import jaccard

from ids_fs.stats.stability import mean_jaccard, nogueira, nogueira_interval

some_masks = st.integers(0, 10_000).map(lambda s: np.random.default_rng(s).random((6, 20)) < 0.4)


def masks_of(subsets, features):
    return np.array([np.isin(range(1, features + 1), subset) for subset in subsets])


def test_the_worked_examples():
    assert nogueira(masks_of([[1, 2], [2, 3], [1, 3]], 3)) == pytest.approx(-0.5)
    masks = masks_of([[1, 2, 3], [1, 2, 3, 4], [1, 2, 3, 5, 6, 7]], 10)
    assert nogueira(masks) == pytest.approx(0.4570135747)


def test_the_interval_is_wider_than_the_published_one():
    low, high = nogueira_interval(masks_of([[1, 2, 3], [1, 2, 3, 4], [1, 2, 3, 5, 6, 7]], 10))
    reach = 1.96 * np.sqrt(0.0058550404)
    assert low < 0.457 - reach < 0.457 + reach < high


@pytest.mark.parametrize("masks", [np.ones((4, 3)), np.zeros((4, 3)), np.eye(3)[:1]])
def test_the_index_is_undefined_for_all_features_none_or_one_subset(masks):
    assert nogueira(masks > 0) is nogueira_interval(masks > 0) is None


def test_equal_subsets_prove_more_as_runs_add_up():
    few, many = (nogueira_interval(masks_of([[1, 2]] * runs, 10)) for runs in (5, 50))
    assert few[0] < 0.5 < 0.9 < many[0] < many[1] == few[1] == 1


def test_copies_within_a_group_do_not_narrow_the_interval():
    masks = np.repeat(np.random.default_rng(0).random((4, 20)) < 0.4, 10, axis=0)
    grouped = nogueira_interval(masks, np.repeat(range(4), 10))
    assert np.ptp(grouped) > 2 * np.ptp(nogueira_interval(masks))


@given(some_masks)
def test_the_interval_holds_the_index(masks):
    low, high = nogueira_interval(masks)
    assert -1 <= low <= nogueira(masks) <= high <= 1


@given(some_masks)
def test_jaccard_agrees_with_scipy(masks):
    expected = np.mean([1 - jaccard(a, b) for a, b in combinations(masks, 2)])
    assert mean_jaccard(masks) == pytest.approx(expected)
