"""One finished run, fetched so that its subset or its detector can be used again."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass

from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from ids_fs.detector import storage
from ids_fs.detector.pipeline import Detector
from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.store import Store


@dataclass(frozen=True)
class StoredRun:
    store: Store
    run_id: str
    tags: Mapping[str, str]
    params: Mapping[str, str]

    def option(self, name: str) -> str | None:
        """An option's stored text; None if it had no value."""
        value = self.params.get(schema.PARAM_PREFIX + name)
        return None if value == schema.as_text(None) else value

    def subset(self) -> tuple[str, tuple[str, ...]]:
        """The unit and the chosen features."""
        with self.store.downloaded(self.run_id, schema.SUBSET) as file:
            try:
                subset = json.loads(file.read_bytes())
                return subset["unit"], tuple(subset["features"])
            except (ValueError, KeyError, TypeError):
                raise InputError(
                    f"{schema.SUBSET} of run {self.run_id} is damaged. Make the run again."
                ) from None

    def detector(self) -> Detector:
        """Load the model's data. The code stored beside it is never even downloaded."""
        unwanted = self.option("log_model") == "false" or self.option("protocol") == "train"
        if unwanted or schema.MODEL in schema.missing_parts(self.tags):
            raise InputError(
                f"Run {self.run_id} has no model. Run its {schema.CONFIG} again with "
                "--log-model and a protocol other than train."
            )
        with self.store.downloaded(self.run_id, schema.DETECTOR) as folder:
            return storage.load(folder)


def find_run(store: Store, run_id: str) -> Run | None:
    """A run of any kind, or None if the store has none with this id."""
    if not re.fullmatch(r"[0-9a-f]{32}", run_id):
        return None
    with store.explained(f"the run {run_id}"):
        try:
            return store.client.get_run(run_id)
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None


def finished_run(store: Store, run_id: str) -> StoredRun:
    """A complete run that made a detector; anything else is refused with the reason."""
    run = find_run(store, run_id)
    if run is None:
        raise InputError(
            f"There is no run {run_id!r} in {store.address}. "
            "Give a run's whole id, and check MLFLOW_TRACKING_URI."
        )
    tags = run.data.tags
    if tags.get(schema.KIND_TAG) != "run":
        kind = tags.get(schema.KIND_TAG, "not made by ids-fs")
        raise InputError(f"Run {run_id} ({kind}) has no subset or model. Use one of `ids-fs run`.")
    if tags.get(schema.COMPLETE_TAG) != schema.COMPLETE:
        raise InputError(
            f"Run {run_id} is not complete ({run.info.status}). "
            "Wait for it, send it with `ids-fs upload`, or make it again."
        )
    return StoredRun(store, run_id, tags, run.data.params)
