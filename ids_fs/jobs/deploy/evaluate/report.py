"""An evaluation's artifacts and its `report.html`."""

from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd

from ids_fs.detector import drift
from ids_fs.jobs.deploy.evaluate.result import Evaluation
from ids_fs.jobs.deploy.evaluate.verdict import title, verdict
from ids_fs.jobs.run.artifacts import held_out_pictures, held_out_tables
from ids_fs.jobs.run.page import class_parts
from ids_fs.rendering.drawing import draw
from ids_fs.rendering.files import write_files
from ids_fs.rendering.labels import short_labels
from ids_fs.rendering.page import render
from ids_fs.stats.metrics import METRICS
from ids_fs.tracking import schema

_AREAS = {"roc_auc": "Area under the ROC curve", "pr_auc": "Area under the precision-recall curve"}


def write_artifacts(found: Evaluation, folder: Path, drawing: AbstractContextManager[None]) -> None:
    """Write the results into `folder`; then, within `drawing`, the figures and the page."""
    tables = dict(held_out_tables(found.held_out)) if found.held_out else {}
    write_files(folder, tables | {schema.DRIFT: drift_table(found)})
    with drawing:
        labels, pictures, parts = {}, {}, {}
        if held_out := found.held_out:
            labels = short_labels(held_out.confusion.index)
            pictures = draw(held_out_pictures(held_out, found.metrics, labels))
            parts = class_parts(held_out, found.metrics)
        page = render(
            "deploy/evaluate/page.html",
            found=found,
            title=title(found),
            verdict=verdict(found),
            scores=scores_table(found),
            drift=drift_table(found).sort_values("score", ascending=False, kind="stable"),
            limit=drift.DRIFTED,
            answers=pd.DataFrame(found.answers.items(), columns=["Answer", "Flows"]),
            labels=labels,
            pictures=pictures,
            **parts,
        )
        files = {f"{name}.png": picture for name, picture in pictures.items()}
        write_files(folder, {**files, schema.REPORT: page})


def drift_table(found: Evaluation) -> pd.DataFrame:
    rows = [(each.column, each.score, each.drifted) for each in found.drift]
    return pd.DataFrame(rows, columns=["column", "score", "drifted"])


def scores_table(found: Evaluation) -> pd.DataFrame:
    """The scores on these flows, beside those of the model's own held-out rows."""
    labels = {key: metric.label for key, metric in METRICS.items()} | _AREAS
    own = dict(found.model.metrics)
    own |= {
        schema.RECALL_PREFIX + n: own[k] for k, n in found.model.class_names.items() if k in own
    }
    for key in found.metrics:
        if key.startswith(schema.RECALL_PREFIX):
            labels[key] = f"Recall of {key.removeprefix(schema.RECALL_PREFIX)}"
    rows = [
        (label, found.metrics[key], own.get(key, float("nan")))
        for key, label in labels.items()
        if key in found.metrics
    ]
    return pd.DataFrame(rows, columns=["Score", "These flows", "Its own held-out rows"])
