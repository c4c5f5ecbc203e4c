import json
import shutil

import pandas as pd
import pytest

import ids_fs
from experiments.publish import publish
from ids_fs.data.demo import make_demo
from ids_fs.errors import InputError
from ids_fs.jobs.study import task
from ids_fs.jobs.study.job import study as run_study
from ids_fs.tracking import schema
from ids_fs.tracking.errors import NotUploaded, StoreUnreachable
from tests.commands import all_runs, invoke

CHAIN = """
steps:
  pick: {selector: random, k: 4, seed: [0, 1]}
  best: {selector: fixed, from_run: {best_of: pick}}
  sized: {selector: random, k: {size_of: best}, seed: 0}
"""
ONE = "steps: {a: {}}"


def by_name(report):
    return {run.name: record for run, record in report.stored.items()}


def computed(file, **overrides):
    return run_study(file, **overrides).report.counts["computed"]


@pytest.mark.usefixtures("without_figures")
class TestRuns:
    def test_a_chain_is_computed_once_and_then_reused(self, store, study_file):
        first = run_study(study_file(CHAIN)).report
        runs = by_name(first)
        picks = [runs["pick: seed=0"], runs["pick: seed=1"]]
        best = max(picks, key=lambda record: record.metrics["train_cv/macro_f1"])
        assert runs["best"].options["from_run"] == best.run_id
        assert runs["sized"] is runs["pick: seed=0"]
        assert first.counts["computed"] == 3
        for record in runs.values():
            assert record.tags[schema.STUDY_TAG] == "study"
            assert record.options["log_model"] == "false"
            assert record.metrics["latency_us_per_flow"] > 0

        second = run_study(study_file(CHAIN)).report
        assert (second.run_ids, len(second.reused)) == (first.run_ids, 3)

    def test_a_plain_run_is_reused_only_while_it_is_whole_and_of_this_version(
        self, store, study_file, flows
    ):
        plain = ids_fs.run("all", data=flows, classifier="decision_tree", jobs=1, log_model=False)
        assert run_study(study_file(ONE)).report.run_ids == [plain.run_id]

        store.client.delete_tag(plain.run_id, schema.COMPLETE_TAG)
        (again,) = run_study(study_file(ONE)).report.stored.values()
        assert again.run_id != plain.run_id
        assert again.metrics["macro_f1"] == plain.metrics["macro_f1"]

        store.client.set_tag(again.run_id, schema.VERSION_TAG, "0.0.0")
        assert computed(study_file(ONE)) == 1

    def test_changed_files_or_the_wish_for_a_model_are_computed_anew(
        self, store, study_file, flows, tmp_path
    ):
        data, costs = shutil.copy(flows, tmp_path / "own.csv"), tmp_path / "costs.yaml"
        file = study_file(ONE, data=str(data), costs=str(costs), protocol="train")
        costs.write_text("dns: 5")
        assert [computed(file), computed(file)] == [1, 0]
        costs.write_text("dns: 6")
        assert computed(file) == 1
        data.write_text("".join(data.read_text().splitlines(keepends=True)[:-5]))
        assert computed(file) == 1
        assert computed(file, log_model=True) == 1

    def test_a_dataset_is_read_once(self, store, study_file, monkeypatch):
        reads, load = [], task.load
        monkeypatch.setattr(task, "load", lambda options: reads.append(options) or load(options))
        run_study(study_file("steps: {a: {split_seed: [1, 2]}}", protocol="train"))
        assert len(reads) == 1

    def test_when_the_store_goes_the_result_waits_and_no_more_is_begun(
        self, store, study_file, monkeypatch
    ):
        def gone(*_):
            raise StoreUnreachable("gone")

        file = study_file("steps: {a: {seed: [1, 2, 3, 4]}}", protocol="train")
        with monkeypatch.context() as patch:
            patch.setattr("ids_fs.tracking.sending.delivery.deliver", gone)
            with pytest.raises(NotUploaded, match="ids-fs upload"):
                run_study(file)
        assert invoke("upload").exit_code == 0
        assert run_study(file).report.counts["reused"] == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: {a: {}, b: {data: nowhere.csv}}", "Step 'b': There is no file"),
        ("steps: {a: {}, b: {drop: [protoo]}}", "Did you mean 'proto'"),
        ("steps: {a: {}, b: {selector: fixed, features: [src_byte]}}", "Did you mean 'src_bytes'"),
        (f"steps: {{a: {{}}, b: {{selector: fixed, from_run: {'f' * 32}}}}}", "There is no run"),
        ("steps: {a: {}, b: {classifier_params: {depth: 3}}}", "no setting 'depth'"),
        ("steps: {a: {published: {macro_f2: 1}}}", "Did you mean 'macro_f1'"),
        ("steps: {a: {published: {recall/mitn: 1}}}", "names no class"),
        ("steps: {a: {seed: [1], published: [{seed: 2, mcc: 1}]}}", "No run has seed=2"),
        (f"{ONE}\ncomparisons: [{{title: t, steps: a, figures: a/convergence}}]", "no figure"),
    ],
)
def test_a_mistake_anywhere_is_found_before_any_run(store, study_file, text, message):
    with pytest.raises(InputError, match=message):
        run_study(study_file(text))
    assert not all_runs(store)


def test_a_failed_run_stops_only_its_dependants(store, study_file):
    text = """
    steps:
      dear: {selector: fixed, features: [http_method], max_cost: 0}
      after: {selector: fixed, from_run: dear}
      other: {}
    comparisons:
      - {title: Some, steps: [dear, other], baseline: dear}
      - {title: None at all, steps: [after]}
    """
    result = invoke("study", study_file(text), "--json")
    printed = json.loads(result.stdout)
    assert result.exit_code == 1
    assert len(printed["run_ids"]) == 1
    assert "above --max-cost" in printed["failed"]["dear"]
    assert printed["failed"]["after"] == "It needs dear, which failed."
    study = store.client.get_run(printed["run_id"])
    assert study.info.status == "FAILED"
    assert schema.COMPLETE_TAG not in study.data.tags
    with open(printed["report"], encoding="utf-8") as page:  # noqa: PTH123
        assert "2 runs failed" in page.read()


def test_the_report_and_the_docs_set_published_figures_beside_ours(
    store, study_file, flows, tmp_path
):
    text = """
    name: paper
    steps:
      full: {published: {macro_f1: 0.5, recall/mitm: 0.25}}
      "<b>cut</b>":
        selector: random
        k: [3, 5]
        published: [{k: 5, macro_f1: 0.75, change/macro_f1: -0.125}]
    comparisons:
      - title: "Table 1: <i>sizes</i>"
        steps: [full, "<b>cut</b>"]
        baseline: full
        figures: [full/confusion_matrix]
    """
    report = run_study(study_file(text), output=tmp_path / "out").report
    ours = {name: record.metrics for name, record in by_name(report).items()}
    full, cut = ours["full"]["macro_f1"], ours["<b>cut</b>: k=5"]["macro_f1"]
    table = pd.read_csv(tmp_path / "out" / "table-1-i-sizes-i" / "table.csv")
    assert table.set_index(["method", "metric"])["difference"].dropna().to_dict() == pytest.approx(
        {
            ("full", "macro_f1"): full - 0.5,
            ("full", "recall/mitm"): ours["full"]["recall/mitm"] - 0.25,
            ("<b>cut</b>: k=5", "macro_f1"): cut - 0.75,
            ("<b>cut</b>: k=5", "change/macro_f1"): cut - full + 0.125,
        }
    )
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert f"paper 0.500, {full - 0.5:+.3f}" in page
    assert "test rows went (full)" in page
    assert "<b>cut" not in page
    assert "<i>sizes" not in page

    docs = tmp_path / "results.md"
    blocks = ("paper flows.csv table-1", "paper flows.csv table-1 full/confusion_matrix")
    blocks += ("paper * table-1 table.md",)
    docs.write_text("".join(f"Prose.\n<!-- study: {b} -->\nstale\n<!-- end -->\n" for b in blocks))
    publish(docs)
    once = docs.read_text(encoding="utf-8")
    publish(docs)
    assert docs.read_text(encoding="utf-8") == once
    assert once.count("Prose.") == 3
    assert (tmp_path / "out" / "table-1-i-sizes-i" / "table.md").read_text().rstrip() in once
    assert "stale" not in once
    assert f"{full:.3f} (0.500, {full - 0.5:+.3f})" in once
    (image,) = (tmp_path / "images").iterdir()
    assert f"(images/{image.name})" in once


@pytest.mark.usefixtures("without_figures")
def test_figures_published_for_other_data_get_no_difference(store, study_file, flows):
    file = study_file("steps: {a: {published: {n_features: 9}}}", data="ton_iot", protocol="train")
    result = invoke("study", file, "--data", flows, "--k", "3")
    assert " (9)\n" in result.stdout
    assert "are for ton_iot, and are not reproduced" in result.stdout
    assert "No effect" in result.stderr


@pytest.mark.usefixtures("without_figures")
def test_python_users_give_paths_but_no_table(store, study_file, flows):
    file = study_file(ONE, data="elsewhere.csv", protocol="train")
    outcome = ids_fs.study(file, data=flows)
    assert store.client.get_run(outcome.run.run_id).data.params["cfg.data"] == str(flows)
    with pytest.raises(InputError, match="as a file"):
        ids_fs.study(file, data=pd.read_csv(flows))


def test_a_study_of_several_datasets_is_summarised(store, study_file, flows, tmp_path, monkeypatch):
    other = make_demo(rows=1000, seed=2).drop(columns="label").rename(columns={"type": "kind"})
    other.to_csv(tmp_path / "other.csv", index=False)
    monkeypatch.setenv("FLOWS", str(tmp_path))
    monkeypatch.setattr("ids_fs.jobs.run.artifacts._pictures", lambda result: ())
    monkeypatch.setattr("ids_fs.jobs.run.artifacts.run_page", lambda *_: "")
    text = """
    steps: {full: {}, cut: {selector: random, k: 2}}
    comparisons: [{title: Suite, steps: [full, cut], baseline: cut}]
    """
    file = study_file(text, data=[str(flows), {"data": "$FLOWS/other.csv", "target": "kind"}])
    printed = invoke("study", file, "--output", tmp_path / "out").stdout
    assert "Summary of 2 datasets · holdout: flows.csv, other.csv" in printed
    folder = tmp_path / "out" / "suite"
    table = pd.read_csv(folder / "table.csv").set_index(["metric", "method"])["ours"]
    summary = pd.read_csv(folder / "summary.csv").set_index(["metric", "method"])["mean"]
    for metric in ("macro_f1", "false_alarm_rate"):
        expected = table[metric][["cut: flows.csv", "cut: other.csv"]].mean()
        assert summary[metric]["cut"] == pytest.approx(expected)
    assert [set(pd.read_csv(f)["b"]) for f in folder.glob("section-*/tests.csv")] == [{"cut"}] * 2
    assert (folder / "ranks.png").exists()


@pytest.mark.usefixtures("without_figures")
def test_the_scores_of_detection_and_of_unseen_attacks_are_shown_and_tested(
    store, study_file, tmp_path
):
    flows = make_demo(rows=1500).query("type in ('normal', 'dos', 'xss')")
    flows.replace({"type": {"xss": "Web <x>"}}).to_csv(tmp_path / "few.csv", index=False)
    named = "worst_class_recall_10, detection_rate, roc_auc, pr_auc, zero_day_detection"
    text = f"""
    steps: {{full: {{}}, cut: {{selector: mi, k: 2}}}}
    comparisons:
      - {{title: Usual, steps: [full, cut]}}
      - title: Named
        steps: [full, cut]
        metrics: "{named}, zero_day/Web <x>, change/zero_day/Web <x>, p/detection/Web <x>"
    """
    file = study_file(text, data=str(tmp_path / "few.csv"), protocol="zero_day", split_seed=[1, 2])
    usual, own = run_study(file).report.comparisons
    assert usual.result.tests["metric"].tolist()[2:] == ["false_alarm_rate", "zero_day_detection"]
    assert own.result.tests["test"].tolist() == ["corrected_t"] * 7
    table = own.table.set_index(["method", "metric"])["ours"]
    assert table["cut"].notna().all()
    change = table["cut", "zero_day/Web <x>"] - table["full", "zero_day/Web <x>"]
    assert table["cut", "change/zero_day/Web <x>"] == pytest.approx(change)
