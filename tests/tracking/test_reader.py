import re
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pytest

import ids_fs
from experiments.benchmarks.synthetic_runs import log, synthetic_run
from ids_fs.errors import InputError
from ids_fs.tracking import reader
from ids_fs.tracking.reader import get_runs, search_runs
from ids_fs.tracking.store import connect

EVERY_RUN = "attributes.start_time >= 0"
"""With a filter, MLflow searches a SQLite store too."""


@pytest.fixture(scope="module")
def filled(new_store, tmp_path_factory):
    store, folder = connect(new_store()), tmp_path_factory.mktemp("runs")
    runs = [synthetic_run(folder, seed=seed, rows=100) for seed in range(5)]
    return store, [log(store, run, "ours" if n else "it's theirs") for n, run in enumerate(runs)]


def ids(runs):
    return [run.run_id for run in runs]


def test_only_tracking_uses_the_mlflow_client():
    """Import-linter keeps MLflow out of the other packages, but cannot see `store.client`."""
    package = Path(ids_fs.__file__).parent
    users = {
        file.relative_to(package).parts[0]
        for file in package.rglob("*.py")
        if re.search(r"(store|connect\(\))\.(client|request|explained)\b", file.read_text())
    }
    assert users == {"tracking"}


def test_every_page_of_every_experiment_is_read(filled, monkeypatch):
    store, runs = filled
    monkeypatch.setattr(reader, "PAGE_SIZE", 2)
    for found in (search_runs(store), search_runs(store, where=EVERY_RUN)):
        assert ids(found) == ids(runs)
        assert (found[0].options, found[0].metrics) == (runs[0].options, runs[0].metrics)


def test_the_tables_of_sqlite_give_what_mlflows_search_does(store):
    client, experiment = store.client, store.experiment_id("ours")
    made = [client.create_run(experiment, start).info.run_id for start in (7, 5, 5, 5, 3)]
    client.create_run(store.experiment_id("theirs"))
    client.delete_run(made[1])
    client.set_terminated(made[2], "FAILED")
    client.set_tag(made[0], "note", "it's 攻撃")
    client.log_param(made[0], "cfg.seed", "01")
    client.log_param(made[0], "seed", "2")
    for key, value, step in [("a", 1, 5), ("a", 2, 0), ("b", "nan", 0), ("c", "inf", 0)]:
        client.log_metric(made[0], key, float(value), step=step)

    direct, searched = (search_runs(store, "ours", where) for where in (None, EVERY_RUN))
    assert len(direct) == 4
    np.testing.assert_equal(list(map(asdict, direct)), list(map(asdict, searched)))


def test_an_experiment_and_a_filter_narrow_the_search(filled):
    store, runs = filled
    assert ids(search_runs(store, "it's theirs")) == ids(runs[:1])
    assert ids(search_runs(store, where="params.cfg.seed = '3'")) == ids(runs[3:4])


def test_named_runs_come_once_and_in_order(filled):
    store, runs = filled
    assert ids(get_runs(store, ids(runs[::-1] + runs))) == ids(runs[::-1])


@pytest.mark.parametrize("run_id", ["f" * 32, "abc", "x') OR ('"])
def test_an_unknown_run_is_refused(filled, run_id):
    with pytest.raises(InputError, match="There is no run"):
        get_runs(filled[0], [run_id])


def test_a_mistyped_experiment_or_filter_is_refused_with_the_cure(filled):
    with pytest.raises(InputError, match="Did you mean 'ours'"):
        search_runs(filled[0], "our")
    with pytest.raises(InputError, match="Write it like"):
        search_runs(filled[0], where="selector is nsga2")
