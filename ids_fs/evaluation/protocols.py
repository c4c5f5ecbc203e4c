"""The protocols: which rows a detector is fitted on, and which it is scored on."""

from dataclasses import replace

import numpy as np

from ids_fs.arrays import Fold
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.detector.checks import check_methods, check_names
from ids_fs.detector.decision.fitting import check_false_alarm_budget
from ids_fs.detector.estimator import Detector
from ids_fs.detector.selection.choosing import choices
from ids_fs.detector.selection.rescoring import training_scores
from ids_fs.detector.subset import Subset
from ids_fs.detector.training import TrainingSet
from ids_fs.evaluation.caveats import class_notes
from ids_fs.evaluation.efficiency import with_efficiency
from ids_fs.evaluation.folds import fit_folds
from ids_fs.evaluation.front import score_front
from ids_fs.evaluation.importance import column_importance
from ids_fs.evaluation.result import HeldOut, RunResult
from ids_fs.evaluation.scoring import mean_metrics, predict_rows, score
from ids_fs.evaluation.zero_day import attacks_to_leave_out, leave_attacks_out
from ids_fs.progress import Progress, silent

COSTS = ("n_features", "feature_reduction", "acquisition_cost", "selection_seconds")


def evaluate(
    config: RunConfig, dataset: Dataset, progress: Progress = silent, *, timed: bool = True
) -> RunResult:
    """Select, fit and score under the run's protocol; if `timed`, measure latency and size too."""
    check_methods(config)
    check_names(config, dataset)
    protocol = {"cv": _nested_cv, "train": _train}.get(config.protocol, _holdout)
    result = protocol(config, dataset, progress)
    return with_efficiency(result, dataset) if timed else result


def _train(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    fold = splits.outer_holdout(dataset, config)
    training = TrainingSet.of(dataset, fold[0], config)
    check_false_alarm_budget(config, training)
    subset, _ = next(choices(config, training, progress))
    return _selected(config, dataset, [fold], training, subset)


def _holdout(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    train, test = fold = splits.outer_holdout(dataset, config)
    attacks = attacks_to_leave_out(dataset, fold) if config.protocol == "zero_day" else []
    training = TrainingSet.of(dataset, train, config)
    detector = Detector.of(config).fit_encoded(config, training, progress)
    held_out = score(dataset, [predict_rows(detector, dataset, test, train)])
    if config.score_front and (search := detector.subset_.search):
        front = score_front(config, dataset, fold, training, search, progress)
        held_out = replace(held_out, front_scores=front)
    if attacks:
        table = leave_attacks_out(config, dataset, fold, attacks, detector, progress)
        scores = {
            f"zero_day/{name}": share
            for name, share in zip(attacks, table["detection"], strict=True)
        }
        scores["zero_day_detection"] = table["detection"].mean()
        held_out = replace(held_out, zero_day=table, folds=held_out.folds.assign(**scores))
    return _scored(config, dataset, [fold], training, detector, held_out)


def _nested_cv(config: RunConfig, dataset: Dataset, progress: Progress) -> RunResult:
    folds = splits.outer_folds(dataset, config, config.folds, config.repeats)
    stage, n_fits = "Outer folds, then all rows", len(folds) + 1
    numbered = [(*fold, number) for number, fold in enumerate(folds)]
    outcomes = fit_folds(config, dataset, numbered, lambda n: progress(stage, n, n_fits), progress)
    subsets, predictions = zip(*outcomes, strict=True)
    # This fit runs alone, since its seconds are reported.
    training = TrainingSet.of(dataset, np.arange(len(dataset.codes)), config)
    detector = Detector.of(config).fit_encoded(config, training, progress)
    progress(stage, n_fits, n_fits)
    result = _scored(config, dataset, folds, training, detector, score(dataset, predictions))
    return replace(result, fold_subsets=subsets)


def _selected(
    config: RunConfig, dataset: Dataset, folds: list[Fold], training: TrainingSet, subset: Subset
) -> RunResult:
    return RunResult(
        config=config,
        data=dataset.summary,
        split_hash=splits.split_hash(folds),
        metrics={**subset.metrics, **training_scores(config, training, subset)},
        subset=subset,
        fold_subsets=(subset,),
        dropped={**dataset.summary.dropped, **training.encoder.dropped_},
        held_out=None,
        detector=None,
        efficiency={name: subset.metrics[name] for name in COSTS},
        notes=subset.notes,
    )


def _scored(
    config: RunConfig,
    dataset: Dataset,
    folds: list[Fold],
    training: TrainingSet,
    detector: Detector,
    held_out: HeldOut,
) -> RunResult:
    result = _selected(config, dataset, folds, training, detector.subset_)
    timing = {"fit_seconds": detector.fit_seconds_}
    return replace(
        result,
        metrics={**mean_metrics(held_out), **result.metrics, **timing},
        held_out=held_out,
        detector=detector,
        importance=column_importance(detector, dataset, training.rows, config.seed),
        efficiency={**result.efficiency, **timing},
        notes=(*class_notes(dataset, folds), *detector.notes_),
    )
