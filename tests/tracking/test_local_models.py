"""The way to a model that reads SQLite itself finds what MLflow finds, or leaves it to MLflow."""

import shutil
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import mlflow
import pytest

from ids_fs.errors import InputError
from ids_fs.jobs.deploy.model import open_detector
from ids_fs.tracking import local_models, schema
from ids_fs.tracking.local_models import find_local_detector
from tests.commands import model_folder


@pytest.fixture
def run(make_run, monkeypatch):
    """A run that the short way finds, as if this process had not imported MLflow."""
    made = make_run()
    monkeypatch.setattr(local_models, "sys", SimpleNamespace(modules={}))
    assert find_local_detector(made.run_id[:8])[1] == model_folder(made) / schema.DETECTOR
    return made


def assert_refused(model, reason):
    with pytest.raises(InputError, match=reason):
        open_detector(model, None)


def test_what_is_deleted_incomplete_or_ambiguous_is_refused(run):
    client, start = run.store.client, run.run_id[:8]
    client.delete_run(run.run_id)
    assert_refused(start, "or it was deleted")
    for whole in (run.run_id, f"runs:/{run.run_id}/model"):
        assert_refused(whole, "was deleted.*mlflow runs restore")
    client.restore_run(run.run_id)

    client.delete_experiment(run.experiment_id)
    assert_refused(start, "or it was deleted")
    client.restore_experiment(run.experiment_id)

    client.delete_tag(run.run_id, schema.COMPLETE_TAG)
    assert_refused(start, "not complete")
    client.set_tag(run.run_id, schema.COMPLETE_TAG, schema.COMPLETE)

    other = client.create_run(run.experiment_id).info.run_id
    with closing(sqlite3.connect(run.store.database)) as connection, connection:
        connection.execute(
            "UPDATE runs SET run_uuid = ? WHERE run_uuid = ?", [start + other[8:], other]
        )
    assert_refused(start, "2 runs have an id")

    assert find_local_detector(run.run_id)
    client.delete_logged_model(client.get_run(run.run_id).data.tags[schema.MODEL_ID_TAG])
    assert_refused(run.run_id, "has no model")


def test_a_registered_model_outlives_its_run(run):
    mlflow.register_model(f"runs:/{run.run_id}/model", "gateway")
    run.store.client.delete_run(run.run_id)
    detector = open_detector("models:/gateway/1", None)
    assert detector.required_columns_ == run.result.detector.required_columns_


def test_a_copied_store_gives_its_own_model(run, tmp_path_factory, monkeypatch):
    copy = shutil.copytree(run.store.database.parent, tmp_path_factory.mktemp("new") / "a b")
    (model_folder(run) / schema.DETECTOR / "detector.json").write_text("damaged")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{copy / run.store.database.name}")
    assert (
        open_detector(run.run_id, None).required_columns_ == run.result.detector.required_columns_
    )
    assert find_local_detector(run.run_id)[1].is_relative_to(copy)
