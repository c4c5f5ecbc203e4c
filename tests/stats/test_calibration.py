"""A short version of `experiments/calibration.py`; the limits allow for its few trials."""

import pytest
from scipy import stats

from experiments.calibration import DESIGNS, GAIN, SELECTORS, coverage, rejections
from ids_fs.stats.significance import ALPHA


@pytest.mark.parametrize("trials", [40, pytest.param(400, marks=pytest.mark.integration)])
@pytest.mark.parametrize("design", DESIGNS)
def test_equal_methods_are_rarely_called_different(design, trials):
    limit = stats.binom.ppf(0.999, trials, ALPHA) / trials
    assert rejections(DESIGNS[design], trials).max() <= limit


@pytest.mark.parametrize("design", ["One split, one seed each", "5 folds x 2"])
def test_a_real_gain_is_mostly_found(design):
    assert rejections(DESIGNS[design], 40, GAIN).min() > 0.5


@pytest.mark.parametrize("selector", SELECTORS)
def test_the_stability_interval_covers_with_five_runs(selector):
    assert coverage(SELECTORS[selector], 300)["Coverage"] >= 0.9
