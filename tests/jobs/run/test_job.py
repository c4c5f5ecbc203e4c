import json
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from sklearn.metrics import f1_score, recall_score

import ids_fs
from ids_fs.tracking import schema
from tests.commands import QUICK, all_runs, invoke, invoke_json

TAGS = """schema kind selector remedy classifier protocol dataset data_hash split_hash config_hash
    complete version classes benign"""
METRICS = """macro_f1 worst_class_recall accuracy balanced_accuracy weighted_f1 macro_precision mcc
    false_alarm_rate unseen/share unseen/macro_f1 n_features feature_reduction acquisition_cost
    latency_us_per_flow model_bytes selection_seconds fit_seconds train_cv/macro_f1
    train_cv/worst_class_recall redundancy search/evaluations search/macro_f1
    search/worst_class_recall search/hypervolume"""
ARTIFACTS = """report.html config.yaml subset.json per_class.csv folds.csv predictions.parquet
    efficiency.json confusion_matrix.png per_class_recall.png pareto_front.csv pareto_front.png
    convergence.png archive.parquet"""


@pytest.fixture(scope="module")
def made(new_store, flows_file):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", new_store())
        search = {"population": 6, "generations": 3, "seed": 3, "jobs": 1}
        detector = {"remedy": "class_weight", "classifier": "decision_tree"}
        return ids_fs.run("nsga2", data=flows_file, **search, **detector)


@pytest.fixture(scope="module")
def stored(made):
    return made.store.client.get_run(made.run_id)


@pytest.fixture(scope="module")
def artifacts(made, tmp_path_factory):
    folder = tmp_path_factory.mktemp("artifacts")
    return Path(made.store.client.download_artifacts(made.run_id, "", str(folder)))


def test_the_run_holds_the_whole_schema(made, stored, artifacts):
    method = "nsga2+class_weight · decision_tree · population 6 · generations 3"
    name = f"{method} · {made.result.data.name} · seed 3"
    assert (stored.info.run_name, stored.info.status) == (name, "FINISHED")
    assert {f"ids_fs.{tag}" for tag in TAGS.split()} <= set(stored.data.tags)
    assert schema.MISSING_TAG not in stored.data.tags
    assert set(METRICS.split()) <= set(stored.data.metrics)
    assert set(ARTIFACTS.split()) <= {file.name for file in artifacts.iterdir()}
    assert len(stored.outputs.model_outputs) == 1
    assert set(stored.data.params) == {f"cfg.{name}" for name in made.result.config.resolved()}
    assert made.metrics.items() <= stored.data.metrics.items()


def test_the_metrics_follow_from_the_stored_predictions(stored, artifacts):
    predictions = pd.read_parquet(artifacts / "predictions.parquet")
    true, predicted = predictions["true"].astype(str), predictions["predicted"].astype(str)
    keys = json.loads(stored.data.tags[schema.CLASSES_TAG])
    recalls = recall_score(true, predicted, labels=list(keys), average=None)
    assert [stored.data.metrics[key] for key in keys.values()] == pytest.approx(recalls)
    assert stored.data.metrics["macro_f1"] == pytest.approx(
        f1_score(true, predicted, average="macro")
    )


def test_the_search_is_logged_by_generation(made):
    points = made.store.client.get_metric_history(made.run_id, "search/hypervolume")
    history = made.result.subset.search.history
    assert {p.step: p.value for p in points} == history.set_index("generation")[
        "hypervolume"
    ].to_dict()


def test_the_dataset_is_an_input_and_no_address_is_stored(stored, artifacts, flows_file):
    [logged] = stored.inputs.dataset_inputs
    assert stored.data.tags[schema.DATA_HASH_TAG].startswith(logged.dataset.digest)
    assert json.loads(logged.dataset.profile)["num_rows"] == 1500
    files = (file.read_bytes() for file in artifacts.rglob("*") if file.is_file())
    everything = str(stored.to_dictionary()).encode() + b"".join(files)
    assert not [ip for ip in set(pd.read_csv(flows_file)["src_ip"]) if ip.encode() in everything]


def test_its_config_file_reproduces_the_run(made, stored, artifacts, store):
    again = invoke_json("run", "--config", artifacts / "config.yaml", "--jobs", 1)
    assert again["features"] == made.features
    assert again["metrics"]["macro_f1"] == made.metrics["macro_f1"]
    [rerun] = all_runs(store)
    assert rerun.data.tags[schema.CONFIG_HASH_TAG] == stored.data.tags[schema.CONFIG_HASH_TAG]


def test_the_summary_gives_the_verdict_the_columns_and_a_link(store, flows_file):
    result = invoke(
        "run", "fixed", "--features", "proto", "--data", flows_file, *QUICK, "--folds", 3
    )
    [run] = all_runs(store)
    text = " ".join(result.stdout.split())
    assert f"macro-F1 is {run.data.metrics['macro_f1']:.3f}" in text
    assert re.search(r"Subset proto Model [\d.]+ kB Dropped .* Try next .* `ids-fs run auto`", text)
    assert "src_ip" in text
    assert store.run_url(run.info.experiment_id, run.info.run_id, "report.html") in text
    assert "Warning: No effect with the other options: --folds." in result.stderr


def test_class_names_that_mlflow_refuses_are_still_logged(store, flows_file):
    flows = pd.read_csv(flows_file, dtype=str)
    first, second = flows["type"].value_counts().index[1:3]
    flows["type"] = flows["type"].replace({first: "a<b", second: "a>b"})
    outcome = ids_fs.run("all", data=flows, classifier="decision_tree", log_model=False, jobs=1)
    metrics = all_runs(store)[0].data.metrics
    assert metrics["recall/a_b"] == outcome.result.metrics["recall/a<b"]
    assert metrics["recall/a_b_2"] == outcome.result.metrics["recall/a>b"]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("nsga3", "nsga3"),
        ("all --seed x", "--seed"),
        ("all --data missing.csv", "missing.csv"),
        ("all --config missing.yaml", "missing.yaml"),
        ("all --classifier-params n_estimatorz=3", "n_estimatorz"),
        ("fixed --features nope", "nope"),
        ("fixed --from-run nope", "no run 'nope'"),
    ],
)
def test_bad_input_gives_one_message_and_leaves_no_run(store, flows_file, args, cause):
    result = invoke("run", "--data", flows_file, *args.split())
    [message] = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in message
    assert "Traceback" not in result.stderr
    assert not all_runs(store)


@pytest.mark.parametrize(
    ("in_file", "flags", "remedy"),
    [
        ({}, [], "smote"),
        ({"remedy": "undersample", "selector": "mi", "k": 3}, [], "undersample"),
        ({"remedy": "undersample"}, ["--remedy", "none"], "none"),
    ],
)
def test_remedy_defaults_to_smote_below_file_and_flag(
    monkeypatch, tmp_path, in_file, flags, remedy
):
    configs = []
    monkeypatch.setattr(
        "ids_fs.cli.commands.remedy.run_and_print", lambda config, _: configs.append(config)
    )
    (tmp_path / "options.yaml").write_text(yaml.safe_dump({"seed": 1, **in_file}))
    invoke("remedy", "--config", tmp_path / "options.yaml", *flags)
    assert [(config.selector, config.remedy) for config in configs] == [("all", remedy)]


@pytest.mark.parametrize(
    ("broken", "missing"),
    [
        ("jobs.run.artifacts._pictures", "report.html"),
        ("tracking.packaging.model._write_environments", "model"),
    ],
)
def test_a_crash_after_the_computing_loses_no_result(
    store, flows_file, monkeypatch, broken, missing
):
    monkeypatch.setattr(f"ids_fs.{broken}", lambda *_: 1 / 0)
    result = invoke("run", "all", "--data", flows_file, *QUICK)
    [run] = all_runs(store)
    files = {file.path for file in store.client.list_artifacts(run.info.run_id)}
    files |= {model.name for model in store.client.search_logged_models([run.info.experiment_id])}
    assert f"Warning: The run is stored without its {missing}" in result.stderr
    assert (run.data.tags[schema.MISSING_TAG], run.info.status) == (missing, "FINISHED")
    assert run.data.metrics["macro_f1"] > 0
    assert {schema.PREDICTIONS, schema.SUBSET, schema.REPORT, schema.MODEL} - files == {missing}
    predicted = invoke("predict", run.info.run_id, flows_file)
    assert ("has no model" in predicted.stderr) == (missing == "model")


def test_an_edited_cost_file_makes_another_method(store, flows_file, tmp_path):
    costs = tmp_path / "costs.yaml"
    for column in ("duration", "src_bytes"):
        costs.write_text(f"slow: {{cost: 1, columns: [{column}]}}")
        options = {"costs": costs, "max_cost": 0, "classifier": "decision_tree", "jobs": 1}
        ids_fs.run("all", data=flows_file, log_model=False, **options)
    assert len(ids_fs.compare().methods) == 2
