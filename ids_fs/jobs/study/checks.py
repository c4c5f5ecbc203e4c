"""All that can be found wrong with a study before anything is computed."""

from collections.abc import Mapping, Sequence

from ids_fs.config import DataOptions
from ids_fs.data.dataset import Dataset
from ids_fs.data.loading import load
from ids_fs.detector.checks import check_methods, check_names
from ids_fs.errors import InputError
from ids_fs.jobs.run.reuse import with_source_subset
from ids_fs.jobs.study.axes import as_text
from ids_fs.jobs.study.file import Study, errors_in
from ids_fs.jobs.study.metrics import check_classes, check_metric, metrics_of
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.jobs.study.report.figures import check_figure
from ids_fs.jobs.study.task import StudyData, reading_options
from ids_fs.progress import Progress
from ids_fs.tracking.store import Store


def check_file(study: Study, runs: Sequence[PlannedRun]) -> None:
    """What needs neither the store nor the data."""
    for run in {str(run.config.methods): run for run in runs}.values():
        with errors_in(run.step):
            check_methods(run.config)
    for name, step in study.steps.items():
        with errors_in(name):
            for entry in step.published:
                when = {option: v for option, v in entry.when.items() if option != "data"}
                if not any(run.has(when) for run in runs if run.step == name):
                    raise InputError(f"No run has {as_text(when)}. Correct that in published.")
                for metric in entry.figures:
                    check_metric(metric)
    for comparison in study.comparisons:
        with errors_in(comparison.title, "The comparison"):
            for metric in comparison.metrics:
                check_metric(metric)
            for figure in comparison.figures or ():
                check_figure(figure, comparison, runs)


def check_data(
    store: Store, study: Study, runs: Sequence[PlannedRun], progress: Progress
) -> dict[PlannedRun, StudyData]:
    """Read each dataset once, and check the columns, classes and stored runs that are named."""
    by_options: dict[DataOptions, list[PlannedRun]] = {}
    for run in runs:
        by_options.setdefault(reading_options(run.config), []).append(run)
    data: dict[PlannedRun, StudyData] = {}
    for done, (options, own) in enumerate(by_options.items()):
        progress("Checking the data", done, len(by_options))
        with errors_in(own[0].step):
            found = StudyData.read(options)
        _check_runs(store, found.dataset(), own)
        data |= dict.fromkeys(own, found)
    _check_classes(study, data)
    return {run: data[run] for run in runs}


def _check_runs(store: Store, dataset: Dataset, runs: list[PlannedRun]) -> None:
    for run in runs:
        config = run.config
        with errors_in(run.step):
            costs_matter = config.max_cost is not None or config.cost_objective
            if costs_matter and not any(dataset.tier_costs.values()):
                load(config)  # Which refuses it, and says why.
            if config.from_run and not run.dependencies:
                with_source_subset(store, config)
            check_names(config, dataset)


def _check_classes(study: Study, data: Mapping[PlannedRun, StudyData]) -> None:
    """Only on the file's own data: other data has other classes."""
    for comparison in study.comparisons:
        own = [run for run in data if run.step in comparison.steps]
        if all(run.config.data == study.data_of(run.step, run.point) for run in own):
            classes = {name for run in own for name in data[run].summary.classes}
            with errors_in(comparison.title, "The comparison"):
                check_classes(metrics_of(study, comparison, own), classes)
