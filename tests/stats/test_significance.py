import numpy as np
import pytest
from baycomp import CorrelatedTTest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ids_fs.stats.significance import (
    ALPHA,
    Estimate,
    corrected_t,
    fold_bootstrap,
    fold_test,
    holm,
    seed_noise,
)

samples = st.integers(0, 10_000).map(lambda seed: np.random.default_rng(seed).normal(0.3, 1, 10))


def test_the_corrected_t_matches_scikit_learns_example():
    differences = np.repeat([-0.12, -0.08, -0.04, 0, 0.04, 0.08, 0.2], [1, 2, 10, 53, 29, 4, 1])
    estimate = corrected_t(differences, 10 / 90)
    assert (estimate.t, estimate.p) == pytest.approx((0.7503126954, 0.4548459420), abs=1e-9)


def test_the_corrected_t_of_three_folds():
    estimate = corrected_t(np.array([1.0, 5, -3]), 1 / 2)
    assert (estimate.t, estimate.p) == pytest.approx((0.273861, 0.809883), abs=1e-6)


@given(samples)
def test_the_corrected_t_agrees_with_baycomp(differences):
    tails = CorrelatedTTest.probs(np.zeros(10), differences, runs=2)
    assert corrected_t(differences, 1 / 4).p == pytest.approx(2 * min(tails))


@given(samples)
def test_without_correction_it_is_scipys_paired_t(differences):
    expected, estimate = stats.ttest_1samp(differences, 0), corrected_t(differences, 0)
    assert estimate.p == pytest.approx(expected.pvalue)
    assert estimate.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_equal_differences_are_worth_a_sign_test():
    with_round_off = np.array([0.3, 0.7, 0.9]) - np.array([0.2, 0.6, 0.8])
    estimate = corrected_t(with_round_off, 0.5)
    assert estimate.p == pytest.approx(stats.binomtest(3, 3).pvalue)
    assert estimate.interval[0] < 0


def test_no_difference_at_all_gives_no_nan():
    estimate = corrected_t(np.array([0.1 + 0.2 - 0.3, 0, 0]), 0.5)
    assert (estimate.p, estimate.interval) == (1, (0, 0))


@given(st.floats(-1, 1), st.floats(0.01, 1), st.floats(1, 100), st.floats(-0.3, 0.3))
def test_the_interval_excludes_zero_exactly_when_p_is_significant(difference, error, df, bias):
    estimate = Estimate(difference, error, df, bias)
    low, high = estimate.interval
    assert low < difference < high
    assert (estimate.p < ALPHA) == (low > 0 or high < 0)


def test_seeds_without_luck_of_their_own_are_only_averaged():
    a, b = np.random.default_rng(0).normal(size=(2, 10, 4))
    expected = corrected_t((a - b).mean(1), 0.25)
    assert fold_test(a, b, 0.25, paired_seeds=True).p == pytest.approx(expected.p)


def test_a_seed_that_is_lucky_on_every_fold_is_no_gain():
    a, b = np.random.default_rng(0).normal(0, 0.01, size=(2, 10, 3))
    a += [0.5, 0, -0.1]
    assert corrected_t((a - b).mean(1), 0.25).p < 1e-6
    assert fold_test(a, b, 0.25, paired_seeds=False).p > 0.3


def test_a_lone_seed_varies_as_the_other_methods_seeds_do():
    (noise,) = seed_noise(np.array([7.0]), np.array([1.0, 2, 3]), paired=False)
    assert (noise.variance, noise.df) == pytest.approx((1 + 1 / 3, 2))


def test_the_bootstrap_of_folds_agrees_with_scipy():
    differences = np.random.default_rng(0).normal(size=20)
    expected = stats.bootstrap([differences], np.mean, method="percentile", rng=0)
    assert fold_bootstrap(differences) == pytest.approx(
        tuple(expected.confidence_interval), abs=0.03
    )


@given(st.lists(st.floats(0, 1), min_size=1, max_size=15))
def test_holm_agrees_with_statsmodels(p_values):
    # statsmodels collects garbage on every call, which is slow.
    with pytest.MonkeyPatch.context() as patch, np.errstate(divide="ignore"):
        patch.setattr("gc.collect", lambda: 0)
        assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
