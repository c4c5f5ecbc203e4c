"""Compare stored runs, and store the comparison."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import Any

from ids_fs.errors import InputError
from ids_fs.jobs.compare.build import compare_runs
from ids_fs.jobs.compare.options import CompareOptions
from ids_fs.jobs.compare.report.page import remove_comparison, write_comparison
from ids_fs.jobs.compare.report.text import verdict_lines, verdicts
from ids_fs.jobs.compare.result import Comparison
from ids_fs.progress import Progress, silent
from ids_fs.rendering.description import describe
from ids_fs.rendering.files import copy_files
from ids_fs.tracking import schema
from ids_fs.tracking.artifacts import Artifacts
from ids_fs.tracking.errors import StoreError
from ids_fs.tracking.reader import RunRecord, get_runs, launcher_run, search_runs
from ids_fs.tracking.store import Store, connect
from ids_fs.tracking.writer import OpenRun, open_run

logger = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False, repr=False)
class CompareOutcome(Comparison):
    """A comparison, and where it is stored. Both are None for a user who may not write."""

    run_id: str | None
    url: str | None
    store: Store

    def __repr__(self) -> str:
        return "\n".join(line for title, said in verdicts(self).items() for line in (title, *said))


def compare(
    run_ids: Sequence[str] | str = (), *more_ids: str, progress: Progress = silent, **options: Any
) -> CompareOutcome:
    """Say which methods in the tracking store differ, and how stable their subsets are.

    Each method is tested against a baseline on the splits that the two share. Only the store is
    read, never the data or a model. The comparison is stored as a run with a report.

    Parameters
    ----------
    run_ids : list of str or str, optional
        The runs to compare; by default, all that the user can see.
    *more_ids : str
        Further runs to compare.
    progress : callable, optional
        Called with a stage's name, its finished steps and its total steps.
    **options
        The options of `ids-fs compare`:

        experiment : str, optional
            Read only this experiment, and store the comparison in it.
        filter : str, optional
            An MLflow filter, such as ``"tags.ids_fs.dataset = 'ton_iot'"``.
        metric : str or list of str, optional
            The stored metrics to test, such as ``"recall/mitm"``. By default they are macro-F1,
            worst-class recall and the false-alarm rate.
        baseline : str, optional
            A method's name, a selector or a run id; by default, all features and no remedy.
        margin : float, default=0.01
            A smaller difference counts as practically none. For false alarms it is a tenth.
        output : str or Path, optional
            Also write the page, its tables and its figures, as PDF too, to this folder.

    Returns
    -------
    CompareOutcome
        Printing it gives the verdict. `run_id` and `url` say where it is stored, and are None for
        a user who may not write to the store. These attributes are DataFrames:

        methods
            A row for each method, with its runs and the mean of each metric.
        tests
            A row for each method and metric: the `difference` between the method `a` and the
            baseline `b`, its 95% interval, `p_adjusted` and the `outcome`.
        rank_tests, friedman
            Wilcoxon's and Friedman's tests across seeds, which give no verdict.
        stability
            The Nogueira and Jaccard indices of each method's subsets.
        summary
            Over several datasets: each method's `mean` of each metric, and its `mean_rank`.
        summary_tests, summary_scores
            Friedman's test with Nemenyi's critical difference, and the scores on each dataset.
        skipped
            Each run that was left out, with the reason.

    Raises
    ------
    InputError
        If an option is wrong, the store cannot be used, or it holds no complete run.

    See Also
    --------
    run : Make one of the runs to compare.
    study : Make many runs from a file, and compare them in one report.

    Examples
    --------
    >>> import ids_fs
    >>> flows = ids_fs.make_demo(rows=1000)  # Synthetic.
    >>> quick = {"data": flows, "classifier": "decision_tree", "log_model": False}
    >>> runs = [ids_fs.run("all", **quick), ids_fs.run("mi", k=5, **quick)]
    >>> comparison = ids_fs.compare([run.run_id for run in runs], metric="macro_f1")
    >>> comparison.tests[["metric", "a", "b", "test"]]
         metric   a    b       test
    0  macro_f1  mi  all  bootstrap
    """
    settings = CompareOptions(**options)
    output = Path(settings.output).expanduser() if settings.output else None
    if output and output.is_file():
        raise InputError(f"{output} is a file. Give --output a folder.")
    wanted = [run_ids, *more_ids] if isinstance(run_ids, str) else [*run_ids, *more_ids]
    store = connect()
    progress("Reading the runs", 0, 1)
    started = monotonic()
    runs = _find(store, wanted, settings)
    progress("Comparing", 0, 1)
    comparison = compare_runs(runs, Artifacts(store), settings)
    if not comparison.sections:
        raise InputError(_nothing_to_compare(store, comparison))
    progress("Drawing the page", 0, 1)
    with _destination(store, comparison, settings, monotonic() - started) as (folder, run):
        write_comparison(comparison, folder, with_pdf=bool(output))
        if run:
            _describe(run, comparison)
        if output:
            # An earlier comparison's tables would pass for this one's.
            copy_files(folder, output, clear=remove_comparison)
    run_id, url = (run.run_id, run.url) if run else (None, None)
    return CompareOutcome(
        comparison.sections, comparison.skipped, comparison.summaries, run_id, url, store
    )


def _find(store: Store, run_ids: list[str], settings: CompareOptions) -> list[RunRecord]:
    if run_ids:
        return get_runs(store, run_ids, settings.experiment, settings.filter)
    launcher = launcher_run(store)
    found = search_runs(store, settings.experiment, settings.filter)
    scored = ("run", schema.EVALUATION, None)
    return [run for run in found if run.kind in scored and run.run_id != launcher]


def _nothing_to_compare(store: Store, comparison: Comparison) -> str:
    reasons = Counter(comparison.skipped["reason"]).most_common(3)
    left_out = "".join(f" Left out, {count}: {reason}." for reason, count in reasons)
    return (
        f"Found no complete run to compare in {store.address}.{left_out} "
        "Make some with `ids-fs run`, or check MLFLOW_TRACKING_URI, --experiment and --filter."
    )


@contextmanager
def _destination(
    store: Store, comparison: Comparison, settings: CompareOptions, seconds: float
) -> Iterator[tuple[Path, OpenRun | None]]:
    """A tracked run and its folder; or only a folder, since reading is enough for an answer."""
    first, *others = comparison.sections
    scope = f"{len(others) + 1} sections" if others else first.title
    methods = sum(len(section.group.methods) for section in comparison.sections)
    name = f"compare · {methods} method{'s' * (methods > 1)} · {scope}"
    params = schema.config_params(settings.model_dump(mode="json", exclude={"output"}))
    with ExitStack() as stack:
        run = None
        try:
            opening = open_run(
                store, "compare", name, settings.experiment, params=params, seconds=seconds
            )
            run = stack.enter_context(opening)
        except StoreError as error:
            hint = "" if settings.output else " Give --output a folder to get the page."
            logger.warning("The comparison is not stored. %s%s", error, hint)
        yield run.folder if run else Path(stack.enter_context(TemporaryDirectory())), run


def _describe(run: OpenRun, comparison: Comparison) -> None:
    sections = comparison.sections
    runs = [each for s in sections for each in s.group.runs]
    describe(
        run, verdict_lines(comparison), runs=runs, synthetic=any(s.synthetic for s in sections)
    )
