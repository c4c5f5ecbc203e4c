"""Finds runs: their tags, options and metrics come a thousand at a time, never one by one."""

import gc
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

from mlflow.entities import Run
from mlflow.exceptions import MlflowException

from ids_fs.config.base import did_you_mean
from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.store import Store

PAGE_SIZE = 1000
_IDS_A_QUERY = 200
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
    """What the store's list of runs says of one."""

    run_id: str
    experiment_id: str
    status: str
    started: int
    artifact_uri: str
    tags: Mapping[str, str]
    options: Mapping[str, str]
    """Each option's stored text, without the `cfg.` before its name."""
    metrics: Mapping[str, float]

    @property
    def kind(self) -> str | None:
        return self.tags.get(schema.KIND_TAG)

    @property
    def flaw(self) -> str | None:
        """Why this is not a whole result of `ids-fs run`, if it is not."""
        if self.kind is None:
            return "not made by ids-fs"
        if self.kind != "run":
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


def get_runs(
    store: Store, run_ids: Sequence[str], experiment: str | None = None, where: str | None = None
) -> list[RunRecord]:
    """The runs with these ids, each once and in their order. One that is not found is an error."""
    experiment_ids, wanted = _experiment_ids(store, experiment), list(dict.fromkeys(run_ids))
    # Only well-formed ids go into a query, in which quotes cannot be escaped.
    quoted = [f"'{run_id}'" for run_id in wanted if re.fullmatch(r"[0-9a-f]{32}", run_id)]
    found: dict[str, RunRecord] = {}
    for start in range(0, len(quoted), _IDS_A_QUERY):
        query = f"attributes.run_id IN ({', '.join(quoted[start : start + _IDS_A_QUERY])})"
        runs = _search(store, experiment_ids, f"{where} AND {query}" if where else query)
        found |= {run.run_id: run for run in runs}
    if missing := [run_id for run_id in wanted if run_id not in found]:
        scope = " that --experiment and --filter allow" if experiment or where else ""
        raise InputError(
            f"There is no run {missing[0]!r}{scope} in {store.address}, or it was deleted. "
            "Give a run's whole id, and check MLFLOW_TRACKING_URI."
        )
    return [found[run_id] for run_id in wanted]


def _experiment_ids(store: Store, name: str | None) -> list[str]:
    with store.explained("the list of experiments"):
        ids = {found.name: found.experiment_id for found in _pages(store.client.search_experiments)}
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
    # Oldest first, so that a run started meanwhile does not shift the pages.
    order = ["attributes.start_time ASC"]
    search = partial(store.client.search_runs, experiment_ids, where or "", order_by=order)
    with store.explained("the search for runs"):
        try:
            return list({run.info.run_id: _record(run) for run in _pages(search)}.values())
        except MlflowException as error:
            if error.error_code != "INVALID_PARAMETER_VALUE":
                raise
            raise InputError(
                f"MLflow cannot read the filter: {error.message.rstrip('.')}. Write it like "
                "--filter \"tags.ids_fs.selector = 'nsga2' AND metrics.macro_f1 > 0.9\"."
            ) from None


def _pages(search: Callable[..., Any]) -> Iterator[Any]:
    token = None
    while True:
        with _collector_paused():
            page = search(max_results=PAGE_SIZE, page_token=token)
        yield from page
        if not (token := page.token):
            return


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A page is 100,000 new objects, and scanning them for garbage doubles the time to read it."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _record(run: Run) -> RunRecord:
    options = {
        name.removeprefix(schema.PARAM_PREFIX): value
        for name, value in run.data.params.items()
        if name.startswith(schema.PARAM_PREFIX)
    }
    info = run.info
    return RunRecord(
        run_id=info.run_id,
        experiment_id=info.experiment_id,
        status=info.status,
        started=info.start_time or 0,
        artifact_uri=info.artifact_uri or "",
        tags=run.data.tags,
        options=options,
        metrics=run.data.metrics,
    )
