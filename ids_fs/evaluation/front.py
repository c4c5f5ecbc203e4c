"""Scores every subset of a front with the search tree and the final classifier."""

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.detector.rescoring import score_subsets
from ids_fs.detector.selector_table import search_folds, support_of
from ids_fs.evaluation.fitting import Selection
from ids_fs.progress import Progress
from ids_fs.stats import metrics

SCORES = list(metrics.HEADLINE)


def score_front(selection: Selection, test: Ints, progress: Progress) -> pd.DataFrame | None:
    """Score the front on the search's folds and on the test rows, after the pick was made."""
    config, dataset, training = selection.config, selection.dataset, selection.training
    if not config.score_front or selection.subset.search is None:
        return None
    front = selection.subset.search.front.reset_index(drop=True)
    X, y = selection.encoder.transform(dataset.X.iloc[test]), dataset.codes[test]
    folds = search_folds(config, training)
    if (rows := selection.subset.search.skewed_rows) is not None:
        folds = [(np.intersect1d(fit, rows), np.intersect1d(held, rows)) for fit, held in folds]
    inner, held_out = [], []
    for done, features in enumerate(front["features"], start=1):
        support = support_of(config, training, features)
        inner.append(_inner_scores(selection, support, folds))
        held_out.append(_scores(_confusion(selection, support, slice(None), X, y)))
        progress("Scoring the front", done, len(front))
    tree = score_subsets(config, training, list(front["features"]), X, y, every_class=True)
    tables = {
        ("tree", "inner"): front,
        ("tree", "held_out"): tree,
        ("classifier", "inner"): pd.DataFrame(inner, columns=SCORES),
        ("classifier", "held_out"): pd.DataFrame(held_out, columns=SCORES),
    }
    subsets = front[["features", "n_features", "picked"]]
    labelled = [
        subsets.assign(learner=learner, rows=side).join(table[SCORES].reset_index(drop=True))
        for (learner, side), table in tables.items()
    ]
    return pd.concat(labelled, ignore_index=True)


def _inner_scores(selection: Selection, support: Mask, folds: list[Fold]) -> list[float]:
    """Score as the search does: the mean over its folds, on its classes."""
    X, y = selection.training.X, selection.training.y
    counts = np.stack(
        [_confusion(selection, support, fit, X[held], y[held]) for fit, held in folds]
    ).astype(np.int64)
    return _scores(counts, metrics.steering_classes(np.bincount(y, minlength=counts.shape[1])))


def _confusion(
    selection: Selection, support: Mask, part: Ints | slice, X: Floats, y: Ints
) -> metrics.Counts:
    known = selection.training.y[part]
    if np.ptp(known):
        predicted = selection.fit(support, part).predict(X[:, support], selection.config.cores)
    else:  # Under a time split, an early fold may have a single class to learn from.
        predicted = np.full(len(y), known[0])
    return metrics.confusion(y, predicted, len(selection.dataset.summary.classes))


def _scores(confusion: metrics.Counts, classes: Mask | None = None) -> list[float]:
    return [
        float(metrics.macro_f1(confusion, classes).mean()),
        float(metrics.worst_class_recall(confusion, classes).mean()),
    ]
