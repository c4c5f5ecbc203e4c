import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from ids_fs import Detector, InputError, RFESelector, RunConfig, make_demo
from ids_fs.detector import storage
from ids_fs.detector.auto.choice import MOST_LOST
from ids_fs.jobs.run.artifacts import write_run_artifacts
from ids_fs.jobs.run.auto import contender_tables, price_of_subset
from ids_fs.jobs.run.verdict import next_step
from tests.commands import invoke
from tests.detector.made_up import evaluated, flows
from tests.planted import INFORMATIVE

pytestmark = pytest.mark.filterwarnings("error")


def noisy(counts=None, gap=3.0, seed=0):
    """Only `size` tells of the class, among eleven other columns."""
    frame = flows(counts, gap, seed)
    noise = np.random.default_rng(seed + 100).normal(size=(len(frame), 8))
    return pd.DataFrame(noise).add_prefix("f").join(frame)


def auto(frame=None, **options):
    frame = noisy() if frame is None else frame
    return evaluated(frame, **{"selector": "auto", "classifier": "auto"} | options)


def chosen(result):
    [row] = result.subset.contenders.query("chosen").to_dict("records")
    return row


@pytest.fixture(scope="module")
def result():
    return auto()


@pytest.fixture(scope="module")
def demo_flows():
    frame = make_demo(rows=2500)
    return frame, frame.pop("type")


def test_it_tries_several_classifiers_and_keeps_what_matters(result):
    tried = result.subset.contenders
    assert set(tried["classifier"]) == {"lightgbm", "random_forest"}
    assert tried["class_weight_power"].nunique() > 1
    assert chosen(result)["features"] == result.subset.features
    assert "size" in result.subset.features
    assert len(result.subset.features) <= 4
    assert result.metrics["macro_f1"] > 0.8


def test_it_is_one_run_whose_report_and_options_say_what_was_left_to_it(result, tmp_path):
    write_run_artifacts(result, tmp_path)
    assert len(pd.read_csv(tmp_path / "candidates.csv")) == len(result.subset.contenders)
    assert "in place of all 12 changes macro-F1 by" in (tmp_path / "report.html").read_text()
    config = RunConfig(selector="auto")
    assert RunConfig(**config.resolved()).digest() == config.digest()
    assert (config.classifier, config.replace(selector="mi").classifier) == (
        "auto",
        "random_forest",
    )


def test_the_cores_change_nothing(result):
    other = auto(jobs=2)
    pd.testing.assert_frame_equal(
        *(r.subset.contenders.drop(columns="model_bytes") for r in (result, other))
    )
    pd.testing.assert_frame_equal(result.held_out.predictions, other.held_out.predictions)


def test_shuffled_labels_score_at_chance():
    frame = noisy({"normal": 600, "dos": 400, "mitm": 200})
    frame["label"] = np.random.default_rng(0).permutation(frame["label"].tolist())
    metrics = auto(pd.concat([frame, frame], ignore_index=True)).metrics
    assert metrics["balanced_accuracy"] == pytest.approx(1 / 3, abs=0.06)
    assert metrics["roc_auc"] == pytest.approx(0.5, abs=0.07)


def test_it_finds_the_planted_columns_and_drops_hopeless_subsets_early(demo_flows):
    stages = set()
    detector = Detector("auto", n_jobs=1).fit(*demo_flows, progress=lambda s, *_: stages.add(s))
    dropped = detector.subset_.contenders.query("outcome == 'dropped early'")
    assert len(set(INFORMATIVE) - set(detector.selected_)) <= 1
    assert len(detector.selected_) <= 13
    sources = ", ".join(detector.subset_.contenders["source"]).split(", ")
    assert {source.split()[0] for source in sources} == {"all", "rfe", "nsga2"}
    assert dropped["folds"].min() == 1
    assert {"Judging subsets", "Judging classifiers"} < stages


def test_it_obeys_every_limit_at_once(demo_flows, tmp_path):
    limits = {
        "max_features": 5,
        "max_cost": 0,
        "max_model_bytes": 150_000,
        "max_false_alarms": 0.02,
    }
    detector = Detector("auto", n_jobs=1, **limits).fit(*demo_flows)
    storage.save(detector, tmp_path)
    new = make_demo(rows=6000, seed=1)
    predicted = storage.load(tmp_path).predict(new)

    assert len(detector.selected_) <= 5
    assert detector.subset_.metrics["acquisition_cost"] == 0
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 150_000
    assert np.mean(predicted[new["type"] == "normal"] != "normal") <= 0.02
    assert np.mean(predicted == new["type"]) > 0.6


@pytest.mark.parametrize("classifier", ["auto", "random_forest"])
def test_a_size_that_nothing_fits_is_refused(classifier):
    with pytest.raises(InputError, match="No detector fits --max-model-bytes 2000"):
        auto(max_model_bytes=2000, classifier=classifier, classifier_params={})


@pytest.mark.parametrize(
    ("options", "classifiers", "remedies"),
    [
        ({"classifier": "decision_tree"}, {"decision_tree"}, {"thresholds"}),
        ({"classifier": "sklearn.svm:LinearSVC", "remedy": "none"}, {"LinearSVC"}, {"none"}),
        (
            {"classifier": KNeighborsClassifier(), "remedy": "smote"},
            {"KNeighborsClassifier"},
            {"smote"},
        ),
        ({"remedy": "balanced_subsample"}, {"random_forest"}, {"balanced_subsample"}),
    ],
)
def test_a_classifier_or_a_remedy_that_is_given_stays(options, classifiers, remedies):
    result = auto(**options, classifier_params={})
    tried = result.subset.contenders
    assert (set(tried["classifier"]), set(tried["remedy"])) == (classifiers, remedies)
    assert tried["class_weight_power"].any() == ("remedy" not in options)
    assert result.metrics["macro_f1"] > 0.7


@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "cv", "folds": 2, "repeats": 1, "split": "group:site"},
        {"protocol": "train", "split": "random", "unit": "encoded"},
        {"protocol": "zero_day", "split": "time:ts", "task": "binary"},
    ],
)
def test_it_works_under_every_protocol_and_split(options, tmp_path):
    frame = flows({"normal": 200, "dos": 120, "mitm": 60, "worm": 2}, gap=6).sample(
        frac=1, random_state=0
    )
    frame = frame.assign(ts=1.6e9 + np.arange(len(frame)), site=np.arange(len(frame)) % 8)
    result = auto(frame, **options)
    write_run_artifacts(result, tmp_path)
    assert all("size" in subset.features for subset in result.fold_subsets)
    assert "What did auto try" in (tmp_path / "report.html").read_text()


def test_it_works_where_the_early_rows_are_all_of_one_class():
    frame = pd.concat(
        [
            flows({"normal": 230}),
            flows({"normal": 70, "dos": 100}, seed=1).sample(frac=1, random_state=0),
        ]
    )
    result = auto(frame.assign(ts=1.6e9 + np.arange(len(frame))), split="time:ts")
    assert "size" in result.subset.features


@pytest.mark.parametrize("seed", range(3))
def test_of_interchangeable_columns_the_first_is_taken_whatever_the_seed(seed):
    frame = flows().drop(columns="proto")
    labels = frame.pop("label")
    twins = frame.assign(again=frame["size"], falling=-2 * frame["size"], cubed=frame["size"] ** 3)
    assert RFESelector(1, random_state=seed, n_jobs=1).fit(twins, labels).selected_ == ("size",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classifier": "auto"}, "Only the selector auto"),
        ({"selector": "auto", "classifier_params": "max_depth=3"}, "needs a classifier"),
        ({"max_model_bytes": 1000}, "needs the selector auto"),
    ],
)
def test_options_that_need_auto_or_contradict_it_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        RunConfig(**options)


def test_the_merit_on_the_page_explains_the_winner(result):
    tried = result.subset.contenders.query("outcome != 'dropped early'")
    shown = contender_tables(result.subset.contenders, "column")["classifiers"]
    assert (tried["merit"] < tried["objective"]).all()
    assert shown.query("Outcome == 'chosen'")["Merit"].item() >= tried["merit"].max() - MOST_LOST


@pytest.mark.parametrize(
    ("options", "rows", "advice"),
    [
        ({}, 100, "A higher `--recall-weight`"),
        ({}, 20, "It has few flows"),
        ({"remedy": "none"}, 100, "Without `--remedy`"),
        ({"max_false_alarms": 0.05, "max_features": 1}, 100, "alarms` or `--max-features`"),
    ],
)
def test_the_advice_names_only_what_can_help(options, rows, advice):
    frame = flows({"normal": 200, "dos": rows}, gap=0.5)[["size", "label"]]
    result = auto(frame, classifier="naive_bayes", **options)
    assert advice in next_step(result)
    assert ("--recall-weight" in next_step(result)) == ("--recall-weight" in advice)
    assert "only one column" in price_of_subset(result.subset.contenders, "column")


def test_the_terminal_says_what_won(store, tmp_path):
    noisy().to_csv(tmp_path / "flows.csv", index=False)
    text = " ".join(
        invoke("run", "auto", "--data", tmp_path / "flows.csv", "--jobs", 1).stdout.split()
    )
    assert text.startswith("auto · flows.csv")
    for part in (
        "of the benign flows raise a false alarm",
        "in place of all 12",
        "Classifier ",
        " Model ",
    ):
        assert part in text
