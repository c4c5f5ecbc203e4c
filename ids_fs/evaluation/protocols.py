"""The protocols: which rows a detector is fitted on, and which it is scored on."""

from dataclasses import replace

import numpy as np

from ids_fs.arrays import Fold, Ints
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.detector import classifiers
from ids_fs.detector.subset import Subset
from ids_fs.evaluation import scoring
from ids_fs.evaluation.caveats import class_notes
from ids_fs.evaluation.efficiency import with_efficiency
from ids_fs.evaluation.fitting import Fitted, Selection, choose, fit_detector
from ids_fs.evaluation.front import score_front
from ids_fs.evaluation.result import HeldOut, RunResult
from ids_fs.progress import Progress, silent

COSTS = ("n_features", "feature_reduction", "acquisition_cost", "selection_seconds")


def evaluate(
    config: RunConfig, dataset: Dataset, progress: Progress = silent, *, timed: bool = True
) -> RunResult:
    """Select, fit and score under the run's protocol; if `timed`, measure latency and size too."""
    classifiers.check(config)
    protocol = {"holdout": _holdout, "cv": _nested_cv, "train": _train}[config.protocol]
    result = protocol(config, dataset, progress)
    return with_efficiency(result, dataset) if timed else result


def _train(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    train, test = splits.outer_holdout(dataset, config)
    return _selected(choose(config, dataset, train, progress), [(train, test)])


def _holdout(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    train, test = splits.outer_holdout(dataset, config)
    folds = [(train, test)]
    selection = choose(config, dataset, train, progress)
    fitted = fit_detector(selection, progress)
    held_out = scoring.score(dataset, folds, [fitted.predict(dataset, test, config.cores)])
    held_out = replace(held_out, front_scores=score_front(selection, test, progress))
    return _scored(selection, folds, fitted, held_out)


def _nested_cv(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    folds = splits.outer_folds(dataset, config, config.folds, config.repeats)
    stage, n_fits = "Outer folds, then all rows", len(folds) + 1
    outcomes = []
    for done, fold in enumerate(folds):
        progress(stage, done, n_fits)
        outcomes.append(_outer_fold(config, dataset, fold, progress))
    subsets, predicted = zip(*outcomes, strict=True)
    progress(stage, len(folds), n_fits)
    selection = choose(config, dataset, np.arange(len(dataset.codes)), progress)
    fitted = fit_detector(selection, progress)
    progress(stage, n_fits, n_fits)
    result = _scored(selection, folds, fitted, scoring.score(dataset, folds, predicted))
    return replace(result, fold_subsets=subsets)


def _outer_fold(
    config: RunConfig, dataset: Dataset, fold: Fold, progress: Progress
) -> tuple[Subset, Ints]:
    """Only the subset and the predictions outlive this call, not the classifier."""
    train, test = fold
    selection = choose(config, dataset, train, progress)
    return selection.subset, fit_detector(selection, progress).predict(dataset, test, config.cores)


def _selected(selection: Selection, folds: list[Fold]) -> RunResult:
    data, subset = selection.dataset.summary, selection.subset
    return RunResult(
        config=selection.config,
        data=data,
        split_hash=splits.split_hash(folds),
        metrics=dict(subset.metrics),
        subset=subset,
        fold_subsets=(subset,),
        dropped={**data.dropped, **selection.encoder.dropped_},
        held_out=None,
        detector=None,
        efficiency={name: subset.metrics[name] for name in COSTS},
        notes=subset.notes,
    )


def _scored(
    selection: Selection, folds: list[Fold], fitted: Fitted, held_out: HeldOut
) -> RunResult:
    result = _selected(selection, folds)
    timing = {"fit_seconds": fitted.seconds}
    return replace(
        result,
        metrics={**scoring.mean_metrics(held_out), **result.metrics, **timing},
        held_out=held_out,
        detector=fitted.detector,
        efficiency={**result.efficiency, **timing},
        notes=(*class_notes(selection.dataset, folds), *result.notes, *fitted.model.notes),
    )
