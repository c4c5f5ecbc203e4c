"""Scores chosen subsets with the search tree, on rows or folds that no search has seen."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Ints
from ids_fs.config import RunConfig
from ids_fs.detector.selection.building import tree_settings
from ids_fs.detector.subset import Subset
from ids_fs.detector.training import TrainingSet
from ids_fs.search.redundancy import redundancy_in
from ids_fs.search.sampling import subsample
from ids_fs.search.scorer import SubsetScorer
from ids_fs.selectors.candidates import Candidates

TRAIN_CV_FOLDS, TRAIN_CV_ROWS = 3, 200_000


def score_subsets(
    config: RunConfig,
    training: TrainingSet,
    subsets: Sequence[tuple[str, ...]],
    X_new: Floats,
    y_new: Ints,
    *,
    every_class: bool = False,
) -> pd.DataFrame:
    """Score the search tree, fitted on all training rows, on other rows."""
    candidates, tree = training.candidates(config.unit), tree_settings(config)
    scorer = SubsetScorer(
        np.concatenate([training.X, X_new]),
        np.concatenate([training.y, y_new]),
        [(np.arange(len(training.y)), len(training.y) + np.arange(len(y_new)))],
        candidates.owners,
        balanced=tree["class_weight"] == "balanced",
        every_class=every_class,
        max_depth=tree["max_depth"],
        n_threads=config.cores,
    )
    scores = scorer.score([np.isin(candidates.names, subset) for subset in subsets])
    return pd.DataFrame([score.objectives for score in scores])


def training_scores(config: RunConfig, training: TrainingSet, subset: Subset) -> dict[str, float]:
    """Rescore any subset alike: one class-weighted tree, on folds that no search has seen."""
    support, owners = subset.support, training.candidates(config.unit).owners
    kept = Candidates(subset.features, np.unique(owners[support], return_inverse=True)[1])
    rng = np.random.default_rng([config.seed, 1])
    folds = training.folds(TRAIN_CV_FOLDS, int(rng.integers(2**31)))
    sample = subsample(training.y, TRAIN_CV_ROWS, rng)
    X = training.X.compress(support, axis=1)[sample.rows]
    scorer = SubsetScorer(
        X,
        training.y[sample.rows],
        sample.folds(folds),
        kept.owners,
        row_weights=sample.weights,
        balanced=True,
        n_threads=config.cores,
    )
    everything = np.ones(len(kept), bool)
    (score,) = scorer.score([everything])
    return {
        **{f"train_cv/{name}": value for name, value in score.objectives.items()},
        "redundancy": redundancy_in(X, kept.members)(everything),
    }
