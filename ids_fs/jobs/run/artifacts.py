"""A run's artifacts. Their names and columns are a stored format."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd

from ids_fs.data.reading.names import unique_names
from ids_fs.detector.subset import Subset
from ids_fs.evaluation.result import HeldOut, RunResult
from ids_fs.jobs.run.page import figure_labels, run_page
from ids_fs.jobs.run.verdict import ranked_classes, unit_name, worst_class
from ids_fs.rendering.drawing import Drawing, DrawingProcess, draw
from ids_fs.rendering.files import config_yaml, write_files
from ids_fs.tracking import schema
from ids_fs.tracking.redaction import redact

FINAL_FIT = -1
"""The fold number of the last fit on all rows, under nested cross-validation."""
# Named and not imported, so that only the process which draws loads matplotlib.
_ALERTS, _CLASSES, _SEARCH = (
    f"ids_fs.jobs.run.{topic}_figures" for topic in ("alert", "class", "search")
)


def begin_drawing(result: RunResult, process: DrawingProcess) -> None:
    """Have the figures drawn meanwhile. `write_run_artifacts` takes them from the `process`."""
    process.submit(_pictures(result))


def write_run_artifacts(
    result: RunResult,
    folder: Path,
    drawing: AbstractContextManager[None] | None = None,
    process: DrawingProcess | None = None,
) -> None:
    """Write a run's results into `folder`; then, within `drawing`, its figures and its page."""
    results = {
        schema.CONFIG: config_yaml(result.config.resolved()),
        schema.SUBSET: _subset_record(result),
        schema.EFFICIENCY: result.efficiency,
        **dict(_tables(result)),
        **{name: _without_logins(file) for name, file in result.data.files.items()},
    }
    write_files(folder, results)
    if code := _user_code(result):
        write_files(folder / schema.CODE, code)
    with drawing or nullcontext():
        pictures = (process and process.pictures()) or draw(_pictures(result))
        write_files(folder, {f"{name}.png": picture for name, picture in pictures.items()})
        write_files(folder, {schema.REPORT: run_page(result, pictures)})


def _user_code(result: RunResult) -> dict[str, str]:
    own = [source for source in result.config.sources if source.file]
    stems = unique_names(Path(str(source.file)).stem for source in own)
    return {f"{stem}.py": source.text for stem, source in zip(stems, own, strict=True)}


def _without_logins(file: bytes) -> bytes:
    # Latin-1 gives every byte back as it was.
    return redact(file.decode("latin-1")).encode("latin-1")


def held_out_pictures(
    held_out: HeldOut, metrics: Mapping[str, float], labels: Mapping[str, str]
) -> Iterator[Drawing]:
    ranked = ranked_classes(held_out)
    worst = worst_class(ranked)["class"]
    yield "per_class_recall", f"{_CLASSES}:recall_figure", (ranked, worst, labels)
    yield "confusion_matrix", f"{_CLASSES}:confusion_figure", (held_out.confusion, labels)
    if held_out.alert_curve:
        yield "roc_precision_recall", f"{_ALERTS}:curves_figure", (*held_out.alert_curve, metrics)
    if held_out.front_scores is not None:
        yield "front_scores", f"{_SEARCH}:front_scores_figure", (held_out.front_scores,)


def held_out_tables(held_out: HeldOut) -> Iterator[tuple[str, pd.DataFrame]]:
    tables = {
        schema.PER_CLASS: held_out.per_class,
        schema.FOLDS: held_out.folds,
        schema.PREDICTIONS: held_out.predictions,
        schema.DETECTION: held_out.detection,
        schema.ZERO_DAY: held_out.zero_day,
        schema.FRONT_SCORES: held_out.front_scores,
    }
    return ((name, table) for name, table in tables.items() if table is not None)


def _pictures(result: RunResult) -> Iterator[Drawing]:
    labels = figure_labels(result)
    if held_out := result.held_out:
        yield from held_out_pictures(held_out, result.metrics, labels)
    if result.importance is not None:
        yield "importance", f"{_CLASSES}:importance_figure", (result.importance, labels)
    if search := result.subset.search:
        seen = search.front, search.archive, search.all_features
        yield "pareto_front", f"{_SEARCH}:front_figure", (*seen, unit_name(result))
        yield "convergence", f"{_SEARCH}:convergence_figure", (search.history,)


def _tables(result: RunResult) -> Iterator[tuple[str, pd.DataFrame]]:
    if result.held_out:
        yield from held_out_tables(result.held_out)
    if result.importance is not None:
        yield schema.IMPORTANCE, result.importance
    if result.subset.contenders is not None:
        yield schema.CANDIDATES, result.subset.contenders
    if search := result.subset.search:
        subsets = dict(enumerate(result.fold_subsets))
        if result.config.protocol == "cv":
            subsets[FINAL_FIT] = result.subset
        searches = {fold: subset.search for fold, subset in subsets.items() if subset.search}
        yield schema.PARETO_FRONT, _stack({fold: s.front for fold, s in searches.items()})
        yield schema.ARCHIVE, _stack({fold: s.archive for fold, s in searches.items()})
        yield schema.HISTORY, search.history


def _stack(by_fold: dict[int, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(by_fold, names=["fold"]).reset_index("fold")


def _subset_record(result: RunResult) -> dict[str, Any]:
    return {
        "unit": result.config.unit,
        "columns": result.subset.columns,
        **_choice(result.subset),
        "folds": [{"fold": i, **_choice(subset)} for i, subset in enumerate(result.fold_subsets)],
    }


def _choice(subset: Subset) -> dict[str, Any]:
    chosen = set(subset.features)
    mask = [name in chosen for name in subset.candidates]
    return {"features": subset.features, "candidates": subset.candidates, "mask": mask}
