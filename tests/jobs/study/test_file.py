from math import prod
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from ids_fs import RunConfig
from ids_fs.data.loading import load
from ids_fs.errors import InputError
from ids_fs.evaluation.protocols import evaluate
from ids_fs.jobs.study.checks import check_file
from ids_fs.jobs.study.file import Study, read_study
from ids_fs.jobs.study.metrics import check_metric
from ids_fs.jobs.study.plan import plan
from ids_fs.tracking.results import stored_metrics

EXPERIMENTS = Path(__file__).parents[3] / "experiments"


def planned(steps, defaults="{}", **overrides):
    study = Study(name="s", defaults=yaml.safe_load(defaults), steps=yaml.safe_load(steps))
    return plan(study, overrides)


def names(runs):
    return [run.name for run in runs]


@given(st.lists(st.integers(1, 3), min_size=3, max_size=3))
def test_axes_multiply(sizes):
    axes = dict(zip(("k", "seed", "split_seed"), ([*range(1, n + 1)] for n in sizes), strict=True))
    runs = plan(Study(name="s", steps={"a": {"selector": "mi", **axes}}), {})
    points = {(run.config.k, run.config.seed, run.config.split_seed) for run in runs}
    assert len(runs) == len(points) == prod(sizes)
    assert len({run.method for run in runs}) == sizes[0]


def test_a_step_beats_the_command_line_which_beats_the_defaults():
    a, b = planned("{a: {}, b: {data: own.csv}}", "{data: ton_iot, test-size: 0.2}", data="nsl_kdd")
    assert (a.config.data, b.config.data, a.config.test_size) == ("nsl_kdd", "own.csv", 0.2)


def test_models_are_not_logged_unless_asked_for():
    assert not planned("{a: {}}")[0].config.log_model
    assert planned("{a: {}}", log_model=True)[0].config.log_model


def test_a_default_reaches_only_the_steps_that_can_use_it():
    runs = planned("{a: {selector: all}, b: {selector: mi}}", "{k: [3, 4], pick: best_f1}")
    assert names(runs) == ["a", "b: k=3", "b: k=4"]


def test_a_list_of_names_is_one_value_and_a_list_of_lists_an_axis():
    runs = planned("{a: {drop: [x, y]}, b: {drop: [[], [x], [x, y]]}}")
    assert [run.config.drop for run in runs] == [("x", "y"), (), ("x",), ("x", "y")]


def test_a_reference_is_matched_on_shared_axes():
    runs = planned(
        "{a: {}, b: {selector: random, k: {size_of: a}, seed: [1, 2]}}", "{split_seed: [7, 8]}"
    )
    assert [(run.config.split_seed, *names(run.dependencies)) for run in runs[2:]] == [
        *[(7, "a: split_seed=7")] * 2,
        *[(8, "a: split_seed=8")] * 2,
    ]


def test_a_reused_subset_stays_on_the_split_that_chose_it():
    runs = planned("{a: {split_seed: [7, 8], unit: encoded}, b: {selector: fixed, from_run: a}}")
    assert [(r.config.split_seed, r.config.unit) for r in runs[2:]] == [
        (7, "encoded"),
        (8, "encoded"),
    ]


def test_a_data_option_of_the_step_picks_among_the_earlier_runs():
    *_, run = planned("{a: {seed: [1, 2]}, b: {selector: fixed, from_run: a, seed: 2}}")
    assert names(run.dependencies) == ["a: seed=2"]


def test_best_of_gathers_seeds_but_no_other_axis():
    runs = planned(
        "{a: {selector: [gwo, bat], seed: [1, 2]}, b: {selector: fixed, from_run: {best_of: a}}}"
    )
    assert {run.name: names(run.dependencies) for run in runs[4:]} == {
        "b: gwo": ["a: gwo, seed=1", "a: gwo, seed=2"],
        "b: bat": ["a: bat, seed=1", "a: bat, seed=2"],
    }


SUITE = "{data: [ton_iot, {data: $FLOWS/a.csv, target: kind, drop: [x, y]}], split_seed: [1, 2]}"


def test_an_entry_of_an_axis_can_set_several_options_and_a_path_can_hold_a_variable(monkeypatch):
    monkeypatch.setenv("FLOWS", "/flows")
    runs = planned("{a: {}}", SUITE)
    assert [(run.method, run.config.data, run.config.target, run.config.drop) for run in runs] == [
        *[("a: ton_iot", "ton_iot", None, ())] * 2,
        *[("a: a.csv", "/flows/a.csv", "kind", ("x", "y"))] * 2,
    ]
    assert {run.method_on_any_data for run in runs} == {"a"}
    assert planned("{a: {target: own}}", SUITE)[-1].config.target == "own"
    assert planned("{a: {}}", SUITE, target="given")[-1].config.target == "given"


def test_a_variable_that_is_not_set_is_named_unless_the_data_is_overridden(monkeypatch):
    monkeypatch.delenv("FLOWS", raising=False)
    with pytest.raises(InputError, match="the variable FLOWS is not set"):
        planned("{a: {}}", SUITE)
    assert {run.config.target for run in planned("{a: {}}", SUITE, data="demo")} == {None}


@pytest.mark.parametrize("where", ["step", "defaults"])
def test_a_reused_subset_keeps_the_options_of_its_dataset(where):
    data = "data: [a.csv, {data: a.csv, target: t}, b/a.csv]"
    own, defaults = (data, "") if where == "step" else ("", data)
    runs = planned(f"{{a: {{{own}}}, b: {{selector: fixed, from_run: a}}}}", f"{{{defaults}}}")
    rows = [(run.config.data, run.config.target) for run in runs]
    assert rows == [("a.csv", None), ("a.csv", "t"), ("b/a.csv", None)] * 2
    assert [run.dependencies for run in runs[3:]] == [(run,) for run in runs[:3]]


def test_a_step_that_picks_one_dataset_of_an_earlier_step_gets_its_options():
    *_, run = planned(
        "{a: {data: [demo, {data: x/a.csv, target: t}]},"
        " b: {selector: fixed, from_run: a, data: x/a.csv}}"
    )
    assert (run.config.target, *names(run.dependencies)) == ("t", "a: a.csv")


def test_steps_can_be_an_axis():
    runs = planned("{a: {}, b: {selector: mi}, c: {selector: fixed, from_run: [a, b]}}")
    assert [(run.name, *names(run.dependencies)) for run in runs[2:]] == [
        ("c: a", "a"),
        ("c: b", "b"),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("steps: {a: {selektor: mi}}", "Step 'a'.*Did you mean 'selector'"),
        ("steps: {a: {selector: mi, k: [3, 0]}}", "--k cannot be 0"),
        ("steps: {a: {seed: []}}", "empty list"),
        ("steps: {a: {data: [demo, {target: t}]}}", "needs the key data"),
        ("steps: {a: {data: [{data: demo, targte: t}]}}", "Did you mean 'target'"),
        ("steps: {a: {data: [{data: demo, seed: 1}], seed: [1, 2]}}", "Keep one"),
        ("steps: {a: {jobs: 2}}", "whole study"),
        ("steps: {a: {keep: ['', dst_port]}}", "one value or several"),
        ("steps: {a: {drop: ['x,y', z]}}", "one value or several"),
        ("steps: {b: {selector: fixed, from_run: a}, a: {}}", "must come earlier"),
        ("steps: {wide: {}, b: {selector: fixed, from_run: wid}}", "Did you mean 'wide'"),
        ("steps: {a: {}, b: {selector: mi, k: {size: a}}}", "size_of: STEP"),
        ("steps: {a: {}, b: {selector: all, k: {size_of: a}}}", "--k needs the selector"),
        ("steps: {a: {unit: encoded}, b: {selector: mi, k: {size_of: a}}}", "one unit"),
        ("steps: {a: {seed: [1]}, b: {selector: fixed, from_run: a, seed: [2]}}", "seed=2"),
        ("steps: {a: {published: {macro_f1: high}}}", "macro_f1.*number"),
        ("steps:\n  a: {}\n  a: {k: 3}", "'a' twice .line 3"),
        ("steps: {a: {}}\ncomparisons:\n- title: t\n  steps: a\n  title: u", "'title' twice"),
        ("steps: {a: {data: [{data: demo, data: ton_iot}]}}", "'data' twice"),
        ("steps: {a: {published: {10: {macro_f1: 0.9}}}}", "published.*number"),
        ("steps: [a, b]", "steps"),
        ("steps: {a: all}", "name: value"),
        ("steps: {a: {}}\ncomparison: []", "Did you mean 'comparisons'"),
        ("steps: {a: {}}\ncomparisons: [{title: t, steps: [a, b]}]", "'b', which is not a step"),
        ("steps: {a: {}, b: {}}\ncomparisons: [{title: t, steps: a, baseline: b}]", "add it"),
        ("steps: {a: {", "Cannot read"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        plan(read_study(tmp_path / "study.yaml"), {})


def test_a_comparison_can_name_every_metric_that_a_run_stores(flows):
    config = RunConfig(data=flows, classifier="decision_tree", population=4, generations=1, jobs=1)
    stored = stored_metrics(evaluate(config, load(config)))
    assert {"search/evaluations", "model_bytes", "recall/mitm"} <= stored.keys()
    for metric in stored:
        check_metric(metric)


def test_a_huge_study_is_refused_without_being_expanded(monkeypatch):
    monkeypatch.setattr("ids_fs.jobs.study.plan.MAX_RUNS", 20)
    seeds = list(range(2000))
    with pytest.raises(InputError, match="more than 20 runs"):
        planned(f"{{a: {{seed: {seeds}, split_seed: {seeds}}}}}")


@pytest.mark.parametrize("file", sorted(EXPERIMENTS.glob("*.yaml")), ids=lambda file: file.name)
def test_the_shipped_studies_are_sound_and_show_every_step(file):
    study = read_study(file)
    check_file(study, plan(study, {}))
    assert {step for one in study.comparisons for step in one.steps} == set(study.steps)
