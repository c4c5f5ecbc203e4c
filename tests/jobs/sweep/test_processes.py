"""Sweeps as real processes, which are killed, share a storage or lose their server."""

import json
import signal
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

import pytest

import ids_fs
from ids_fs.tracking.store import connect
from tests.commands import QUICK, all_runs, finish, invoke_json, started, succeed

pytestmark = pytest.mark.integration

TRIALS = 4
SWEEP = ("sweep", "gwo", "--trials", TRIALS, "--evaluations", 60, "--no-log-model", *QUICK)


def wait_for_trial(process, number):
    """Read the progress lines up to the first of that trial, or of a later one."""
    for line in process.stderr:
        if line.startswith("Trial ") and int(line.split()[1]) >= number:
            return
    pytest.fail("the sweep ended early")


def assert_logged_once(store, printed, sweeps=1):
    runs = all_runs(store)
    kinds = Counter(run.data.tags["ids_fs.kind"] for run in runs)
    assert kinds == {"sweep": sweeps, "trial": TRIALS, "run": 1}
    trials = [run.data.tags for run in runs if run.data.tags["ids_fs.kind"] == "trial"]
    assert sorted(int(tags["ids_fs.trial"]) for tags in trials) == list(range(TRIALS))
    assert {tags["mlflow.parentRunId"] for tags in trials} == {printed["run_id"]}
    assert sum(run.info.status == "FINISHED" for run in runs) == TRIALS + 2
    assert [trial["number"] for trial in printed["trials"]] == list(range(TRIALS))
    assert len({json.dumps(trial["params"]) for trial in printed["trials"]}) == TRIALS


def together(count, *options):
    with ExitStack() as stack:
        command = ("ids-fs", *SWEEP, "--json", *options)
        processes = [stack.enter_context(started(*command)) for _ in range(count)]
        results = [finish(process) for process in processes]
    assert [result.returncode for result in results] == [0] * count, results
    assert all(json.loads(result.stdout) == json.loads(results[0].stdout) for result in results)
    return results


def test_a_sweep_survives_each_signal_and_ends_as_an_unbroken_one(store, new_store, monkeypatch):
    for number, stop in enumerate([signal.SIGINT, signal.SIGTERM, signal.SIGKILL]):
        with started("ids-fs", *SWEEP) as process:
            wait_for_trial(process, number)
            process.send_signal(stop)
            assert finish(process).returncode in (128 + stop, -stop)
        sweep = all_runs(store)[0]
        assert sweep.info.status == ("RUNNING" if stop == signal.SIGKILL else "KILLED")
        assert "ids_fs.complete" not in sweep.data.tags
    resumed = invoke_json(*SWEEP)
    assert_logged_once(store, resumed)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", new_store())
    assert resumed["trials"] == invoke_json(*SWEEP)["trials"]


def test_two_processes_share_a_sweep_on_postgresql_and_show_no_password(store, postgres):
    results = together(2, "--storage", postgres.create_database("shared"))
    assert_logged_once(store, json.loads(results[0].stdout))
    assert not any(postgres.password in result.stdout + result.stderr for result in results)
    stored = store.database.parent.rglob("*")
    assert not any(postgres.password.encode() in f.read_bytes() for f in stored if f.is_file())


@pytest.mark.parametrize("server", ["postgres", "mariadb"])
def test_a_killed_processs_trial_is_finished_by_another(store, server, request, monkeypatch):
    database = request.getfixturevalue(server).create_database("orphaned")
    monkeypatch.setenv("IDS_FS_SWEEP_STORAGE", database)
    with started("ids-fs", *SWEEP) as doomed:
        wait_for_trial(doomed, 0)
        doomed.send_signal(signal.SIGSTOP)
        with started("ids-fs", *SWEEP, "--json") as survivor:
            assert any(line.startswith("Waiting") for line in survivor.stderr)
            doomed.kill()
            result = finish(survivor)
    assert_logged_once(store, json.loads(result.stdout))


def test_two_processes_start_at_once_on_new_sqlite_files(tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{tmp_path}/mlflow.db")
    results = together(2)
    assert_logged_once(connect(), json.loads(results[0].stdout))


def test_a_sweep_outlives_its_server_and_is_uploaded_once(tracking_server, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", tracking_server.url)
    with started("ids-fs", *SWEEP) as process:
        wait_for_trial(process, TRIALS - 1)
        tracking_server.stop()
        result = finish(process)
    assert result.returncode == 1
    assert "ids-fs upload" in result.stderr
    tracking_server.start()
    invoke_json("upload")
    store = connect()
    assert [run.info.status for run in all_runs(store)] == ["FINISHED"] * (TRIALS + 2)
    assert_logged_once(store, invoke_json(*SWEEP))


def test_the_launchers_run_becomes_the_sweep_and_gathers_earlier_trials(store):
    def stop_at_the_second_trial(stage, *_):
        if stage.startswith("Trial 1"):
            raise KeyboardInterrupt

    same = {"trials": TRIALS, "evaluations": 60, "classifier": "decision_tree", "jobs": 1}
    with pytest.raises(KeyboardInterrupt):
        ids_fs.sweep("gwo", experiment="tuned", progress=stop_at_the_second_trial, **same)
    options = "selector=gwo trials=4 evaluations=60 log_model=false classifier=decision_tree jobs=1"
    arguments = [word for option in (*options.split(), "json=true") for word in ("-P", option)]
    launcher = ("mlflow", "run", Path(__file__).parents[3], "--env-manager", "local")
    printed = json.loads(
        succeed(*launcher, "--experiment-name", "tuned", "-e", "sweep", *arguments)
    )
    assert store.client.get_run(printed["run_id"]).data.params["selector"] == "gwo"
    assert_logged_once(store, printed, sweeps=2)
