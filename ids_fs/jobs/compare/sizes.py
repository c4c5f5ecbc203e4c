"""Held-out scores against the number of features, for methods that differ in their size."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ids_fs.jobs.compare.evidence import Evidence
from ids_fs.jobs.compare.metrics import is_held_out
from ids_fs.stats.significance import Estimate, Noise, estimate, fold_share

COLUMNS = ("series", "method", "n_features", "metric", "mean", "ci_low", "ci_high")
_SIZE = re.compile(r"(?: · |, ?|: )(?:k|max_features|n_features_to_select)=\d+(?= ·|,|$)")


def scores_by_size(
    evidence: Evidence, metrics: Sequence[str], resampled: Mapping[tuple[str, str], Estimate]
) -> pd.DataFrame:
    """A row for each method and metric; none unless some methods' names differ only in a size."""
    if "n_features" not in evidence.by_run:
        return pd.DataFrame(columns=COLUMNS)
    sizes = evidence.by_run["n_features"].groupby("method").mean()
    series = {name: _SIZE.sub("", name) for name in evidence.group.methods}
    points = Counter(line for line, _ in {(series[name], sizes[name]) for name in series})
    rows = [
        (line if points[line] > 1 else name, name, sizes[name], metric, *score)
        for metric in filter(is_held_out, metrics if max(points.values()) > 1 else ())
        for name, line in series.items()
        if (score := _score(evidence, metric, name, resampled))
    ]
    return pd.DataFrame(rows, columns=COLUMNS)


def _score(
    evidence: Evidence, metric: str, name: str, resampled: Mapping[tuple[str, str], Estimate]
) -> tuple[float, float, float] | None:
    """A method's mean and its 95% interval, from the same noise that its tests allow for."""
    scores = evidence.scores(metric)
    if name not in scores.index.unique("method"):
        return None
    folds = scores.xs(name).groupby(["split", "fold"]).mean().to_numpy()
    mean = float(folds.mean())
    if len(folds) > 1:
        variance = folds.var(ddof=1) * fold_share(len(folds), evidence.overlap)
        interval = estimate(mean, Noise(variance, len(folds) - 1)).interval
    elif (metric, name) in resampled:
        interval = resampled[metric, name].interval
    else:
        interval = np.nan, np.nan
    low, high = np.clip(interval, -1 if metric == "mcc" else 0, 1)
    return mean, low, high
