"""Sends a run's model to the store as an MLflow 3 logged model. Each step can be repeated."""

from pathlib import Path

import yaml
from mlflow.entities import LoggedModel, LoggedModelOutput
from mlflow.exceptions import MlflowException

from ids_fs.tracking import schema
from ids_fs.tracking.sending.outbox import Manifest
from ids_fs.tracking.store import Store

_COPIED_TAGS = (
    schema.VERSION_TAG,
    schema.SELECTOR_TAG,
    schema.REMEDY_TAG,
    schema.CLASSIFIER_TAG,
    schema.DATASET_TAG,
    schema.OPTIMISTIC_TAG,
    schema.USER_TAG,
)


def send_model(store: Store, manifest: Manifest, folder: Path) -> str | None:
    """Store the model once, and give its id.

    MLflow finds a logged model as `runs:/<id>/model` too, so the run gets no copy. A server of
    MLflow 2 has no logged models: there the model is a folder of the run, and has no id.
    """
    client, run_id = store.client, manifest.run_id
    try:
        earlier = client.search_logged_models(
            [manifest.experiment_id], f"source_run_id = '{run_id}' AND name = '{schema.MODEL}'"
        )
    except MlflowException as error:
        if error.error_code != "ENDPOINT_NOT_FOUND":
            raise
        with store.explained("the upload", artifacts=True):
            client.log_artifacts(run_id, str(folder), schema.MODEL)
        return None

    model = earlier[0] if earlier else _create(store, manifest)
    _note_ids(folder, run_id, model.model_id)
    with store.explained("the upload", artifacts=True):
        store.repository(model.artifact_location).log_artifacts(str(folder))
    if not earlier or model.model_id not in _outputs(store, run_id):
        client.log_outputs(run_id, [LoggedModelOutput(model.model_id, step=0)])
    client.finalize_logged_model(model.model_id, "READY")
    return str(model.model_id)


def _create(store: Store, manifest: Manifest) -> LoggedModel:
    return store.client.create_logged_model(
        manifest.experiment_id,
        name=schema.MODEL,
        source_run_id=manifest.run_id,
        tags={key: manifest.tags[key] for key in _COPIED_TAGS if key in manifest.tags},
        params=manifest.params,
    )


def _note_ids(folder: Path, run_id: str, model_id: str) -> None:
    """Let a loaded model say where it comes from."""
    file, draft = folder / "MLmodel", folder.with_name("MLmodel.new")
    description = yaml.safe_load(file.read_bytes()) | {"run_id": run_id, "model_id": model_id}
    draft.write_text(yaml.safe_dump(description), encoding="utf-8")
    draft.replace(file)


def _outputs(store: Store, run_id: str) -> list[str]:
    outputs = store.client.get_run(run_id).outputs
    return [output.model_id for output in outputs.model_outputs] if outputs else []
