"""Audit a dataset, and record the findings as a run."""

from time import monotonic
from typing import Any

from ids_fs.config import DataOptions
from ids_fs.data.loading import load
from ids_fs.jobs.arguments import configure
from ids_fs.jobs.audit.findings import verdict
from ids_fs.jobs.audit.measures import Audit, examine
from ids_fs.jobs.audit.report import write_audit_artifacts
from ids_fs.progress import Progress, silent
from ids_fs.rendering.description import describe
from ids_fs.tracking import schema
from ids_fs.tracking.names import name_on_data
from ids_fs.tracking.store import connect
from ids_fs.tracking.writer import OpenRun, open_run


def audit(
    config: DataOptions | None = None, /, *, progress: Progress = silent, **given: Any
) -> tuple[Audit, OpenRun]:
    """Check whether results on a dataset can be trusted.

    This is ``ids-fs audit``. It looks for columns that give a class away, repeated records,
    conflicting labels and classes too small to judge, and stores a report as an MLflow run.

    Parameters
    ----------
    config : DataOptions, optional
        The data and its split. The default is the synthetic demo data.

    progress : callable, optional
        Called as ``progress(stage, done, total)`` while the audit works.

    **given
        Any field of :class:`DataOptions`, such as `data`, `target` or `split`. These take
        precedence over `config`.

    Returns
    -------
    found : Audit
        `metrics` holds counts and shares for the whole dataset. `classes` is a table with a row
        for each class, and `shortcuts` one with a row for each column and class that it gives
        away. `features` names the columns that a run could select, and `dropped` says why each
        other column is left out.

    run : OpenRun
        The finished run, whose `run_id` and `url` lead to the report.

    Raises
    ------
    InputError
        If an option is invalid, or the data cannot be read or split.

    See Also
    --------
    load_dataset : Read a dataset as a run would.
    run : Select features, then train and score a detector.

    Examples
    --------
    The default split keeps all copies of a record on one side:

    >>> import ids_fs
    >>> found, run = ids_fs.audit(data=ids_fs.make_demo(rows=2000))
    >>> found.metrics["rows"], found.metrics["test_share_with_copy"]
    (2000, 0.0)
    >>> list(found.shortcuts.columns)
    ['column', 'class', 'score', 'kind', 'identifier']
    """
    options = configure(DataOptions, config, given)
    store = connect()
    progress("Reading the data", 0, 1)
    started = monotonic()
    dataset = load(options)
    reading = monotonic() - started
    name = name_on_data("audit", options, dataset.summary)
    stored = {n: v for n, v in options.model_dump(mode="json").items() if options.is_stored(n)}
    params = schema.config_params(stored)
    with open_run(store, "audit", name, options.experiment, params=params, seconds=reading) as run:
        found = examine(options, dataset, progress)
        write_audit_artifacts(found, run.folder, run.optional_artifact(schema.REPORT))
        metrics = {f"audit/{key}": value for key, value in found.metrics.items()}
        run.log(metrics=metrics, data=dataset.summary)
        describe(run, [verdict(found)], synthetic=dataset.summary.synthetic)
    return found, run
