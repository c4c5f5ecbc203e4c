import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymoo.indicators.hv import HV
from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

from ids_fs.search.pareto import best_first, crowding, hypervolume, non_dominated, ranks

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(1, 60), st.integers(2, 4), st.integers(2, 30))
def test_sorting_agrees_with_pymoo(seed, n_points, n_objectives, n_levels):
    points = np.random.default_rng(seed).integers(n_levels, size=(n_points, n_objectives)) * 1.0
    _, expected = NonDominatedSorting(method="fast_non_dominated_sort").do(-points, True)
    np.testing.assert_array_equal(ranks(points), expected)
    np.testing.assert_array_equal(non_dominated(points), expected == 0)


@given(seeds, st.integers(3, 60), st.integers(2, 4), st.booleans())
def test_crowding_agrees_with_pymoo(seed, n_points, n_objectives, one_constant):
    points = np.random.default_rng(seed).random((n_points, n_objectives))
    points[:, 0] *= not one_constant
    np.testing.assert_allclose(crowding(points), calc_crowding_distance(-points))


def test_survivors_are_ordered_by_front_then_by_room():
    points = np.array([[0, 0], [0, 10], [1, 9], [2, 8], [10, 0.0]])
    assert best_first(points).tolist() == [1, 4, 3, 2, 0]


@given(seeds, st.integers(1, 30))
def test_hypervolume_agrees_with_pymoo(seed, n_points):
    points = np.random.default_rng(seed).random((n_points, 3))
    assert hypervolume(*points.T) == pytest.approx(HV(ref_point=np.zeros(3))(-points))
