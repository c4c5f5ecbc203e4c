"""What a user would write to compare the synthetic runs. It draws and stores nothing."""

import json
from itertools import combinations
from pathlib import Path

import mlflow
import numpy as np
import pandas as pd
from mlflow.artifacts import download_artifacts
from scipy import stats

METRICS = ["metrics.macro_f1", "metrics.worst_class_recall"]
REPLICATES = 1000


def artifact(run_id, name):
    return Path(download_artifacts(run_id=run_id, artifact_path=name))


def stability(run_ids):
    folds = [json.loads(artifact(run, "subset.json").read_text())["folds"][0] for run in run_ids]
    masks = np.array([np.isin(fold["candidates"], fold["features"]) for fold in folds])
    subsets = [set(fold["features"]) for fold in folds]
    return {
        "nogueira": 1 - masks.var(0, ddof=1).mean() / (masks.mean() * (1 - masks.mean())),
        "jaccard": np.mean([len(a & b) / len(a | b) for a, b in combinations(subsets, 2)]),
    }


def corrected_t(runs):
    fold = pd.read_csv(artifact(runs["run_id"].iloc[0], "folds.csv")).iloc[0]
    by_split = runs.groupby(["method", "tags.ids_fs.split_hash"])[METRICS].mean()
    for method in runs["method"].unique():
        gaps = by_split.loc[method] - by_split.loc["all"]
        error = np.sqrt((1 / len(gaps) + fold["n_test"] / fold["n_train"]) * gaps.var())
        yield method, 2 * stats.t.sf(abs(gaps.mean() / error), len(gaps) - 1)


def resampled_scores(run_id):
    rows = pd.read_parquet(artifact(run_id, "predictions.parquet"))
    classes = pd.Index(rows["true"].unique())
    n = len(classes)
    cells = classes.get_indexer(rows["true"]) * n + classes.get_indexer(rows["predicted"])
    draws = np.random.default_rng(0).integers(len(rows), size=(REPLICATES, len(rows)))
    counts = np.array([np.bincount(cells[draw], minlength=n * n) for draw in draws]).reshape(
        -1, n, n
    )
    hits, true, predicted = counts.diagonal(0, 1, 2), counts.sum(2), counts.sum(1)
    return np.array([(2 * hits / (true + predicted)).mean(1), (hits / true).min(1)])


def bootstrap(runs):
    rng, means = np.random.default_rng(0), {}
    for method, run_ids in runs.groupby("method")["run_id"]:
        scores = np.array([resampled_scores(run) for run in run_ids])
        seeds = rng.integers(len(scores), size=(len(scores), 1, REPLICATES))
        means[method] = np.take_along_axis(scores, seeds, 0).mean(0)
    for method, mean in means.items():
        above = (mean > means["all"]).mean(1)
        yield method, 2 * np.minimum(above, 1 - above)


def main():
    runs = mlflow.search_runs(filter_string="tags.ids_fs.kind = 'run'", search_all_experiments=True)
    runs["method"] = runs["params.cfg.selector"] + runs["params.cfg.k"].fillna("")
    test = corrected_t if runs["tags.ids_fs.split_hash"].nunique() > 1 else bootstrap
    p_values = dict(test(runs))
    methods = [
        {"name": name, "run_ids": list(own["run_id"]), "means": list(own[METRICS].mean())}
        | ({} if name == "all" else stability(own["run_id"]) | {"p": list(p_values[name])})
        for name, own in runs.groupby("method")
    ]
    print(json.dumps({"methods": methods}))


if __name__ == "__main__":
    main()
