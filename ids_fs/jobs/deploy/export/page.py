"""The page beside an export: its inputs, its held-out scores, its run and its check."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ids_fs.detector.estimator import Detector
from ids_fs.jobs.deploy.export.check import Check
from ids_fs.jobs.deploy.export.columns import InputColumn
from ids_fs.jobs.deploy.export.rendering import render
from ids_fs.rendering.tables import to_markdown
from ids_fs.stats.metrics import METRICS
from ids_fs.tracking import schema

if TYPE_CHECKING:
    from ids_fs.tracking.reader import RunRecord

_RUN_TAGS = {
    "Data": schema.DATASET_TAG,
    "Selector": schema.SELECTOR_TAG,
    "Remedy": schema.REMEDY_TAG,
    "Classifier": schema.CLASSIFIER_TAG,
    "Protocol": schema.PROTOCOL_TAG,
}
_ONNX_TYPES: dict[type, str] = {object: "string", np.float32: "float", np.float64: "double"}
_SCORES = ("macro_f1", "worst_class_recall", "detection_rate", "false_alarm_rate")


def page_name(format: str) -> str:
    return f"detector-{format}.md"


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def page(
    format: str,
    files: Mapping[str, bytes],
    detector: Detector,
    columns: Sequence[InputColumn],
    run: "RunRecord | None",
    check: Check,
) -> bytes:
    listed = [(name, len(content), checksum(content)) for name, content in files.items()]
    return render(
        "page.md",
        format=format,
        inputs=to_markdown(_inputs(columns, format)),
        classes=to_markdown(_classes(detector, run)),
        threshold=detector.decision_.alert_threshold,
        run=run and to_markdown(_about(run)),
        scores=run and to_markdown(_scores(run)),
        optimistic=run and schema.OPTIMISTIC_TAG in run.tags,
        check=check,
        files=to_markdown(pd.DataFrame(listed, columns=["File", "Bytes", "SHA-256"])),
    )


def _inputs(columns: Sequence[InputColumn], format: str) -> pd.DataFrame:
    table = pd.DataFrame({"Column": [column.name for column in columns]})
    if format == "c":
        table["Also called"] = [column.form.aliases for column in columns]
    else:
        table["Type"] = [_ONNX_TYPES[column.onnx_type] for column in columns]
    table["Holds"] = [_meaning(column, format) for column in columns]
    return table


def _meaning(column: InputColumn, format: str) -> str:
    if column.form.kind == "presence":
        return "Any text; all that counts is whether it is blank or 0"
    if column.is_numeric:
        what = "1 for true and 0 for false" if column.form.flag else "A number"
        if column.form.base == 16:
            what += ", hexadecimal in a log"
        elif format == "c" and column.form.decimal == "," and not column.form.flag:
            what += " with a decimal comma, so that 2.500 is 2500"
        return f"{what}; a missing one counts as {column.fill + column.offset:.10g}"
    case = "; letter case counts" * column.form.case_sensitive
    return f"A category{case}. Known: {', '.join(column.spelled(k) or '-' for k in column.levels)}"


def _classes(detector: Detector, run: "RunRecord | None") -> pd.DataFrame:
    decision, names = detector.decision_, list(map(str, detector.outputs_))
    table = pd.DataFrame({"Class": names, "Raises an alert": ~decision.benign})
    table["Decision weight"] = 1.0 if decision.weights is None else decision.weights
    if run:
        recalls = {name: run.metrics.get(key, np.nan) for key, name in run.class_names.items()}
        table["Held-out recall"] = [recalls.get(name, np.nan) for name in names]
    return table


def _about(run: "RunRecord") -> pd.DataFrame:
    facts = {title: run.tags.get(tag, "") for title, tag in _RUN_TAGS.items()}
    return pd.DataFrame([{"Run": run.run_id, **facts}])


def _scores(run: "RunRecord") -> pd.DataFrame:
    known = [name for name in _SCORES if name in run.metrics]
    return pd.DataFrame([{METRICS[name].label: f"{run.metrics[name]:.4f}" for name in known}])
