"""Finds runs: their tags, options and metrics come a thousand at a time, never one by one."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from ids_fs.config.base import did_you_mean
from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.connection.sqlite_runs import read_runs
from ids_fs.tracking.store import Store

PAGE_SIZE = 1000
_IDS_A_QUERY = 200
_RUN_ID = re.compile(r"[0-9a-f]{32}")
_START_OF_RUN_ID = re.compile(r"[0-9a-f]{1,31}")
_NEEDED_TAGS = (
    schema.SELECTOR_TAG,
    schema.REMEDY_TAG,
    schema.PROTOCOL_TAG,
    schema.DATASET_TAG,
    schema.DATA_HASH_TAG,
    schema.SPLIT_HASH_TAG,
)


@dataclass(frozen=True, eq=False)
class RunRecord:
    """A stored run of any kind, without its artifacts."""

    run_id: str
    experiment_id: str
    status: str
    started: int
    artifact_uri: str
    tags: Mapping[str, str]
    options: Mapping[str, str]
    """Each option's stored text, without the `cfg.` before its name."""
    metrics: Mapping[str, float]
    deleted: bool = False

    @property
    def kind(self) -> str | None:
        return self.tags.get(schema.KIND_TAG)

    @property
    def selector(self) -> str:
        return self.tags[schema.SELECTOR_TAG]

    @property
    def protocol(self) -> str:
        return self.tags[schema.PROTOCOL_TAG]

    @property
    def class_names(self) -> dict[str, str]:
        """Each class's name by its recall's key; empty if they were too many for a tag."""
        try:
            return {key: name for name, key in json.loads(self.tags[schema.CLASSES_TAG]).items()}
        except (KeyError, ValueError):
            return {}

    def option(self, name: str) -> str | None:
        """An option's stored text; None if it had no value."""
        value = self.options.get(name)
        return None if value == schema.as_text(None) else value

    @property
    def has_model(self) -> bool:
        wanted = self.option("log_model") != "false" and self.option("protocol") != "train"
        return wanted and schema.MODEL not in schema.missing_parts(self.tags)

    @property
    def why_unusable(self) -> str | None:
        """Why this is not a whole result of `ids-fs run` or `evaluate`, if it is not."""
        if self.kind is None:
            return "not made by ids-fs"
        if self.kind == schema.EVALUATION and schema.TARGET_TAG not in self.tags:
            return "an evaluation without labels, which holds no scores"
        if self.kind not in ("run", schema.EVALUATION):
            return f"of the kind {self.kind}, which holds no detector's scores"
        if self.tags.get(schema.SCHEMA_TAG) != schema.VERSION:
            return "stored in a schema that this version of ids-fs cannot read"
        if self.status != "FINISHED":
            return f"unfinished ({self.status})"
        if self.tags.get(schema.COMPLETE_TAG) != schema.COMPLETE:
            return "incomplete: not all of its results were stored"
        missing = [tag for tag in _NEEDED_TAGS if tag not in self.tags]
        missing += [schema.PARAM_PREFIX + "seed"] * ("seed" not in self.options)
        return f"damaged: {missing[0]} is missing" if missing else None


def search_runs(
    store: Store, experiment: str | None = None, where: str | None = None
) -> list[RunRecord]:
    """Every run of an experiment, or of all that the user can see, that meets MLflow's filter."""
    return _search(store, _experiment_ids(store, experiment), where)


def tagged_runs(
    store: Store, tags: Mapping[str, str], experiment_id: str | None = None
) -> list[RunRecord]:
    """The runs with all these tags, oldest first. The values go into a query, unescaped."""
    where = " AND ".join(f"tags.`{name}` = '{value}'" for name, value in tags.items())
    return _search(store, [experiment_id] if experiment_id else _experiment_ids(store, None), where)


def get_runs(
    store: Store, run_ids: Sequence[str], experiment: str | None = None, where: str | None = None
) -> list[RunRecord]:
    """The runs with these ids, each once and in their order. One that is not found is an error."""
    experiment_ids, wanted = _experiment_ids(store, experiment), list(dict.fromkeys(run_ids))
    # Only well-formed ids go into a query, in which quotes cannot be escaped.
    quoted = [f"'{run_id}'" for run_id in wanted if _RUN_ID.fullmatch(run_id)]
    found: dict[str, RunRecord] = {}
    for start in range(0, len(quoted), _IDS_A_QUERY):
        query = f"attributes.run_id IN ({', '.join(quoted[start : start + _IDS_A_QUERY])})"
        runs = _search(store, experiment_ids, f"{where} AND {query}" if where else query)
        found |= {run.run_id: run for run in runs}
    if missing := [run_id for run_id in wanted if run_id not in found]:
        scope = " that --experiment and --filter allow" if experiment or where else ""
        raise _no_such_run(store, missing[0], scope)
    return [found[run_id] for run_id in wanted]


def find_run(store: Store, run_id: str) -> RunRecord | None:
    """A run of any kind, deleted or not; None if the store has none with this id."""

    def fetch() -> RunRecord | None:
        try:
            return _record(store.client.get_run(run_id))
        except MlflowException as error:
            if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                raise
            return None

    return store.request(f"the run {run_id}", fetch) if _RUN_ID.fullmatch(run_id) else None


def get_run(store: Store, run_id: str) -> RunRecord:
    """As `find_run`, but a run that is not found is an error."""
    if run := find_run(store, run_id):
        return run
    raise _no_such_run(store, run_id)


def whole_run_id(store: Store, start: str) -> str:
    """The id of the only run whose id starts so. Any other text is returned as it is."""
    if not _START_OF_RUN_ID.fullmatch(start):
        return start
    runs = search_runs(store, where=f"attributes.run_id LIKE '{start}%'")
    if len(runs) > 1:
        raise InputError(
            f"{len(runs)} runs have an id that starts with {start}, such as {runs[0].run_id} and "
            f"{runs[1].run_id}. Give more of it."
        )
    return runs[0].run_id if runs else start


def finished_run(store: Store, run_id: str) -> RunRecord:
    """A complete run that made a detector; anything else is refused with the reason."""
    run = get_run(store, run_id)
    if run.kind != "run":
        kind = run.kind or "not made by ids-fs"
        raise InputError(f"Run {run_id} ({kind}) has no subset or model. Use one of `ids-fs run`.")
    if run.tags.get(schema.COMPLETE_TAG) != schema.COMPLETE:
        raise InputError(
            f"Run {run_id} is not complete ({run.status}). "
            "Wait for it, send it with `ids-fs upload`, or make it again."
        )
    return run


def launcher_run(store: Store) -> str | None:
    """The id of the run that `mlflow run` made for this program, until a job has adopted it."""
    run_id = os.environ.get("MLFLOW_RUN_ID")
    return run_id if run_id and get_run(store, run_id).kind is None else None


def _no_such_run(store: Store, run_id: str, scope: str = "") -> InputError:
    return InputError(
        f"There is no run {run_id!r}{scope} in {store.address}, or it was deleted. "
        "Give a run's whole id, and check MLFLOW_TRACKING_URI."
    )


def _experiment_ids(store: Store, name: str | None) -> list[str]:
    experiments = _pages(store, "the list of experiments", store.client.search_experiments)
    ids = {found.name: found.experiment_id for found in experiments}
    if name is None:
        return list(ids.values())
    if name not in ids:
        raise InputError(
            f"There is no experiment {name!r} in {store.address} that you can see."
            f"{did_you_mean(name, list(ids))} Leave out --experiment to read them all."
        )
    return [ids[name]]


def _search(store: Store, experiment_ids: list[str], where: str | None) -> list[RunRecord]:
    if not experiment_ids:
        return []
    if store.database and not where:
        found = store.request("the search for runs", read_runs, store.database, experiment_ids)
        return [RunRecord(options=_options(fields.pop("params")), **fields) for fields in found]
    # Oldest first, so that a run started meanwhile does not shift the pages.
    order = ["attributes.start_time ASC"]

    def search(**page: Any) -> Any:
        try:
            return store.client.search_runs(experiment_ids, where or "", order_by=order, **page)
        except MlflowException as error:
            if error.error_code != "INVALID_PARAMETER_VALUE":
                raise
            raise InputError(
                f"MLflow cannot read the filter: {error.message.rstrip('.')}. Write it like "
                "--filter \"tags.ids_fs.selector = 'nsga2' AND metrics.macro_f1 > 0.9\"."
            ) from None

    runs = map(_record, _pages(store, "the search for runs", search))
    return list({run.run_id: run for run in runs}.values())


def _pages(store: Store, subject: str, search: Callable[..., Any]) -> Iterator[Any]:
    token = None
    while True:
        page = store.request(subject, partial(search, max_results=PAGE_SIZE, page_token=token))
        yield from page
        if not (token := page.token):
            return


def _record(run: Run) -> RunRecord:
    info = run.info
    return RunRecord(
        run_id=info.run_id,
        experiment_id=info.experiment_id,
        status=info.status,
        started=info.start_time or 0,
        artifact_uri=info.artifact_uri or "",
        tags=run.data.tags,
        options=_options(run.data.params),
        metrics=run.data.metrics,
        deleted=info.lifecycle_stage != "active",
    )


def _options(params: Mapping[str, str]) -> dict[str, str]:
    return {
        name.removeprefix(schema.PARAM_PREFIX): value
        for name, value in params.items()
        if name.startswith(schema.PARAM_PREFIX)
    }
