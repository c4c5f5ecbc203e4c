import os
import signal
from pathlib import Path

import pytest
from mlflow import MlflowClient
from mlflow.exceptions import MlflowException

from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.errors import NotUploaded
from ids_fs.tracking.sending import outbox
from ids_fs.tracking.sending.upload import upload
from ids_fs.tracking.writer import open_run
from tests.commands import all_runs, invoke


def write(store, **how):
    with open_run(store, "run", "a name", None, params={"cfg.k": 3}, **how) as run:
        (run.folder / "note.txt").write_text("kept")
        run.log(metrics={"score": 0.5, "undefined": float("nan")}, series={"curve": [1, 2, 3]})
    return run


def assert_whole(store, run):
    assert (run.info.status, run.data.tags[schema.COMPLETE_TAG]) == ("FINISHED", "true")
    assert run.data.metrics == {"score": 0.5, "curve": 3}
    history = store.client.get_metric_history(run.info.run_id, "curve")
    assert [(point.step, point.value) for point in history] == [(0, 1), (1, 2), (2, 3)]
    assert [file.path for file in store.client.list_artifacts(run.info.run_id)] == ["note.txt"]
    assert not list(outbox.folder().iterdir())


def break_once(patch, method, *, after=False, error=None):
    """Lose a request to the store, or only its answer."""
    real = getattr(MlflowClient, method)

    def broken(*args, **kwargs):
        patch.setattr(MlflowClient, method, real)
        if after:
            real(*args, **kwargs)
        raise error or MlflowException("lost at http://me:s3cret@host")

    patch.setattr(MlflowClient, method, broken)


def test_a_clean_exit_stores_everything_and_leaves_nothing_on_disk(store):
    write(store)
    [run] = all_runs(store)
    assert_whole(store, run)
    assert (run.info.run_name, run.data.params) == ("a name", {"cfg.k": "3"})


@pytest.mark.parametrize(
    ("stop", "status"),
    [
        (lambda: 1 / 0, "FAILED"),
        (lambda: signal.raise_signal(signal.SIGINT), "KILLED"),
    ],
)
def test_a_stopped_run_is_never_complete(store, stop, status):
    with pytest.raises((ZeroDivisionError, KeyboardInterrupt)), open_run(store, "run", "x", None):
        stop()
    [run] = all_runs(store)
    assert run.info.status == status
    assert schema.COMPLETE_TAG not in run.data.tags
    assert not list(outbox.folder().iterdir())


def test_bad_input_leaves_no_run(store):
    with pytest.raises(InputError), open_run(store, "run", "x", None):
        raise InputError("bad")
    assert not all_runs(store)


def test_an_outbox_that_cannot_be_made_is_reported_before_any_work(store, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "file"))
    with pytest.raises(InputError, match="XDG_STATE_HOME"):
        write(store)
    monkeypatch.setattr("ids_fs.tracking.sending.outbox.WINDOWS", True)
    with pytest.raises(InputError, match=r"right to write there\.$"):
        write(store)
    assert not all_runs(store)


def test_the_launchers_run_is_adopted_once_and_its_git_login_removed(store, monkeypatch):
    remote = {"mlflow.source.git.repoURL": "https://me:s3cret@host/repo.git"}
    launched = store.client.create_run("0", tags=remote).info.run_id
    store.client.log_param(launched, "k", "'3'")
    monkeypatch.setenv("MLFLOW_RUN_ID", launched)
    assert write(store).run_id == launched
    assert os.environ["MLFLOW_RUN_ID"] == launched
    assert write(store).run_id != launched
    run = store.client.get_run(launched)
    assert_whole(store, run)
    assert run.info.run_name == "a name"
    assert run.data.tags["mlflow.source.git.repoURL"] == "https://host/repo.git"


def test_a_name_given_to_the_launcher_stays(store, monkeypatch):
    monkeypatch.setenv("MLFLOW_RUN_ID", store.client.create_run("0", run_name="Mine").info.run_id)
    assert store.client.get_run(write(store).run_id).info.run_name == "Mine"


def test_no_password_is_stored(store):
    url = "postgresql://me:s3cret@host/db"
    with open_run(store, "sweep", url, None, params={"a": [url]}, tags={"b": url}) as run:
        run.log(params={"c": {"url": url}}, tags={"d": url})
    stored = str(store.client.get_run(run.run_id).to_dictionary())
    assert "postgresql://host/db" in stored
    assert "s3cret" not in stored


@pytest.mark.parametrize("after", [False, True])
@pytest.mark.parametrize(
    "step", ["create_run", "log_batch", "log_artifacts", "set_tag", "set_terminated"]
)
def test_an_upload_that_breaks_at_any_step_arrives_exactly_once(store, monkeypatch, step, after):
    break_once(monkeypatch, step, after=after)
    with pytest.raises(NotUploaded, match="ids-fs upload") as caught:
        write(store, computed=True)
    assert "s3cret" not in str(caught.value)
    if step in ("log_batch", "log_artifacts"):
        assert schema.COMPLETE_TAG not in all_runs(store)[0].data.tags
    assert len(upload().sent) == 1
    assert not upload().sent
    [run] = all_runs(store)
    assert_whole(store, run)


def test_ctrl_c_during_the_upload_keeps_the_result(store, monkeypatch):
    break_once(monkeypatch, "log_artifacts", error=KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        write(store)
    assert all_runs(store)[0].info.status == "KILLED"
    upload()
    assert_whole(store, *all_runs(store))


def test_a_damaged_result_does_not_hold_up_the_others(store, monkeypatch):
    break_once(monkeypatch, "log_artifacts")
    with pytest.raises(NotUploaded):
        write(store)
    damaged = outbox.folder() / "0"
    damaged.mkdir()
    (damaged / "manifest.json").write_text('{"format": 2}')
    uploads = upload()
    assert (len(uploads.sent), list(uploads.left)) == (1, [str(damaged)])
    assert damaged.exists()


@pytest.mark.parametrize("damage", [{"dataset": {"odd": "field"}}, {"run_id": "", "tags": {}}])
def test_a_result_that_crashes_its_upload_does_not_hold_up_the_others(store, monkeypatch, damage):
    for _ in range(2):
        break_once(monkeypatch, "log_artifacts")
        with pytest.raises(NotUploaded):
            write(store)
    first = outbox.Entry(min(filter(Path.is_dir, outbox.folder().iterdir())))
    first.commit(first.read().model_copy(update=damage))
    uploads = upload()
    assert (len(uploads.sent), list(uploads.left)) == (1, [str(first.path)])


@pytest.mark.parametrize("fate", ["deleted", "deleted, and not ours to restore", "purged"])
def test_a_result_whose_run_was_deleted_is_still_uploaded(store, monkeypatch, fate):
    break_once(monkeypatch, "log_artifacts")
    with pytest.raises(NotUploaded):
        write(store)
    run_id = all_runs(store)[0].info.run_id
    store.client.delete_run(run_id)
    if fate == "purged":
        store.client._tracking_client.store._hard_delete_run(run_id)  # As `mlflow gc` does.
    elif fate != "deleted":
        break_once(monkeypatch, "restore_run")
    [sent] = upload().sent
    assert (sent == run_id) == (fate == "deleted")
    assert_whole(store, *all_runs(store))


def test_upload_leaves_a_running_process_alone(store):
    with open_run(store, "run", "x", None) as run:
        assert invoke("upload").stdout == "No result is waiting.\n"
        assert run.folder.exists()


def test_a_result_moves_to_another_store_only_when_asked(store, new_store, monkeypatch):
    break_once(monkeypatch, "log_artifacts")
    with pytest.raises(NotUploaded):
        write(store)
    other = type(store)(new_store())
    monkeypatch.setenv("MLFLOW_TRACKING_URI", other.address)
    refused = invoke("upload")
    assert (refused.exit_code, "--move" in refused.stderr, all_runs(other)) == (1, True, [])
    assert invoke("upload", "--move").exit_code == 0
    assert_whole(other, *all_runs(other))


def test_upload_finds_the_store_from_another_shell(store, monkeypatch, tmp_path):
    break_once(monkeypatch, "log_artifacts")
    with pytest.raises(NotUploaded):
        write(store)
    monkeypatch.delenv("MLFLOW_TRACKING_URI")
    monkeypatch.chdir(tmp_path)
    assert invoke("upload").exit_code == 0
    assert_whole(store, *all_runs(store))
    assert not list(tmp_path.iterdir())
