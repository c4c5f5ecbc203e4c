"""Tune a search on training rows, then run the winner once on the holdout."""

import logging
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from platformdirs import user_state_path

from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.data.loading import load
from ids_fs.detector.checks import check_methods
from ids_fs.evaluation.protocols import evaluate
from ids_fs.jobs.arguments import configure
from ids_fs.jobs.run.job import record
from ids_fs.jobs.sweep.identity import identity, released_identity
from ids_fs.jobs.sweep.objective import Objective
from ids_fs.jobs.sweep.options import STORAGE_VARIABLE, SweepConfig
from ids_fs.jobs.sweep.report import WinnerRun, verdict, write_sweep_artifacts
from ids_fs.jobs.sweep.result import SweepResult
from ids_fs.jobs.sweep.runs import SweepRuns, open_sweep_run
from ids_fs.jobs.sweep.shared_study import SharedStudy
from ids_fs.jobs.sweep.space import Space, space_of
from ids_fs.jobs.sweep.storage import open_storage
from ids_fs.progress import Progress, silent
from ids_fs.rendering.description import describe
from ids_fs.tracking import schema
from ids_fs.tracking.errors import NotUploaded, StoreUnreachable
from ids_fs.tracking.reader import launcher_run
from ids_fs.tracking.redaction import redact
from ids_fs.tracking.store import Store, connect

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class SweepOutcome:
    """A finished sweep: where it is stored, and what it found."""

    run_id: str
    experiment_id: str
    url: str
    storage: str
    winner: WinnerRun
    result: SweepResult = field(repr=False)
    store: Store = field(repr=False)


def sweep(
    config: SweepConfig | str | None = None, /, *, progress: Progress = silent, **options: Any
) -> SweepOutcome:
    """Tune a search's options on training rows, then run the winner once on the holdout.

    This is ``ids-fs sweep``. Optuna keeps the trials in a database, so the same call goes on with
    a sweep that was stopped, or shares one that other processes are running. The sweep, each trial
    and the winner are stored as MLflow runs.

    Parameters
    ----------
    config : {"nsga2", "gwo", "bat"} or SweepConfig, default="nsga2"
        The search to tune, or a whole configuration.

    progress : callable, optional
        Called as ``progress(stage, done, total)`` while the sweep works.

    **options
        Any option of :func:`run`, which then stays fixed in all trials, and these:

        trials : int, default=20
            The number of trials in all, counting pruned ones and those of earlier calls.
        evaluations : int, optional
            The subsets that a trial may try: 1,040 for "nsga2", and 300 for "gwo" and "bat".
        space : str or path, optional
            A YAML file of the options to tune, in place of the default search space.
        size_weight : float, default=0.001
            The macro-F1 that one more feature must earn, where `k` is tuned.
        storage : str, optional
            The URL of the trials' database. The default is the variable ``IDS_FS_SWEEP_STORAGE``,
            or else a SQLite file.
        study_name : str, optional
            The sweep's name in that database. The default comes from the data, split and options.

    Returns
    -------
    outcome : SweepOutcome
        `result.trials` lists the trials and `result.best` is the best one, each with its `number`,
        `params` and `value`. `winner` has the `run_id`, `url` and held-out `metrics` of the run
        with the best trial's options. `run_id` and `url` lead to the sweep's own run.

    Raises
    ------
    InputError
        If an option, the space or the storage cannot be used, or if the sweep named `study_name`
        has other data or options.

    See Also
    --------
    run : Make one run with the options that you give.
    compare : Test whether the winner differs from a run with the papers' settings.

    Examples
    --------
    Two short trials on the synthetic demo data. Trial 0 always has the papers' settings.

    >>> import ids_fs
    >>> outcome = ids_fs.sweep(
    ...     "gwo", trials=2, evaluations=20, classifier="decision_tree", log_model=False
    ... )
    >>> outcome.result.trials[0].params
    {'k': 10, 'penalty_scale': 1.0, 'population': 10, 'generations': 2}
    >>> outcome.winner.metrics["n_features"] == outcome.result.best.params["k"]
    True
    """
    config = configure(SweepConfig, config, options)
    space = space_of(config)
    check_methods(space.base)
    store = connect()
    launched = launcher_run(store) is not None
    with open_storage(_storage_url(config, store, launched)) as storage:
        progress("Reading the data", 0, 1)
        dataset = load(space.base)
        train, test = splits.outer_holdout(dataset, space.base)
        split_hash = splits.split_hash([(train, test)])
        objective = Objective(space, dataset, train, config.size_weight)
        ours = identity(space, objective, dataset, split_hash)
        released = released_identity(ours, dataset)
        study = SharedStudy(storage, config.study_name, space, ours, released)
        # The last lock must outlast the sweep's run, whose upload ends it.
        with ExitStack() as last_lock, ExitStack() as opened:
            with study.lock():
                opening = open_sweep_run(store, study, space, dataset.summary, launched)
                runs = opened.enter_context(opening)
            trials = study.optimize(
                _trial_count(config, space), objective, runs.log_trial, progress
            )
            result = SweepResult(
                name=study.name,
                base=space.base,
                data=dataset.summary,
                split_hash=split_hash,
                objective=objective.description,
                evaluations=space.evaluations,
                trials=trials,
                importances=study.importances(len(trials)),
            )
            last_lock.enter_context(study.lock())
            winner = _conclude(runs, result, dataset, progress)
    if winner is None:
        raise NotUploaded("The winner's run is kept on disk. Send it with: ids-fs upload")
    run = runs.parent
    return SweepOutcome(
        run.run_id, run.experiment_id, run.url, storage.address, winner, result, store
    )


def _storage_url(config: SweepConfig, store: Store, launched: bool) -> str:
    if launched and config.storage and redact(config.storage) != config.storage:
        logger.warning(
            "`mlflow run` prints and stores whatever follows -P, before ids-fs starts. If the "
            "storage URL holds a password, change it, and pass the URL in %s.",
            STORAGE_VARIABLE,
        )
    # Never the working directory: under `mlflow run` that may be a temporary clone.
    folder = store.database.parent if store.database else user_state_path("ids-fs")
    return config.storage or os.environ.get(STORAGE_VARIABLE) or f"sqlite:///{folder}/sweeps.db"


def _trial_count(config: SweepConfig, space: Space) -> int:
    if space.size < config.trials:
        logger.warning("The space has room for only %d different trials.", space.size)
    return int(min(config.trials, space.size))


def _conclude(
    runs: SweepRuns, result: SweepResult, dataset: Dataset, progress: Progress
) -> WinnerRun | None:
    """Run the winner and write the sweep's own run. Without a server, both wait on disk."""
    winner, logged = None, 0
    with suppress(StoreUnreachable):
        runs.catch_up(result)
        logged = runs.logged_trials()
        if stored := runs.stored_winner(result.best):
            url = runs.parent.store.run_url(
                stored.experiment_id, stored.run_id, schema.first_page(stored.tags)
            )
            optimistic = stored.tags.get(schema.OPTIMISTIC_TAG)
            winner = _winner(stored.run_id, url, stored.metrics, optimistic)
    if winner is None:
        with suppress(NotUploaded):
            winner = _run_winner(runs, result, dataset, progress)
    progress("Storing the sweep", 0, 1)
    write_sweep_artifacts(result, winner, runs.parent.folder)
    _log_summary(runs, result, logged)
    places = runs.links_from_sweep(winner.run_id if winner else None)
    describe(runs.parent, [verdict(result)], places, synthetic=result.data.synthetic)
    if winner:
        runs.parent.log(tags={schema.WINNER_TAG: winner.run_id})
    return winner


def _run_winner(
    runs: SweepRuns, result: SweepResult, dataset: Dataset, progress: Progress
) -> WinnerRun:
    started = monotonic()
    evaluated = evaluate(result.winner.replace(experiment=runs.experiment), dataset, progress)
    outcome = record(
        runs.parent.store,
        evaluated,
        runs.tags_of(result.best),
        seconds=monotonic() - started,
        places=runs.link_to_sweep,
    )
    return _winner(outcome.run_id, outcome.url, outcome.metrics, outcome.result.optimistic)


def _winner(
    run_id: str, url: str, metrics: Mapping[str, float], optimistic: str | None
) -> WinnerRun:
    """Without the search's series, which only a run read back from the store lists."""
    scores = {key: value for key, value in metrics.items() if not key.startswith("search/")}
    return WinnerRun(run_id, url, scores, optimistic)


def _log_summary(runs: SweepRuns, result: SweepResult, logged: int) -> None:
    runs.parent.log(
        metrics={
            "sweep/trials": len(result.trials),
            "sweep/pruned": sum(trial.pruned for trial in result.trials),
            "sweep/best_trial": result.best.number,
            "sweep/gain": result.gain,
            **{f"importance/{name}": share for name, share in result.importances.items()},
        },
        series={
            "sweep/value": {trial.number: trial.value for trial in result.trials[logged:]},
            "sweep/best_value": dict(list(enumerate(result.best_so_far))[logged:]),
        },
        tags={
            schema.SPLIT_HASH_TAG: result.split_hash,
            schema.BEST_PARAMS_TAG: dict(result.best.params),
        },
    )
