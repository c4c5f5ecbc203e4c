"""Each selector beside the library calls that it replaces, on the same encoded training rows."""

import json
import os
import time
from pathlib import Path

import numpy as np
import plain
from harness import CORES, dataset_and_config, stopwatch
from sklearn.base import clone

from ids_fs.data.splits.folds import outer_holdout
from ids_fs.detector.selection.building import build_selector
from ids_fs.detector.training import TrainingSet
from ids_fs.search.sampling import subsample

SHORTER = {
    ("nsga2", "dense"): {"generations": 2, "pick": "best_f1"},
    ("gwo", "dense"): {"generations": 10},
    "lightgbm": {"selector_trees": 200},
}
"""Both sides do less of these, which would take many minutes."""


def _problem(name):
    """The selector and its rows. Both sides get the subsample that the selector would take."""
    short = SHORTER.get(name) or SHORTER.get((name, Path.cwd().name), {})
    dataset, config = dataset_and_config(selector=name, **short)
    train = outer_holdout(dataset, config)[0]
    sample = subsample(
        dataset.codes[train], config.setting("search_rows"), np.random.default_rng(0)
    )
    training = TrainingSet.of(dataset, train[sample.rows], config)
    return build_selector(config, training), training


def ours(name):
    selector, rows = _problem(name)
    if hasattr(selector, "generations"):  # Load the kernel, as the baseline has loaded its tree.
        clone(selector).set_params(cv=2, generations=1, max_rows=200).fit(rows.X, rows.y)
    seconds = stopwatch(selector.fit, rows.X, rows.y)
    if hasattr(selector, "archive_"):
        found = selector.archive_[["features", "macro_f1"]].to_dict("list")
        Path(f"{name}.json").write_text(json.dumps(found | {"picked": selector.selected_}))
    return seconds


def lean(name):
    seconds, note = _rescore(name, merge=False)
    Path(f"{name}.seconds").write_text(str(seconds))
    return seconds, note


def merged(name):
    return _rescore(name, merge=True)


def _rescore(name, merge):
    """Score the subsets that our search scored, in random order, for as long as is allowed."""
    selector, rows = _problem(name)
    found = json.loads(Path(f"{name}.json").read_text())
    order = np.random.default_rng(0).permutation(len(found["features"]))
    tree = {"max_depth": selector.max_depth, "class_weight": selector.class_weight}
    started = time.perf_counter()
    if merge:
        scorer = plain.MergedScorer(rows.X, rows.y, selector.cv, rows.encoder.columns_, **tree)
    else:
        scorer = plain.LeanScorer(rows.X, rows.y, selector.cv, **tree)
    ready, batch, scores = time.perf_counter(), CORES, []
    while len(scores) < len(order):
        subsets = [found["features"][i] for i in order[len(scores) :][:batch]]
        scores += list(
            scorer.macro_f1([np.isin(rows.encoder.columns_, subset) for subset in subsets])
        )
        left = float(os.environ["BASELINE_SECONDS"]) - (elapsed := time.perf_counter() - ready)
        # One large batch, so that the baseline's threads seldom wait for each other.
        batch = CORES * round(min(len(order), left / elapsed * len(scores)) / CORES)
        if batch <= 0:
            break
    seconds = ready - started + (time.perf_counter() - ready) * len(order) / len(scores)
    gap = np.abs(np.array(found["macro_f1"])[order[: len(scores)]] - scores).mean()
    return (
        seconds,
        f"Scaled from {len(scores)} of {len(order)} subsets; macro-F1 differs by {gap:.4f}.",
    )


def genetic(name):
    """sklearn-genetic-opt chooses its own subsets, so it is scaled to as many as we scored."""
    from sklearn.tree import DecisionTreeClassifier
    from sklearn_genetic import GAFeatureSelectionCV

    selector, rows = _problem(name)
    search = GAFeatureSelectionCV(
        DecisionTreeClassifier(max_depth=selector.max_depth),
        cv=selector.cv,
        scoring="f1_macro",
        population_size=10,
        generations=1,
        n_jobs=CORES,
        refit=False,
        verbose=False,
    )
    seconds, scored = stopwatch(search.fit, rows.X, rows.y), len(search.fitness_cache)
    wanted = len(json.loads(Path(f"{name}.json").read_text())["features"])
    return seconds * wanted / scored, f"Scaled from {scored} to {wanted} subsets."


def library(name):
    from boruta import BorutaPy
    from lightgbm import LGBMClassifier
    from sklearn.feature_selection import mutual_info_classif

    selector, rows = _problem(name)
    if name == "mi":
        options = {"discrete_features": rows.discrete, "n_jobs": CORES}
        return stopwatch(mutual_info_classif, rows.X, rows.y, **options)
    if name == "lightgbm":
        model = LGBMClassifier(
            n_estimators=selector.n_estimators,
            learning_rate=0.05,
            reg_lambda=1,
            class_weight="balanced",
            verbose=-1,
        )
    else:
        forest = plain.forest(class_weight="balanced", max_samples=min(10_000, len(rows.y)))
        model = BorutaPy(forest.set_params(max_depth=7), 50, max_iter=16, random_state=0)
    return stopwatch(model.fit, rows.X, rows.y)
