import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu
from sklearn.metrics import precision_recall_curve, roc_curve

from ids_fs import Detector, InputError
from ids_fs.detector import storage
from ids_fs.detector.selection import choosing
from ids_fs.jobs.run import alert_figures, alerts
from ids_fs.jobs.run.artifacts import write_run_artifacts
from ids_fs.jobs.run.verdict import next_step, verdict
from tests.detector.made_up import evaluated, flows

pytestmark = pytest.mark.filterwarnings("error")

LINEAR = {"classifier": "logistic_regression"}
OVERLAPPING = {"normal": 4000, "dos": 1500, "mitm": 500}


@pytest.fixture(scope="module")
def result():
    return evaluated(flows(OVERLAPPING, gap=2), **LINEAR)


def test_detection_and_the_curves_follow_from_the_stored_predictions(result):
    rows, metrics, curve = result.held_out.predictions, result.metrics, result.held_out.alert_curve
    attack, alert, scores = (
        rows["true"] != "normal",
        rows["predicted"] != "normal",
        rows["attack_score"],
    )
    wins = mannwhitneyu(scores[attack], scores[~attack]).statistic
    precision, recall, _ = precision_recall_curve(attack, scores)

    assert metrics["detection_rate"] == pytest.approx(alert[attack].mean())
    assert (
        metrics["detection/mitm"] == alert[rows["true"] == "mitm"].mean() > metrics["recall/mitm"]
    )
    assert metrics["roc_auc"] == pytest.approx(wins / attack.sum() / (~attack).sum())
    assert metrics["pr_auc"] == pytest.approx(-np.diff(recall) @ precision[:-1])
    assert {*np.c_[curve.detection_rate, curve.precision].round(9).view(complex).ravel()} <= {
        *np.c_[recall, precision].round(9).view(complex).ravel()
    }


def test_the_table_gives_the_best_detection_within_each_rate_that_the_rows_can_show(result):
    rows, table = result.held_out.predictions, result.held_out.detection
    rates, detected, _ = roc_curve(
        rows["true"] != "normal", rows["attack_score"], drop_intermediate=False
    )
    assert table["max_false_alarms"].tolist() == [0.0001, 0.001, 0.01]
    assert np.isnan(table["detection_rate"][0])
    assert table["detection_rate"][1:].tolist() == [
        detected[rates <= r].max() for r in (0.001, 0.01)
    ]


def test_without_a_benign_class_there_is_no_score_and_no_budget():
    frame = flows({"scan": 100, "dos": 100})
    result = evaluated(frame)
    assert result.held_out.predictions["attack_score"].isna().all()
    assert not {"roc_auc", "detection_rate"} & result.metrics.keys()
    for options in ({"max_false_alarms": 0.1}, {"protocol": "zero_day"}):
        with pytest.raises(InputError, match="--benign"):
            evaluated(frame, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"remedy": "none", "selector": "mi", "k": 2},
        {"remedy": "smote"},
        {"remedy": "thresholds"},
        {"remedy": "class_weight", "classifier": "sklearn.naive_bayes:GaussianNB"},
    ],
)
def test_a_budget_holds_on_new_flows_with_any_remedy_and_once_stored(options, tmp_path):
    train, new = flows(OVERLAPPING, gap=2), flows({"normal": 20_000, "dos": 2000}, gap=2, seed=1)
    labels, benign = train.pop("label"), new["label"] == "normal"
    free, capped = (
        Detector(**{"selector": "all"} | LINEAR | options, max_false_alarms=budget).fit(
            train, labels
        )
        for budget in (None, 0.01)
    )
    storage.save(capped, tmp_path)
    answers = storage.load(tmp_path).classify(new)
    alert = answers["predicted"] != "normal"

    assert (free.predict(new[benign]) != "normal").mean() > 0.04
    assert 0.004 < alert[benign].mean() <= 0.01
    assert alert[~benign].mean() > 0.25
    assert answers["predicted"].tolist() == capped.predict(new).tolist()
    assert answers["attack_score"].to_numpy() == pytest.approx(1 - capped.predict_proba(new)[:, 2])


def test_a_budget_that_is_met_anyway_changes_no_answer(result):
    loose = evaluated(flows(OVERLAPPING, gap=2), max_false_alarms=0.5, **LINEAR)
    pd.testing.assert_frame_equal(loose.held_out.predictions, result.held_out.predictions)
    assert "within the budget of 50%" in verdict(loose)


@pytest.mark.parametrize("protocol", ["holdout", "train"])
def test_too_few_benign_records_are_refused_before_anything_is_selected(protocol, monkeypatch):
    monkeypatch.setattr(choosing, "select", None)
    copies = pd.concat([flows()] * 20, ignore_index=True)
    with pytest.raises(InputError, match=r"2,302 independent.* there are 210\b.*Raise it to 0.011"):
        evaluated(copies, max_false_alarms=0.001, protocol=protocol)


def test_under_a_group_split_the_cure_is_more_groups():
    frame = flows().assign(site=lambda frame: frame.index % 6)
    with pytest.raises(InputError, match="Add benign groups"):
        evaluated(frame, max_false_alarms=0.05, split="group:site")


def test_scores_too_coarse_for_the_budget_are_explained():
    result = evaluated(flows(OVERLAPPING, gap=2), max_false_alarms=0.01)
    assert result.metrics["false_alarm_rate"] == result.metrics["detection_rate"] == 0
    assert "finer scores" in result.notes[-1]


@pytest.mark.parametrize("task", ["multiclass", "binary"])
def test_zero_day_finds_the_attack_beyond_another_and_misses_the_one_on_the_benign_side(
    task, tmp_path
):
    frame = flows({"worm": 200, "normal": 400, "dos": 200, "mitm": 200}, gap=10)
    result = evaluated(frame, protocol="zero_day", task=task, drop="rate,jitter,proto")
    assert (result.metrics["zero_day/mitm"], result.metrics["zero_day/worm"]) == (1, 0)
    assert result.metrics["detection/worm"] == result.metrics["macro_f1"] == 1
    assert "worm does least often, in 0.0%" in verdict(result)
    write_run_artifacts(result, tmp_path)
    assert pd.read_csv(tmp_path / "zero_day.csv")["class"].tolist() == ["dos", "mitm", "worm"]
    assert "Does an unknown attack" in (tmp_path / "report.html").read_text()


def test_zero_day_needs_two_attacks():
    with pytest.raises(InputError, match="needs two"):
        evaluated(flows({"normal": 100, "dos": 100}), protocol="zero_day")


def test_zero_day_needs_benign_training_rows():
    frame = flows({"dos": 80, "mitm": 80, "normal": 30})
    with pytest.raises(InputError, match="benign flows among the training rows"):
        evaluated(frame.assign(ts=1.6e9 + frame.index), protocol="zero_day", split="time:ts")


def test_an_attack_that_only_test_rows_have_needs_no_fit_and_was_not_trained_on(monkeypatch):
    fits, select = [], choosing.select
    monkeypatch.setattr(choosing, "select", lambda *args: fits.append(1) or select(*args))
    known = {"normal": 200, "dos": 100, "mitm": 100}
    test = flows(known | {"worm": 50}, gap=4, seed=1)
    result = evaluated(flows(known, gap=4), test=test, protocol="zero_day")
    shown = alerts.alert_tables(result.metrics, result.held_out)["zero_day"].set_index("Attack")

    assert len(fits) == 3
    assert result.held_out.zero_day["training_rows"].tolist() == [100, 100, 0]
    assert result.metrics["zero_day/worm"] == result.metrics["detection/worm"] == 1
    assert shown["Trained on"].isna().to_dict() == {"dos": False, "mitm": False, "worm": True}


def test_the_roc_curve_shows_only_what_a_threshold_can_give(monkeypatch):
    result = evaluated(flows(OVERLAPPING, gap=2))  # A whole tree scores 0 or 1.
    monkeypatch.setattr(alert_figures.figures, "png", lambda figure: figure)
    [line] = alert_figures.curves_figure(*result.held_out.alert_curve, result.metrics).axes[0].lines
    rates, detected = line.get_path().vertices.T
    own = result.metrics["false_alarm_rate"]

    assert np.interp([own / 2, 0.9], rates, detected) == pytest.approx(
        [0, result.metrics["detection_rate"]]
    )


def test_a_missed_class_gets_advice_and_the_verdict_has_the_false_alarms(result):
    assert f"{result.metrics['false_alarm_rate']:.2%} of the benign" in verdict(result)
    assert "ids-fs run auto" in next_step(result)
    assert next_step(evaluated(flows(gap=9))) is None
