import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.metrics import log_loss
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.tree import DecisionTreeClassifier

from ids_fs import Detector, InputError, make_demo
from ids_fs.registry import REMEDIES
from tests.detector.made_up import QUICK, evaluated, flows

pytestmark = pytest.mark.filterwarnings("error")

TREE = {"selector": "all", "classifier": "decision_tree", "n_jobs": 1}


def parts(frame, target="label"):
    return frame.drop(columns=target), frame[target]


@pytest.mark.parametrize("remedy", REMEDIES)
def test_on_a_runs_training_rows_it_is_the_runs_detector(remedy):
    train, test = flows(gap=1.5), flows(gap=1.5, seed=1)
    options = {"selector": "nsga2", "remedy": remedy, "population": 4, "generations": 2}
    options |= {"classifier": "random_forest", "classifier_params": QUICK["random_forest"]}
    result = evaluated(train, test=test, **options)
    detector = Detector(**options).fit(*parts(train))
    assert detector.selected_ == result.subset.features
    assert list(detector.predict(test)) == list(result.held_out.predictions["predicted"])


def test_it_leaves_out_identifiers_and_second_labels_unless_told_to_keep_them():
    X, y = parts(make_demo(rows=800), "type")
    used = set(Detector(**TREE).fit(X, y).required_columns_)
    assert "src_bytes" in used
    assert not used & {"src_ip", "dst_port", "label"}
    assert "dst_port" in Detector(**TREE, keep="dst_port").fit(X, y).required_columns_


@pytest.mark.parametrize("labels", [[10, 2, -1], ["b", "B", "none"], ["NULL", "1.10", "1.1"]])
def test_labels_come_back_as_they_were_given(labels):
    X, names = parts(flows(gap=9))
    y = names.map(dict(zip(["normal", "dos", "mitm"], labels, strict=True))).to_numpy()
    detector = Detector(**TREE).fit(X, y)
    assert list(detector.classes_) == sorted(labels)
    assert detector.predict(X).dtype == y.dtype
    assert list(detector.predict(X)) == list(y)
    assert log_loss(y, detector.predict_proba(X)) < 1e-6


def test_a_grid_search_reaches_options_and_each_methods_own_settings():
    grid = [
        {"selector": ["mi"], "k": [1], "classifier__max_depth": [1, 2]},
        {"classifier": [DecisionTreeClassifier()], "classifier__max_depth": [1]},
    ]
    search = GridSearchCV(Detector(**TREE), grid, scoring="f1_macro", cv=3, error_score="raise")
    best = search.fit(*parts(flows(gap=6))).best_estimator_
    assert (best.selected_, best.estimator_.max_depth) == (("size",), 2)
    assert search.best_score_ > 0.95 > max(search.cv_results_["mean_test_score"][[0, 2]])


def test_it_is_cross_validated_on_raw_text_with_gaps_and_on_arrays():
    X, y = parts(flows(gap=6))
    raw = X.astype(str).mask(np.eye(*X.shape, dtype=bool)[:, ::-1])
    for table in (raw, X.iloc[:, :3].to_numpy()):
        assert cross_val_score(Detector(**TREE), table, y, cv=3, error_score="raise").min() > 0.95


def test_fitting_changes_neither_its_parameters_nor_the_flows():
    X, y = parts(flows())
    own, before = DecisionTreeClassifier(max_depth=2), X.copy()
    detector = Detector("mi", classifier=own, k=1).fit(X, y)
    assert not hasattr(own, "tree_")
    assert repr(clone(detector)) == repr(detector)
    pd.testing.assert_frame_equal(X, before)
    with pytest.raises(NotFittedError):
        clone(detector).predict(X)


@pytest.mark.parametrize(
    ("options", "labels", "message"),
    [
        ({"generation": 2}, "abab", "Did you mean 'generations'"),
        ({"protocol": "cv"}, "abab", "an option of ids_fs.run"),
        ({}, "aaaa", "one class"),
        ({}, ["a", "b", None, "b"], "1 label"),
    ],
)
def test_bad_input_is_explained(options, labels, message):
    with pytest.raises(InputError, match=message):
        Detector(**options).fit(pd.DataFrame({"size": [1, 5, 2, 7]}), list(labels))


def test_it_needs_no_mlflow(tmp_path):
    code = (
        "import sys, ids_fs; flows = ids_fs.make_demo(rows=300); "
        "ids_fs.Detector('mi', classifier='decision_tree').fit(flows, flows.pop('type')); "
        "sys.exit('mlflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error:Using the fractional value")
def test_the_forest_does_not_warn_of_its_bootstrap_on_a_few_rows():
    flows = pd.DataFrame({"bytes": [1, 2, 3, 70, 80, 90]})
    detector = Detector("all").fit(flows, ["normal"] * 3 + ["dos"] * 3)
    assert list(detector.predict(flows.iloc[[0, -1]])) == ["normal", "dos"]
