"""What a released commit stored opens whole with today's code."""

import json
import shutil
import signal
import sys
from pathlib import Path

import mlflow.pyfunc
import optuna
import pandas as pd
import pytest
from mlflow import MlflowClient

import ids_fs
from tests.commands import call, invoke, invoke_json, succeed
from tests.jobs.deploy.export.programs import classes_from_onnx, session_of

pytestmark = [pytest.mark.integration, pytest.mark.xdist_group("released")]

ROOT = Path(__file__).parents[2]
RELEASES = {"0.1.0": "cab1e74"}

DATA = {"data": "flows.csv", "jobs": 1}
TREE = DATA | {"classifier": "decision_tree"}
SEARCH = {"population": 6, "generations": 2}
RUNS = {
    "forest": DATA | {"selector": "all"},
    "booster": DATA
    | SEARCH
    | {"classifier": "lightgbm", "classifier_params": "n_estimators=10", "remedy": "thresholds"},
    "linear": DATA | {"selector": "mi", "unit": "encoded", "classifier": "logistic_regression"},
    "nested": TREE | {"selector": "mi", "k": 5, "protocol": "cv", "folds": 3, "repeats": 1},
    "profiled": TREE | {"selector": "all", "profile": "profile.yaml", "remedy": "smote"},
}
SWEEP = TREE | {"selector": "nsga2", "evaluations": 40, "population": 10, "trials": 2}
PROFILE = """
target: type
benign: normal
missing: zero
roles: {label: [label], ignore: [service]}
classes: {flood: [dos, ddos]}
tiers: {dns: {cost: 1, columns: [dns_*]}}
"""
STUDY = """
defaults: {data: flows.csv, classifier: decision_tree}
steps:
  full: {selector: all, published: {macro_f1: 0.9}}
  filter: {selector: mi, k: [4, 8]}
  reused: {selector: fixed, from_run: filter, remedy: class_weight}
comparisons:
  - {title: Sizes, steps: [full, filter, reused], baseline: full}
"""


def variables(folder):
    return {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "XDG_STATE_HOME": str(folder / "state"),
    }


@pytest.fixture(scope="module", params=RELEASES)
def code(request, tmp_path_factory):
    code = tmp_path_factory.mktemp("release")
    archive = code / "code.tar"
    succeed("git", "archive", "-o", archive, RELEASES[request.param], "ids_fs", cwd=ROOT)
    succeed("tar", "-xf", archive, cwd=code)
    return code


@pytest.fixture(scope="module")
def folder(code, tmp_path_factory):
    folder = tmp_path_factory.mktemp("work")
    options = {"runs": RUNS, "sweep": SWEEP, "waiting": TREE | {"selector": "random"}}
    (folder / "options.json").write_text(json.dumps(options))
    (folder / "profile.yaml").write_text(PROFILE)
    (folder / "study.yaml").write_text(STUDY)
    script = Path(__file__).with_name("make_store.py")
    env = variables(folder) | {"PYTHONPATH": str(code)}
    succeed(sys.executable, script, code, cwd=folder, env=env)
    return folder


@pytest.fixture
def made(folder, monkeypatch):
    """What the release says that it made. The test works in its folder, on its store."""
    for name, value in variables(folder).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(folder)
    return json.loads((folder / "made.json").read_text())


@pytest.mark.parametrize("name", RUNS)
def test_a_model_predicts_as_it_did(made, name, tmp_path):
    run_id, expected = made["runs"][name]["run_id"], pd.read_csv(f"{name}.csv")
    invoke_json("predict", run_id, "new.csv", "--output", tmp_path / "today.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "today.csv")[list(expected)], expected)
    served = mlflow.pyfunc.load_model(f"runs:/{run_id}/model").predict(pd.read_csv("new.csv"))
    assert list(served) == list(expected["predicted"])


@pytest.mark.parametrize("name", RUNS)
def test_a_model_is_evaluated_without_its_drift(made, name):
    found = invoke_json("evaluate", made["runs"][name]["run_id"], "new.csv")
    alerts = pd.read_csv(f"{name}.csv")["predicted"] != "normal"
    assert found["metrics"]["alert_share"] == pytest.approx(alerts.mean())
    assert (found["drift"], "Drift cannot be judged" in found["verdict"]) == ([], True)


@pytest.mark.parametrize("name", RUNS)
def test_a_model_is_exported_with_the_answers_that_it_gave(made, name, tmp_path):
    ids_fs.export(made["runs"][name]["run_id"], "onnx", tmp_path)
    classes = classes_from_onnx(session_of(tmp_path), pd.read_csv("new.csv"))
    assert classes == list(pd.read_csv(f"{name}.csv")["predicted"])


def test_runs_are_compared_and_none_is_left_out(made):
    comparison = ids_fs.compare([run["run_id"] for run in made["runs"].values()] + made["study"])
    assert comparison.skipped.empty
    assert len(comparison.tests)
    for run in made["runs"].values():
        assert (comparison.methods["macro_f1"] - run["metrics"]["macro_f1"]).abs().min() < 1e-12


@pytest.mark.parametrize("name", RUNS)
def test_a_runs_config_makes_the_run_again(made, name, tmp_path):
    run = made["runs"][name]
    config = MlflowClient().download_artifacts(run["run_id"], "config.yaml", tmp_path)
    upgrade_steps = {"false_alarm_weight": 0}
    if name == "booster":
        earlier = "learning_rate=0.06,max_delta_step=0,feature_fraction_bynode=1.0"
        upgrade_steps["classifier_params"] = f"n_estimators=10,{earlier}"
    again = ids_fs.run(config=config, jobs=1, log_model=False, **upgrade_steps)
    assert again.features == run["features"]
    assert again.metrics["macro_f1"] == run["metrics"]["macro_f1"]


def test_a_subset_is_reused_and_still_marked_optimistic_on_another_split(made):
    run = made["runs"]["booster"]
    again = ids_fs.run("fixed", from_run=run["run_id"], split_seed=1, **TREE)
    assert again.features == run["features"]
    assert again.result.optimistic


def test_a_sweep_goes_on_from_its_trials(made):
    sweep = ids_fs.sweep(**SWEEP | {"trials": 3})
    assert (sweep.run_id, sweep.result.name) == (made["sweep"]["run_id"], made["sweep"]["name"])
    *old, _ = sweep.result.trials
    assert [[trial.params, trial.value] for trial in old] == made["sweep"]["trials"]
    children = f"tags.mlflow.parentRunId = '{sweep.run_id}'"
    assert len(MlflowClient().search_runs([sweep.experiment_id], children)) == 3


def test_what_was_made_on_data_with_times_is_still_known_for_that_data(made, tmp_path):
    copy = {"data": shutil.copy("timed.csv", tmp_path / "copy.csv")}
    again = ids_fs.run("fixed", from_run=made["timed"]["run"], split_seed=1, **TREE | copy)
    stored = MlflowClient().get_run(made["timed"]["run"]).data.tags["ids_fs.data_hash"]
    assert again.result.data.digest != stored
    assert again.result.optimistic
    sweep = ids_fs.sweep(**SWEEP | {"data": "timed.csv"})
    assert (sweep.run_id, len(sweep.result.trials)) == (made["timed"]["sweep"], 2)


def test_a_killed_sweep_runs_its_unfinished_trial_again(made, code, tmp_path, monkeypatch):
    for name, value in variables(tmp_path).items():
        monkeypatch.setenv(name, value)
    script = Path(__file__).with_name("kill_sweep.py")
    killed = call(sys.executable, script, code, json.dumps(SWEEP), env={"PYTHONPATH": str(code)})
    assert killed.returncode == -signal.SIGKILL, killed.stderr
    storage = f"sqlite:///{tmp_path / 'sweeps.db'}"
    study = optuna.load_study(study_name=made["sweep"]["name"], storage=storage)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE", "RUNNING"]
    assert len(study.trials[1].intermediate_values) == 1

    sweep = ids_fs.sweep(**SWEEP)
    assert [trial.state.name for trial in study.trials] == ["COMPLETE", "COMPLETE"]
    assert [[trial.params, trial.value] for trial in sweep.result.trials] == made["sweep"]["trials"]
    runs = MlflowClient().search_runs([sweep.experiment_id])
    kinds = sorted(run.data.tags["ids_fs.kind"] for run in runs)
    assert kinds == ["run", "sweep", "trial", "trial"]
    assert {run.info.status for run in runs} == {"FINISHED"}


def test_a_study_file_gives_the_same_scores(made):
    def scores(run_ids):
        return [MlflowClient().get_run(run_id).data.metrics["macro_f1"] for run_id in run_ids]

    report = ids_fs.study("study.yaml", jobs=1).report
    assert not report.failures
    assert scores(report.run_ids) == scores(made["study"])


def test_a_result_in_the_outbox_is_uploaded(made):
    [run_id] = invoke_json("upload")["run_ids"]
    run = MlflowClient().get_run(run_id)
    assert (run.info.status, run.data.tags["ids_fs.complete"]) == ("FINISHED", "true")
    assert run.data.tags["ids_fs.selector"] == "random"
    assert len(invoke("predict", run_id, "new.csv").stdout.splitlines()) == 501
    assert invoke_json("upload")["run_ids"] == []
