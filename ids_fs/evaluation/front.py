"""Scores every subset of a front with the search tree and the final classifier."""

import numpy as np
import pandas as pd

from ids_fs.arrays import Fold, Ints, Mask
from ids_fs.config import RunConfig
from ids_fs.data.dataset import Dataset
from ids_fs.detector.estimator import Detector
from ids_fs.detector.remedies import Recipe
from ids_fs.detector.selection.building import search_folds
from ids_fs.detector.selection.rescoring import score_subsets
from ids_fs.detector.subset import SearchRecord
from ids_fs.detector.training import TrainingSet
from ids_fs.evaluation.scoring import predict_rows
from ids_fs.progress import Progress
from ids_fs.stats import metrics

SCORES = list(metrics.HEADLINE)


def score_front(
    config: RunConfig,
    dataset: Dataset,
    holdout: Fold,
    training: TrainingSet,
    search: SearchRecord,
    progress: Progress,
) -> pd.DataFrame:
    """Score the front on the search's folds and on the test rows, after the pick was made."""
    (train, test), classes = holdout, list(training.classes)

    def confusion(part: TrainingSet, support: Mask, rows: Ints) -> Ints:
        if np.ptp(part.y):
            detector = Detector.of(config).fit_recipe(Recipe(config), part.restrict(support))
            predicted = (
                predict_rows(detector, dataset, rows).predicted.set_categories(classes).codes
            )
        else:  # Under a time split, an early fold may have a single class to learn from.
            predicted = np.full(len(rows), part.y[0])
        return metrics.confusion(dataset.codes[rows], predicted, len(classes))

    front, candidates = search.front.reset_index(drop=True), training.candidates(config.unit)
    folds = search_folds(config, training)
    if (rows := search.skewed_rows) is not None:
        folds = [(np.intersect1d(fit, rows), np.intersect1d(held, rows)) for fit, held in folds]
    # As in the search: the mean over its folds, on its classes.
    steering = metrics.steering_classes(np.bincount(training.y, minlength=len(classes)))
    inner, held_out = [], []
    for done, features in enumerate(front["features"], start=1):
        support = candidates.support(np.isin(candidates.names, features))
        by_fold = [confusion(training.take(fit), support, train[held]) for fit, held in folds]
        inner.append(_scores(np.stack(by_fold), steering))
        held_out.append(_scores(confusion(training, support, test)))
        progress("Scoring the front", done, len(front))
    X, y = training.encoder.transform(dataset.X.iloc[test]), dataset.codes[test]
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


def _scores(confusion: metrics.Counts, classes: Mask | None = None) -> list[float]:
    return [float(metrics.METRICS[key].function(confusion, classes).mean()) for key in SCORES]
