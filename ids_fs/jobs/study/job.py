"""A study from its file to its report."""

import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from time import monotonic
from typing import Any

from ids_fs.config.base import flag, path_as_text, read_yaml, underscored
from ids_fs.config.methods import as_plain_data
from ids_fs.errors import InputError
from ids_fs.jobs.study.checks import check_data, check_file
from ids_fs.jobs.study.cluster import DaskCluster
from ids_fs.jobs.study.comparisons import make_comparisons
from ids_fs.jobs.study.file import Study, read_study
from ids_fs.jobs.study.machine import describe_machine
from ids_fs.jobs.study.plan import PlannedRun, plan
from ids_fs.jobs.study.report.page import write_study
from ids_fs.jobs.study.report.text import description_lines
from ids_fs.jobs.study.result import Invocation, StudyReport
from ids_fs.jobs.study.schedule import FinishedRun, Schedule
from ids_fs.jobs.study.task import FailedRun
from ids_fs.jobs.study.workers import LocalProcesses, ThisProcess
from ids_fs.progress import Progress, silent
from ids_fs.rendering.description import describe
from ids_fs.rendering.files import copy_files
from ids_fs.tracking import schema
from ids_fs.tracking.artifacts import artifact_address
from ids_fs.tracking.reader import get_run, get_runs
from ids_fs.tracking.store import connect
from ids_fs.tracking.writer import OpenRun, open_run

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class StudyOutcome:
    run: OpenRun
    """The study's own run, which holds the report."""
    report: StudyReport
    address: str
    """The report's file, or its link where the store is remote."""


class _SomeRunsFailed(Exception):
    """Ends the study's own run as FAILED."""


def study(
    file: str | Path,
    *,
    scheduler: str | None = None,
    output: str | Path | None = None,
    progress: Progress = silent,
    **options: Any,
) -> StudyOutcome:
    """Check a study file, compute the runs that the store lacks, and store one report.

    A study is a YAML file of steps, which are options of `run`, and of comparisons between them.
    Each result is stored as it arrives, so calling this again after an interruption goes on from
    the finished runs. A script that calls it needs no ``if __name__ == "__main__"`` guard.

    Parameters
    ----------
    file : str or path
        The study file, in the format that docs/studies.md describes.
    scheduler : str, optional
        The address of a Dask scheduler. By default the runs are computed on this machine.
    output : str or path, optional
        A folder that also gets the report, its figures and its tables.
    progress : callable, optional
        Called with a stage's name, its finished steps and its total steps.
    **options
        Options of `RunConfig`. They override the file's defaults, but not a step's own values.
        `jobs` is the number of cores for the whole study. `data` is a name or a path, not a table.

    Returns
    -------
    StudyOutcome
        `report.run_ids` lists the study's runs, and `report.failures` gives the reason for each
        run that failed, by its name. `address` is the report's file or link, and `run` is the
        study's own run in the store.

    Raises
    ------
    InputError
        If the file, an option or the data has a mistake, which is found before anything is
        computed, or if the cluster cannot be used. A run that fails later raises nothing.

    See Also
    --------
    run : Compute and store one run.
    compare : Compare runs that are already stored.
    sweep : Search for the best values of options.

    Examples
    --------
    >>> from pathlib import Path
    >>> import ids_fs
    >>> _ = Path("sizes.yaml").write_text("steps: {filter: {selector: mi, k: [4, 8]}}")
    >>> outcome = ids_fs.study("sizes.yaml", data="demo", classifier="decision_tree", jobs=1)
    >>> len(outcome.report.run_ids), outcome.report.failures
    (2, {})
    """
    started, overrides = monotonic(), _overrides(options)
    output = Path(output).expanduser() if output else None
    written = read_study(file)
    runs = plan(written, overrides)
    check_file(written, runs)
    _warn_of_unused_options(written, runs, overrides)
    if output:
        _make_folder(output)
    store, shown = connect(), as_plain_data(overrides)
    data = check_data(store, written, runs, progress)
    datasets = ", ".join(dict.fromkeys(found.summary.name for found in data.values()))
    config = runs[0].config
    with (
        suppress(_SomeRunsFailed),
        open_run(
            store,
            "study",
            f"study {written.name} · {datasets}",
            config.experiment,
            params=schema.config_params({"file": os.fspath(file), **shown}),
            tags={schema.STUDY_TAG: written.name, schema.DATASET_TAG: datasets},
            seconds=monotonic() - started,
        ) as opened,
    ):
        schedule = Schedule(store, written.name, data, progress)
        _compute(schedule, config.cores, scheduler)
        machine = describe_machine(config.cores, scheduler)
        invocation = Invocation(os.fspath(file), shown, machine, monotonic() - started)
        report = _report(schedule, written, invocation)
        write_study(report, opened.folder, bool(output))
        describe(opened, description_lines(report), runs=report.records, synthetic=report.synthetic)
        if output:
            copy_files(opened.folder, output)
        opened.log(metrics={f"study/{name}": value for name, value in report.counts.items()})
        if report.failures:
            opened.upload_artifacts()
            raise _SomeRunsFailed
    if output:
        return StudyOutcome(opened, report, str(Path(output, schema.REPORT).absolute()))
    address = artifact_address(store, get_run(store, opened.run_id), schema.REPORT)
    return StudyOutcome(opened, report, address)


def _overrides(options: dict[str, Any]) -> dict[str, Any]:
    from_file = read_yaml(options.pop("config")) if "config" in options else {}
    given = {name: path_as_text(v) for name, v in underscored(from_file | options).items()}
    if any(hasattr(value, "columns") for value in given.values()):
        raise InputError("A study's workers read the data themselves. Save the table as a file.")
    return given


def _warn_of_unused_options(
    study: Study, runs: Sequence[PlannedRun], overrides: Mapping[str, Any]
) -> None:
    def reaches(option: str, run: PlannedRun) -> bool:
        return option not in study.steps[run.step].options and run.config.applies(option)

    if unused := [name for name in overrides if not any(reaches(name, run) for run in runs)]:
        logger.warning(
            "No effect, since every step sets its own or has no use for it: %s.",
            ", ".join(map(flag, unused)),
        )


def _make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make {folder}: {error.strerror}. Change --output.") from None


def _compute(schedule: Schedule, cores: int, scheduler: str | None) -> None:
    if not schedule.reuse():
        return
    local = LocalProcesses(cores) if cores > 1 else ThisProcess()
    with DaskCluster(scheduler) if scheduler else local as workers:
        if isinstance(workers, DaskCluster):
            for data in dict.fromkeys(schedule.data.values()):
                workers.check_workers(data.check)
        schedule.compute(workers)


def _report(schedule: Schedule, study: Study, invocation: Invocation) -> StudyReport:
    store, runs, outcomes = schedule.store, list(schedule.data), schedule.outcomes
    done = {run: outcome for run in runs if isinstance(outcome := outcomes[run], FinishedRun)}
    records = {r.run_id: r for r in get_runs(store, [stored.run_id for stored in done.values()])}
    stored = {run: records[outcome.run_id] for run, outcome in done.items()}
    found = []
    for comparison in make_comparisons(store, study, runs, stored):
        found.append(comparison)
        schedule.progress("Comparisons", len(found), len(study.comparisons))
    return StudyReport(
        study=study,
        invocation=invocation,
        data=list({i.summary.name: i.summary for i in schedule.data.values()}.values()),
        stored=stored,
        reused={outcome.run_id for outcome in done.values() if outcome.reused},
        failures={r.name: o.reason for r in runs if isinstance(o := outcomes[r], FailedRun)},
        comparisons=found,
        store=store,
    )
