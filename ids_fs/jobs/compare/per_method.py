"""Each method by itself: its mean scores, and how stable its subsets are."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.arrays import Mask
from ids_fs.jobs.compare.evidence import Evidence
from ids_fs.search.pareto import hypervolume
from ids_fs.stats.stability import mean_jaccard, nogueira, nogueira_interval
from ids_fs.tracking.artifacts import FoldSubset

STABILITY_COLUMNS = ("method", "subsets", "nogueira", "ci_low", "ci_high", "jaccard", "core")
_MIN_SEED_GROUPS = 3


def scores_by_unit(evidence: Evidence) -> pd.DataFrame:
    """`method`, `metric`, `value`: a value a fold or split, or on a single split a value a seed."""
    per_run = evidence.by_run.drop(columns=evidence.by_fold.columns, errors="ignore")
    tables = [_units(table) for table in (evidence.by_fold, per_run) if len(table.columns)]
    return pd.concat(tables, ignore_index=True)


def means(scores: pd.DataFrame) -> pd.DataFrame:
    """`method`, `metric`, `mean`, and `std` where there are several values."""
    values = scores.groupby(["method", "metric"], sort=False)["value"]
    return values.agg(["mean", "std"]).reset_index()


def recall_changes(evidence: Evidence) -> pd.DataFrame:
    """Each class's recall less the baseline's, on the splits that the two share."""
    baseline, *others = evidence.group.methods
    by_split = evidence.by_run[list(evidence.classes)].groupby(["method", "split"]).mean()
    changes = {name: (by_split.xs(name) - by_split.xs(baseline)).mean() for name in others}
    return pd.DataFrame(changes, index=list(evidence.classes)).T.rename(columns=evidence.classes)


def hypervolumes(evidence: Evidence) -> dict[str, float]:
    """Of the fronts themselves: a run's metric stops at the last generation, before the pick."""
    objectives = ["macro_f1", "worst_class_recall", "left_out"]
    return {
        name: hypervolume(*front[objectives].to_numpy().T)
        for name, front in evidence.fronts.items()
    }


def stability(evidence: Evidence) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each method whose stability is defined; and each feature's share of subsets."""
    rows, frequencies = [], {}
    for name, runs in evidence.group.methods.items():
        chosen = [(run, subset) for run in runs for subset in evidence.subsets.get(run, [])]
        if not chosen:
            continue
        features, masks = _lined_up([subset for _, subset in chosen])
        frequencies[name] = pd.Series(masks.mean(0), features)
        frozen = any(run.selector == "fixed" for run in runs)
        if not frozen and nogueira(masks) is not None:
            seeds = [run.options["seed"] for run, _ in chosen]
            rows.append({"method": name} | _agreement(features, masks, seeds))
    frequency = pd.DataFrame(frequencies).fillna(0).T
    return pd.DataFrame(rows, columns=STABILITY_COLUMNS), frequency


def _units(table: pd.DataFrame) -> pd.DataFrame:
    places = table.index.to_frame(index=False)
    fold = places.groupby(["split", "fold"]).ngroup()
    several = fold.groupby(places["method"]).transform("nunique") > 1
    unit = fold.where(several, pd.Series(np.arange(len(table))))
    units = table.reset_index(drop=True).groupby([places["method"], unit], sort=False).mean()
    long = units.droplevel(1).melt(var_name="metric", ignore_index=False)
    return long.dropna().reset_index()


def _lined_up(subsets: Sequence[FoldSubset]) -> tuple[list[str], Mask]:
    """Masks over every name that any fold saw: one that a fold lacked counts as not chosen."""
    features = sorted({name for seen in {subset.candidates for subset in subsets} for name in seen})
    return features, np.array([[name in c.features for name in features] for c in subsets])


def _agreement(features: list[str], masks: Mask, seeds: list[str]) -> dict[str, Any]:
    # Subsets that share a seed are alike for that reason, and so count as one observation.
    distinct, groups = np.unique(seeds, return_inverse=True)
    interval = nogueira_interval(masks, groups if len(distinct) >= _MIN_SEED_GROUPS else None)
    low, high = interval or (np.nan, np.nan)
    return {
        "subsets": len(masks),
        "nogueira": nogueira(masks),
        "ci_low": low,
        "ci_high": high,
        "jaccard": mean_jaccard(masks),
        "core": [features[position] for position in np.flatnonzero(masks.all(0))],
    }
