"""Sets the decision weights and the alert threshold, on out-of-fold probabilities."""

from collections.abc import Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import replace
from itertools import compress

import numpy as np

from ids_fs.arrays import Floats, Fold, Ints
from ids_fs.config import RunConfig
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.decision.thresholds import DecisionObjective, anneal_weights, tune_weights
from ids_fs.detector.methods import fitting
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
    if config.cores == 1 or config.classifier != "lightgbm" or not recipe.settings:
        decision, notes = fit_decision(recipe, training)
        return fit_recipe(recipe, training), decision, notes
    # The small boosters of `auto` gain nothing from threads, so their fits run side by side.
    each = replace(recipe, config=config.replace(jobs=config.cores // (DECISION_FOLDS + 1) or 1))
    with fitting(config.cores), ThreadPoolExecutor(config.cores) as pool:
        final = pool.submit(fit_recipe, each, training)
        decision, notes = fit_decision(each, training, pool)
        return final.result(), decision, notes


def fit_decision(
    recipe: Recipe, training: TrainingSet, pool: Executor | None = None
) -> tuple[Decision, list[str]]:
    """The decision weights and the alert threshold, for all classes, and notes on them."""
    config, budget = recipe.config, recipe.config.max_false_alarms
    decision = Decision(np.ones(len(training.classes)), training.benign)
    if not recipe.tunes_thresholds and budget is None:
        return decision if config.classifier in CLASSIFIERS else replace(decision, weights=None), []
    scores, rows = out_of_fold(recipe, training, _decision_folds(config, training), pool)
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
    folds = scorable_folds(training.y, _decision_folds(config, training))
    rows = np.concatenate([np.empty(0, int), *(held for _, held in folds)])
    found = len(np.unique(training.blocks[rows[training.benign[training.y[rows]]]]))
    if found < blocks_needed(budget):
        least = f"Raise it to {lowest_budget(found):g}, or add" if found > 5 else "Add"
        more = "benign groups" if config.split.startswith("group:") else "benign flows"
        raise InputError(
            f"Too few benign flows to promise --max-false-alarms {budget:g}: that takes "
            f"{blocks_needed(budget):,} independent ones among the training rows, and there are "
            f"{found:,}. Copies of a record count once, and so does a group. {least} {more}."
        )


def out_of_fold(
    recipe: Recipe, training: TrainingSet, folds: Sequence[Fold], pool: Executor | None = None
) -> tuple[Floats, Ints]:
    """Class probabilities of the rows that each fold holds out, and those rows."""
    n_classes, folds = len(training.classes), scorable_folds(training.y, folds)

    def score(fold: Fold) -> Floats:
        fit, held = fold
        fitted = fit_recipe(recipe, training.take(fit))
        return fitted.probabilities(training.X[held], n_classes, recipe.config.cores)

    scores = [np.empty((0, n_classes)), *(pool.map(score, folds) if pool else map(score, folds))]
    return np.concatenate(scores), np.concatenate([np.empty(0, int), *(held for _, held in folds)])


def scorable_folds(y: Ints, folds: Sequence[Fold]) -> list[Fold]:
    """Without the rows of a class that a fold never saw, which would only mislead."""
    known = [(fit, held[np.isin(y[held], y[fit])]) for fit, held in folds]
    return [(fit, held) for fit, held in known if len(held) and np.ptp(y[fit])]


def _decision_folds(config: RunConfig, training: TrainingSet) -> list[Fold]:
    return training.folds(DECISION_FOLDS, config.seed)
