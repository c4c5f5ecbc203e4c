import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import mutual_info_classif
from sklearn.metrics import f1_score, recall_score
from sklearn.tree import DecisionTreeClassifier

from ids_fs.config import DataOptions
from ids_fs.data import demo, splits
from ids_fs.data.encoding import FlowEncoder
from tests.planted import INFORMATIVE, NOISE, RARE_CLASS, REDUNDANT


@pytest.fixture(scope="module")
def judge(demo_data):
    """Macro-F1 and each class's recall, for a tree on some raw columns."""
    flows = demo.make_demo()
    train, test = splits.outer_holdout(demo_data, DataOptions())

    def score(columns):
        X, y = FlowEncoder().fit_transform(flows[list(columns)]), demo_data.y
        tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0).fit(X[train], y[train])
        predicted = tree.predict(X[test])
        recalls = pd.Series(recall_score(y[test], predicted, average=None), tree.classes_)
        return f1_score(y[test], predicted, average="macro"), recalls

    return score


def test_it_is_synthetic_seeded_and_has_repeats(demo_data):
    assert demo_data.summary.synthetic
    assert sorted(demo_data.X) == sorted(INFORMATIVE + REDUNDANT + NOISE)
    assert demo.make_demo(300).equals(demo.make_demo(300))
    assert not demo.make_demo(300).equals(demo.make_demo(300, seed=1))
    assert len(set(demo_data.blocks)) == (~demo.make_demo().duplicated()).sum() < 11_500


def test_the_informative_columns_are_enough_and_each_is_needed(judge, demo_data):
    planted = judge(INFORMATIVE)[0]
    assert planted >= judge(demo_data.X)[0] - 0.005
    for column in INFORMATIVE:
        others = [name for name in INFORMATIVE + REDUNDANT if name != column]
        assert judge(others)[0] < planted - 0.03


def test_the_rare_class_is_hard_and_the_port_is_a_shortcut(judge):
    honest, with_port = judge(INFORMATIVE)[1], judge([*INFORMATIVE, "dst_port"])[1]
    assert honest.idxmin() == RARE_CLASS
    assert 0.4 < honest.min() < 0.85
    assert with_port[demo.SHORTCUT_CLASS] > honest[demo.SHORTCUT_CLASS] + 0.1


def test_mutual_information_finds_the_informative_columns(demo_data):
    encoder = FlowEncoder.of(demo_data).fit(demo_data.X)
    X, y = encoder.transform(demo_data.X[:1500]), demo_data.codes[:1500]
    scores = mutual_info_classif(X, y, discrete_features=encoder.discrete_, random_state=0)
    assert set(INFORMATIVE) <= {encoder.columns_[i] for i in np.argsort(-scores)[:10]}
