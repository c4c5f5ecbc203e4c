"""Finds and loads the detector that a command's MODEL argument names."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.exceptions import MlflowException
from mlflow.store.artifact.utils.models import get_model_name_and_version

from ids_fs.detector import storage
from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.artifact_store import read_file, stored_folder
from ids_fs.tracking.errors import StoreError
from ids_fs.tracking.reader import RunRecord, finished_run, whole_run_id
from ids_fs.tracking.store import Store

_FORMS = (
    "Give a run's id or its start, runs:/ID/model, models:/MODEL_ID, models:/NAME/VERSION or "
    "models:/NAME@ALIAS."
)


def load_detector(store: Store, model: str, trust: str | None = None) -> tuple[RunRecord, Detector]:
    """The run and the detector of a run id, the unique start of one, or an MLflow model address.

    Only the model's data is read. The code stored beside it is never even downloaded.
    """
    run_id, location = _resolve(store, model)
    run = finished_run(store, whole_run_id(store, run_id))
    if run.deleted and not model.startswith("models:/"):  # A registered model outlives its run.
        raise InputError(
            f"Run {run.run_id} was deleted. To use its model, bring it back with "
            f"`mlflow runs restore --run-id {run.run_id}`."
        )
    location = location or model_location(store, run)
    if location is None:
        raise InputError(
            f"Run {run.run_id} has no model. Run its {schema.CONFIG} again with "
            "--log-model and a protocol other than train."
        )
    if local := stored_folder(store, location):
        return run, storage.load(local / schema.DETECTOR, trust)
    with TemporaryDirectory() as folder:
        for name in storage.FILES:
            content = read_file(store, location, f"{schema.DETECTOR}/{name}")
            if content is None:
                raise StoreError(
                    f"The model {model} lacks {name} in {location}: its files are gone, or ids-fs "
                    "did not write it. Make the run again."
                )
            with store.explained("a temporary copy of the model"):
                Path(folder, name).write_bytes(content)
        return run, storage.load(folder, trust)


def model_location(store: Store, run: RunRecord) -> str | None:
    """Where a run's model has its files; None if the run has no model, or it was deleted."""
    if not run.has_model:
        return None
    if model_id := run.tags.get(schema.MODEL_ID_TAG):
        found = _look_up(store, f"models:/{model_id}")
        return found[1] if found else None
    return f"{run.artifact_uri}/{schema.MODEL}"


def _resolve(store: Store, model: str) -> tuple[str, str | None]:
    """The run's id or its start, and the location of the model's files if the address has one."""
    if model.startswith("runs:/"):
        run_id, _, path = model.removeprefix("runs:/").strip("/").partition("/")
        if path != schema.MODEL:
            raise InputError(f"{model} is not a run's model. {_FORMS}")
        return run_id, None
    if not model.startswith("models:/"):
        return model, None
    found = _look_up(store, model)
    if found is None:
        raise InputError(f"There is no model {model} in {store.address}. {_FORMS}")
    source_run, location = found
    if location.startswith(("runs:/", "models:/m-")):  # A version may only point to its source.
        return _resolve(store, location)
    if not source_run:
        raise InputError(f"{model} belongs to no run. Register a run's runs:/ID/model instead.")
    return source_run, location


def _look_up(store: Store, address: str) -> tuple[str | None, str] | None:
    """The run id and the location that the store has for a `models:/` address."""
    client = store.client

    def fetch() -> tuple[str | None, str] | None:
        try:
            name, *version = get_model_name_and_version(client, address)
            if not version:
                logged = client.get_logged_model(name)
                return logged.source_run_id, logged.artifact_location
            run_id = client.get_model_version(name, *version).run_id
            return run_id, client.get_model_version_download_uri(name, *version)
        except MlflowException as error:
            # MLflow calls an unknown alias an invalid value.
            if error.error_code not in ("RESOURCE_DOES_NOT_EXIST", "INVALID_PARAMETER_VALUE"):
                raise
            return None

    return store.request(f"the model {address}", fetch)
