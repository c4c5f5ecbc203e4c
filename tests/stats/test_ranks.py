import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from ids_fs.stats.ranks import RankTest, friedman, wilcoxon, wilcoxon_can_reject
from ids_fs.stats.significance import holm


def one_to_ten(*negative):
    return np.array([-rank if rank in negative else rank for rank in range(1, 11)], dtype=float)


def test_the_grey_wolf_papers_table_of_wilcoxon_tests():
    tests = [wilcoxon(one_to_ten(*negative)) for negative in ((), (4,), (6, 10))]
    adjusted = holm([test.p for test in tests])
    assert adjusted == pytest.approx([0.005859, 0.027344, 0.275391], abs=1e-6)
    assert [test.effect for test in tests[:2]] == pytest.approx([1, 0.855], abs=5e-4)


@pytest.mark.parametrize("pairs", [2, 7, 30, 300])
def test_wilcoxon_agrees_with_scipy(pairs):
    differences = np.random.default_rng(pairs).normal(0.1, 1, pairs)
    expected, test = stats.wilcoxon(differences), wilcoxon(differences)
    assert (test.statistic, test.p) == pytest.approx((expected.statistic, expected.pvalue))


@settings(max_examples=15)
@given(st.lists(st.sampled_from([-2.0, -1, 1, 2, 3]), min_size=3, max_size=6))
def test_wilcoxon_is_exact_with_ties(differences):
    expected = stats.wilcoxon(differences, method=stats.PermutationMethod())
    assert wilcoxon(np.array(differences)).p == pytest.approx(expected.pvalue)


def test_round_off_breaks_no_tie():
    rough = np.array([0.3, 0.7, 0.1, 0.1 + 0.2]) - np.array([0.2, 0.6, 0.2, 0.3])
    assert wilcoxon(rough) == wilcoxon(np.array([1.0, 1, -1]))


def test_all_ties_give_no_nan():
    assert wilcoxon(np.zeros(20)) == friedman(np.ones((5, 3))) == RankTest(0, 1, 0)


def test_five_pairs_can_never_be_significant():
    assert wilcoxon(np.arange(1.0, 6)).p == 0.0625
    assert not wilcoxon_can_reject(5, family=1)
    assert wilcoxon_can_reject(6, family=1)
    assert not wilcoxon_can_reject(6, family=2)


def test_friedmans_worked_example():
    scores = [
        [10, 8, 7, 9, 7, 4, 5, 6, 5, 10, 4, 7],
        [7, 5, 8, 6, 5, 7, 9, 6, 4, 6, 7, 3],
        [8, 5, 6, 4, 7, 5, 3, 7, 6, 4, 4, 3],
    ]
    test = friedman(np.array(scores, dtype=float).T)
    assert (test.statistic, test.p, test.effect) == pytest.approx((2, 0.367879, 0.083333), abs=1e-6)


@settings(max_examples=25)
@given(st.integers(0, 10_000))
def test_friedman_agrees_with_scipy(seed):
    scores = np.random.default_rng(seed).integers(5, size=(8, 4)).astype(float)
    assert friedman(scores).p == pytest.approx(stats.friedmanchisquare(*scores.T).pvalue)
