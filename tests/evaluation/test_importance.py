import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance

from ids_fs.data.loading import load
from ids_fs.evaluation import importance
from tests.detector.made_up import evaluated

SIGNS = {"dos": "size", "mitm": "rate", "scan": "proto"}


def planted(seed=0):
    """Each attack shows in one column of its own, and `jitter` is noise."""
    rng = np.random.default_rng(seed)
    label = np.repeat(["normal", "dos", "mitm", "scan"], [900, 400, 60, 400])
    return pd.DataFrame(
        {
            "size": rng.normal(9 * (label == "dos")),
            "rate": rng.normal(9 * (label == "mitm")),
            "jitter": np.where(rng.random(len(label)) < 0.1, np.nan, rng.normal(size=len(label))),
            "proto": np.where(label == "scan", "icmp", rng.choice(["tcp", "udp"], len(label))),
            "label": label,
        }
    )


def table(result):
    return result.importance.pivot_table("importance", "column", "class")


@pytest.mark.parametrize(
    "options",
    [
        {"classifier": "random_forest", "remedy": "thresholds"},
        {"classifier": "sklearn.svm:LinearSVC"},
        {"unit": "encoded"},
        {"protocol": "cv", "folds": 2, "repeats": 1},
    ],
    ids=str,
)
def test_each_attack_leads_to_the_column_that_shows_it(options):
    result = evaluated(planted(), **options)
    assert list(result.importance.columns) == ["column", "class", "importance"]
    assert table(result).shape == (4, 4)
    assert table(result).idxmax()[list(SIGNS)].to_dict() == SIGNS
    assert table(result).loc["jitter"].abs().max() < 0.05


def test_it_agrees_with_scikit_learns_permutation_importance():
    frame = planted()
    result = evaluated(frame, classifier="random_forest")
    even = frame.groupby("label").sample(200, replace=True, random_state=0)

    def probabilities(detector, X, y):
        shares = detector.predict_proba(X)
        return {name: shares[y == name, i].mean() for i, name in enumerate(detector.classes_)}

    X = even[list(table(result).index)].reset_index(drop=True)
    oracle = permutation_importance(
        result.detector, X, even["label"].to_numpy(), scoring=probabilities, random_state=0
    )
    for name, found in table(result).items():
        assert found.to_numpy() == pytest.approx(oracle[name].importances_mean, abs=0.08)


def test_test_rows_play_no_part():
    first, second = (evaluated(planted(), test=planted(seed)[::seed]) for seed in (1, 2))
    pd.testing.assert_frame_equal(first.importance, second.importance)


def test_asking_in_parts_changes_nothing(monkeypatch):
    whole = evaluated(planted()).importance
    monkeypatch.setattr(importance, "_CELLS_AT_ONCE", 1000)
    pd.testing.assert_frame_equal(evaluated(planted()).importance, whole)


def test_a_classifier_that_refuses_shuffled_flows_costs_no_result(monkeypatch, caplog):
    result = evaluated(planted())
    monkeypatch.setattr(type(result.detector), "predict_proba_encoded", lambda *_: 1 / 0)
    dataset = load(result.config)
    assert importance.column_importance(result.detector, dataset, np.arange(1760), 0) is None
    assert "importance is left out" in caplog.text
