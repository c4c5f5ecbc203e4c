import math

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.datasets import make_classification

from ids_fs.selectors.lightgbm import LightGBMSelector, _ExactLoss

pytestmark = pytest.mark.filterwarnings("error")


def skewed(n_classes, rows):
    shares = [0.9, *[0.1 / (n_classes - 1)] * (n_classes - 1)]
    X, y = make_classification(
        rows, 8, n_informative=4, n_classes=n_classes, weights=shares, random_state=0
    )
    return np.column_stack([X, X[:, :3] > 1]).astype(np.float32), y


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_split_counts_are_those_of_the_librarys_own_loss(n_classes):
    X, y = skewed(n_classes, 1500)
    plain = LGBMClassifier(
        n_estimators=10, learning_rate=0.05, reg_lambda=1, class_weight="balanced", verbose=-1
    )
    counts = plain.set_params(n_jobs=1).fit(X, y).feature_importances_
    ours = LightGBMSelector(n_estimators=10, n_jobs=1).fit(X, y).scores_
    assert np.abs(ours - counts).sum() <= 0.02 * counts.sum()


@pytest.mark.parametrize("X", [np.ones((90, 3)), np.arange(27.0).reshape(9, 3)])
def test_constant_columns_and_too_few_rows_give_no_splits(X):
    assert LightGBMSelector(2, n_jobs=1).fit(X, np.arange(len(X)) % 3).scores_.tolist() == [0] * 3


def test_the_split_counts_do_not_depend_on_the_threads():
    X, y = skewed(3, 6000)
    one, two = (LightGBMSelector(n_estimators=15, n_jobs=n).fit(X, y).scores_ for n in (1, 2))
    assert one.tolist() == two.tolist()


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_derivatives_add_up_exactly_in_any_order(n_classes):
    rng = np.random.default_rng(0)
    loss = _ExactLoss(rng.zipf(2, 20_000) % n_classes)
    scores = rng.normal(scale=15, size=(20_000, loss.n_outputs)).squeeze()
    for values in loss(scores, None):
        column = values.reshape(20_000, -1)[:, 0].astype(np.float32).astype(float)
        assert column.cumsum()[-1] == np.sort(column).cumsum()[-1] == math.fsum(column)
