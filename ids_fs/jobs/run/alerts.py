"""The tables of detection in a run's report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from ids_fs.evaluation.result import HeldOut
from ids_fs.jobs.run.verdict import false_alarms
from ids_fs.tracking.schema import DETECTION_PREFIX


def alert_tables(metrics: Mapping[str, float], held_out: HeldOut) -> dict[str, Any]:
    """`detection` and `zero_day` as the page shows them; None where the run has no such table."""
    return {
        "detection": None
        if held_out.detection is None
        else _detection(metrics, held_out.detection),
        "zero_day": None if held_out.zero_day is None else _zero_day(metrics, held_out.zero_day),
    }


def _detection(metrics: Mapping[str, float], table: pd.DataFrame) -> pd.DataFrame:
    keys = ["detection_rate", *(key for key in metrics if key.startswith(DETECTION_PREFIX))]
    shown = {
        "Attack": ["All attacks", *(key.removeprefix(DETECTION_PREFIX) for key in keys[1:])],
        "This detector": [metrics[key] for key in keys],
    }
    by_rate = table.set_index("max_false_alarms").reindex(columns=keys)
    columns = {f"At {100 * rate:g}%": by_rate.loc[rate].tolist() for rate in by_rate.index}
    return pd.DataFrame(shown | columns)


def _zero_day(metrics: Mapping[str, float], table: pd.DataFrame) -> pd.DataFrame:
    table = table.sort_values("detection", kind="stable")
    bounds = zip(table["detection_low"], table["detection_high"], strict=True)
    usual = table["class"].map(lambda name: metrics[DETECTION_PREFIX + name])
    return pd.DataFrame(
        {
            "Attack": table["class"],
            "Left out": table["detection"],
            "95% interval": [f"{low:.2f} to {high:.2f}" for low, high in bounds],
            "Trained on": usual.where(table["training_rows"] > 0),
            "False alarms": table["false_alarm_rate"].map(false_alarms, na_action="ignore"),
            "Mostly called": table["usual_answer"],
        }
    )
