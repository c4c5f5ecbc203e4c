"""Finds out before any computing whether a run's artifacts can be stored."""

from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory

from mlflow.protos.service_pb2 import ListArtifacts
from mlflow.utils.proto_json_utils import message_to_json

from ids_fs.tracking.connection.sqlite import local_folder
from ids_fs.tracking.errors import StoreError
from ids_fs.tracking.store import Store

CHECK_FILE = ".ids-fs-check"


def check_writable(store: Store, run_id: str) -> None:
    """Write a small file where the artifacts will go, and raise `StoreError` if that fails."""
    run = store.client.get_run(run_id).info
    if folder := local_folder(run.artifact_uri):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=folder, prefix=CHECK_FILE, buffering=0) as file:
                file.write(b"ids-fs")
                check_server_has_files(store, run_id, run.artifact_uri)
        except OSError as error:
            if store.is_server:
                raise _on_own_disk(store, run.artifact_uri) from None
            raise StoreError(
                f"The store's artifacts go to {folder}, which cannot be written "
                f"({error.strerror}). Correct that, or set MLFLOW_TRACKING_URI to another store."
            ) from None
    elif not run.artifact_uri.startswith("dbfs:"):  # There, only a run's own folder is writable.
        _write_check_file(store, store.client.get_experiment(run.experiment_id).artifact_location)


def check_server_has_files(store: Store, run_id: str, location: str) -> None:
    """A server may name a plain path. That is sound only if both machines share the disk."""
    if store.is_server and local_folder(location):
        # MLflow's client would list this machine's folder instead of asking the server.
        request = message_to_json(ListArtifacts(run_id=run_id))
        if not store.server._call_endpoint(ListArtifacts, request).files:
            raise _on_own_disk(store, location)


def _write_check_file(store: Store, location: str) -> None:
    """It stays, outside every run: most users of a server may write files but not delete them."""
    subject = f"writing artifacts to {location}"
    with TemporaryDirectory() as folder, store.explained(subject, artifacts=True):
        Path(folder, CHECK_FILE).write_text(
            "ids-fs checks that it can write here.\n", encoding="utf-8"
        )
        store.repository(location).log_artifact(str(Path(folder, CHECK_FILE)))


def _on_own_disk(store: Store, location: str) -> StoreError:
    return StoreError(
        f"The server at {store.address} keeps this experiment's artifacts in {location}, so they "
        "would land on this machine's disk, where the server cannot see them. Start the server "
        "with --artifacts-destination instead of --default-artifact-root, and name a new "
        "--experiment."
    )
