"""Sets the decision weights and the alert threshold, on out-of-fold probabilities."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np

from ids_fs.arrays import Floats, Fold, Ints
from ids_fs.config import RunConfig
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.decision.thresholds import DecisionObjective, anneal_weights, tune_weights
from ids_fs.detector.parallel import is_forest, map_fits, most_at_once
from ids_fs.detector.remedies import FittedClassifier, Recipe, fit_recipe
from ids_fs.detector.training import TrainingSet
from ids_fs.errors import InputError
from ids_fs.registry import AUTO, CLASSIFIERS
from ids_fs.stats.false_alarms import alert_threshold, blocks_needed, lowest_budget
from ids_fs.stats.metrics import MIN_CLASS_ROWS, Counts, steering_classes

DECISION_FOLDS = 3


def fit_with_decision(
    recipe: Recipe, training: TrainingSet
) -> tuple[FittedClassifier, Decision, list[str]]:
    """The classifier on all rows, its decision, and notes on the decision."""
    config = recipe.config
    decision = Decision(np.ones(len(training.classes)), training.benign)
    if not recipe.tunes_thresholds and config.max_false_alarms is None:
        if config.classifier not in CLASSIFIERS:
            decision = replace(decision, weights=None)
        return fit_recipe(recipe, training), decision, []
    fitted, scores, rows = fit_with_folds(recipe, training, _decision_folds(config, training))
    return fitted, *_tuned(decision, recipe, training, scores, rows)


def fit_with_folds(
    recipe: Recipe, training: TrainingSet, folds: Sequence[Fold]
) -> tuple[FittedClassifier, Floats, Ints]:
    """The classifier on all rows, the probabilities of the rows that folds hold out, those rows."""
    n_classes, folds = len(training.classes), scorable_folds(training.y, folds)

    def fit(config: RunConfig, fold: Fold | None) -> Any:
        own = replace(recipe, config=config)
        if fold is None:
            return fit_recipe(own, training)
        fitted = fit_recipe(own, training.take(fold[0]))
        return fitted.probabilities(training.X[fold[1]], n_classes, config.cores)

    if is_forest(recipe.config) or most_at_once(recipe.config, training.X.shape) == 1:
        # In this order, only one classifier is in memory at a time.
        *scores, fitted = (fit(recipe.config, fold) for fold in [*folds, None])
    else:  # The longest fit starts first.
        fitted, *scores = map_fits(fit, recipe.config, [None, *folds], training.X.shape)
    return fitted, np.concatenate([np.empty((0, n_classes)), *scores]), _held_rows(folds)


def _tuned(
    decision: Decision, recipe: Recipe, training: TrainingSet, scores: Floats, rows: Ints
) -> tuple[Decision, list[str]]:
    """With the weights and the alert threshold that suit some rows' scores, and notes on them."""
    config, budget = recipe.config, recipe.config.max_false_alarms
    y, notes = training.y[rows], []
    if recipe.tunes_thresholds:
        objective = objective_of(config, training, np.bincount(y, minlength=len(training.classes)))
        tune = anneal_weights if recipe.anneals else tune_weights
        decision = replace(decision, weights=tune(scores, y, objective, config.seed))
        if untuned := ", ".join(compress(training.classes, ~objective.steering)):
            notes.append(
                f"With under {MIN_CLASS_ROWS} rows to tune on, no threshold was set for: {untuned}."
            )
    if budget is not None:
        benign = training.benign[y]
        alerts = decision.alert_scores(scores[benign])
        threshold = alert_threshold(alerts, training.blocks[rows[benign]], budget)
        decision = replace(decision, alert_threshold=threshold)
        if threshold >= 1:
            notes.append(
                "More benign flows than --max-false-alarms allows get the highest attack score, "
                "so no flow raises an alert. Use a classifier with finer scores, such as lightgbm."
            )
    return decision, notes


def objective_of(config: RunConfig, training: TrainingSet, class_rows: Counts) -> DecisionObjective:
    if not config.applies("recall_weight"):  # `auto` judges by them under any remedy.
        config = RunConfig(selector=AUTO)
    weights = config.recall_weight, config.setting("false_alarm_weight")
    return DecisionObjective(*weights, training.benign, steering_classes(class_rows))


def check_false_alarm_budget(config: RunConfig, training: TrainingSet) -> None:
    """Refuse a budget that the benign training rows are too few to vouch for."""
    if (budget := config.max_false_alarms) is None:
        return
    if not training.benign.any():
        raise InputError("--max-false-alarms needs a benign class. Name it with --benign.")
    rows = _held_rows(scorable_folds(training.y, _decision_folds(config, training)))
    found = len(np.unique(training.blocks[rows[training.benign[training.y[rows]]]]))
    if found < blocks_needed(budget):
        least = f"Raise it to {lowest_budget(found):g}, or add" if found > 5 else "Add"
        more = "benign groups" if config.split.startswith("group:") else "benign flows"
        raise InputError(
            f"Too few benign flows to promise --max-false-alarms {budget:g}: that takes "
            f"{blocks_needed(budget):,} independent ones among the training rows, and there are "
            f"{found:,}. Copies of a record count once, and so does a group. {least} {more}."
        )


def scorable_folds(y: Ints, folds: Sequence[Fold]) -> list[Fold]:
    """Without the rows of a class that a fold never saw, which would only mislead."""
    known = [(fit, held[np.isin(y[held], y[fit])]) for fit, held in folds]
    return [(fit, held) for fit, held in known if len(held) and np.ptp(y[fit])]


def _held_rows(folds: Sequence[Fold]) -> Ints:
    return np.concatenate([np.empty(0, int), *(held for _, held in folds)])


def _decision_folds(config: RunConfig, training: TrainingSet) -> list[Fold]:
    return training.folds(DECISION_FOLDS, config.seed)
