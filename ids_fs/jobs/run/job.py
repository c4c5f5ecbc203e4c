"""The main job: evaluate one configuration and record it as a run."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from ids_fs.config import RunConfig
from ids_fs.data.dataset import DataSummary
from ids_fs.data.loading import load
from ids_fs.detector.checks import check_methods
from ids_fs.detector.prediction import Estimator
from ids_fs.evaluation.efficiency import with_latency, with_size
from ids_fs.evaluation.protocols import evaluate
from ids_fs.evaluation.result import RunResult
from ids_fs.jobs.arguments import configure
from ids_fs.jobs.run.artifacts import begin_drawing, write_run_artifacts
from ids_fs.jobs.run.reuse import mark_optimistic, with_source_subset
from ids_fs.jobs.run.verdict import verdict
from ids_fs.progress import Progress, silent
from ids_fs.rendering.description import describe
from ids_fs.rendering.drawing import DrawingProcess
from ids_fs.tracking import results, schema
from ids_fs.tracking.names import run_name
from ids_fs.tracking.store import Store, connect
from ids_fs.tracking.writer import OpenRun, open_run


@dataclass(frozen=True)
class RunOutcome:
    """A finished run: where it is stored, and what it found."""

    run_id: str
    experiment_id: str
    url: str
    features: list[str]
    metrics: dict[str, float]
    """By their keys in the store."""
    dropped: dict[str, str]
    result: RunResult = field(repr=False)
    store: Store = field(repr=False)


def run(
    config: RunConfig | str | Estimator = None, /, *, progress: Progress = silent, **options: Any
) -> RunOutcome:
    """Select features, fit a detector, score it and store the run.

    Parameters
    ----------
    config : RunConfig, str or selector, optional
        The options, or just the selector: a built-in name, `module:Name`, `file.py:Name` or an
        instance. `remedy` and `classifier` take the same forms.
    progress : callable, optional
        Called with a stage's name, its finished steps and its total steps.
    **options
        Options of `RunConfig`, which override `config`. `config="file.yaml"` reads a file of them.

    Returns
    -------
    RunOutcome
        With the `run_id`, a `url` into MLflow's UI, the chosen `features`, the `metrics`, and the
        columns that were `dropped`, each with its reason.

    See Also
    --------
    Detector : The same fit as a scikit-learn classifier, without MLflow.
    compare : Say whether stored runs differ.

    Examples
    --------
    >>> import ids_fs
    >>> from sklearn.feature_selection import SelectKBest
    >>> flows = ids_fs.make_demo(rows=1000)  # synthetic
    >>> outcome = ids_fs.run("mi", k=5, data=flows, classifier="decision_tree")
    >>> len(outcome.features)
    5
    >>> own = ids_fs.run(SelectKBest(k=8), data=flows, classifier="decision_tree")
    >>> own.metrics["macro_f1"] > 0.2
    True
    """
    return run_configured(configure(RunConfig, config, options), progress)


def run_configured(
    settings: RunConfig, progress: Progress, process: DrawingProcess | None = None
) -> RunOutcome:
    """As `run`. A `process` draws the figures while the detector is being stored."""
    check_methods(settings)
    store = connect()
    settings = with_source_subset(store, settings)
    progress("Reading the data", 0, 1)
    started = monotonic()
    dataset = load(settings)
    reading = monotonic() - started
    with _open(store, settings, dataset.summary, {}, reading, computed=False) as opened:
        result = with_latency(evaluate(settings, dataset, progress, timed=False), dataset)
        progress("Storing the run", 0, 1)
        if process:  # Only now, since it would disturb the timing.
            begin_drawing(result, process)
        result = _write(opened, with_size(result), process=process)
    return _outcome(opened, result)


def record(
    store: Store,
    result: RunResult,
    tags: Mapping[str, str] | None = None,
    *,
    seconds: float = 0,
    places: Mapping[str, str] | None = None,
) -> RunOutcome:
    """Store a result that took `seconds` to compute elsewhere, as a new top-level run.

    Its description also links to `places`.
    Its config must have passed through `with_source_subset` before it was evaluated.
    """
    with _open(store, result.config, result.data, tags or {}, seconds, computed=True) as opened:
        result = _write(opened, result, places)
    return _outcome(opened, result)


def _open(
    store: Store,
    config: RunConfig,
    data: DataSummary,
    tags: Mapping[str, str],
    seconds: float,
    *,
    computed: bool,
) -> AbstractContextManager[OpenRun]:
    return open_run(
        store,
        "run",
        run_name(config, data),
        config.experiment,
        params=schema.config_params(config.resolved()),
        tags={**results.config_tags(config), **tags},
        computed=computed,
        seconds=seconds,
    )


def _write(
    opened: OpenRun,
    result: RunResult,
    places: Mapping[str, str] | None = None,
    process: DrawingProcess | None = None,
) -> RunResult:
    result = mark_optimistic(result)
    write_run_artifacts(result, opened.folder, opened.optional_artifact(schema.REPORT), process)
    results.log_result(opened, result)
    optimistic = [f"Optimistic. {result.optimistic}"] if result.optimistic else []
    describe(opened, [verdict(result), *optimistic], places, synthetic=result.data.synthetic)
    return result


def _outcome(opened: OpenRun, result: RunResult) -> RunOutcome:
    return RunOutcome(
        run_id=opened.run_id,
        experiment_id=opened.experiment_id,
        url=opened.url,
        features=list(result.subset.features),
        metrics=results.stored_metrics(result),
        dropped=dict(result.dropped),
        result=result,
        store=opened.store,
    )
