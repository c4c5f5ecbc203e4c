"""`auto` from start to end: subsets first, under one classifier; then classifiers, on the best."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.arrays import Fold
from ids_fs.config import RunConfig
from ids_fs.data.splits.partition import deal_folds
from ids_fs.detector.auto.judge import Contender, Judge
from ids_fs.detector.auto.recipes import recipes
from ids_fs.detector.auto.subsets import propose
from ids_fs.detector.checks import too_large
from ids_fs.detector.decision.fitting import DECISION_FOLDS, scorable_folds
from ids_fs.detector.remedies import Recipe
from ids_fs.detector.subset import Subset, subset_of
from ids_fs.detector.training import TrainingSet
from ids_fs.progress import Progress
from ids_fs.references import short_name
from ids_fs.search.sampling import subsample
from ids_fs.stats import metrics

ALL_COLUMNS = "all"
MOST_LOST = 0.001
"""Contenders that differ by more are told apart, however noisy the rare classes make the scores."""
MOST_REFITS = 4


def choose(
    config: RunConfig, training: TrainingSet, progress: Progress
) -> Iterator[tuple[Subset, Recipe]]:
    """The winner; then, for as long as the caller finds the model too large, smaller ones."""
    started, training = perf_counter(), training.without_absent_classes()
    candidates = training.candidates(config.unit)
    budget = candidates.budget(training.budget(config.max_cost))
    first, *others = recipes(config, len(training.classes))
    folds = _folds(config, training)
    judge = _judge(config, training, folds)

    def is_eligible(contender: Contender) -> bool:
        sizes = contender.subset.sum(), budget.cost(contender.subset), contender.model_bytes
        limits = config.max_features, config.max_cost, config.max_model_bytes
        return all(
            limit is None or size <= limit for size, limit in zip(sizes, limits, strict=True)
        )

    def best_of(contenders: list[Contender]) -> Contender:
        """The simplest of those that cannot be told from the leader."""
        finalists = [each for each in contenders if judge.is_finished(each) and is_eligible(each)]
        if not finalists:
            raise too_large(config, min(each.model_bytes for each in contenders))
        leader = max(finalists, key=judge.merit)
        close = [
            each
            for each in finalists
            if judge.merit(leader) - judge.merit(each)
            <= min(MOST_LOST, judge.standard_error(each, leader))
        ]
        return min(close, key=lambda c: (c.subset.sum(), budget.cost(c.subset), c.model_bytes))

    progress("Proposing subsets", 0, 1)
    reference = Contender(ALL_COLUMNS, np.ones(len(candidates), bool), first)
    with ThreadPoolExecutor(config.cores) as pool:
        subsets = judge.finish_during(reference, partial(propose, config, training, folds, pool))
    tried = [reference, *(Contender(name, s, first) for name, s in subsets.items() if not s.all())]
    judge.race(tried, is_eligible, reference, partial(progress, "Judging subsets"))
    best = best_of(tried)
    variants = [Contender(best.source, best.subset, recipe) for recipe in others]
    judge.race([*variants, best], is_eligible, best, partial(progress, "Judging classifiers"))
    tried += variants
    seconds, left = perf_counter() - started, tried
    for _ in range(MOST_REFITS):
        best = best_of(left)
        rows = [
            _row(judge, each, candidates.named(each.subset), budget.cost(each.subset))
            | {"chosen": each is best}
            | {"outcome": _outcome(judge, each, best, is_eligible(each) and each in left)}
            for each in tried
        ]
        subset = subset_of(config, training, best.subset, seconds)
        yield replace(subset, contenders=pd.DataFrame(rows)), best.recipe
        left = [each for each in left if each.model_bytes < 0.9 * best.model_bytes]
        if not any(judge.is_finished(each) and is_eligible(each) for each in left):
            return


def _folds(config: RunConfig, training: TrainingSet) -> list[Fold]:
    if folds := scorable_folds(training.y, training.folds(DECISION_FOLDS, config.seed)):
        return folds
    # In time order, the early rows may all be of one class.
    shares, rng = [1 / DECISION_FOLDS] * DECISION_FOLDS, np.random.default_rng(config.seed)
    return scorable_folds(training.y, deal_folds(training.y, training.blocks, shares, rng))


def _judge(config: RunConfig, training: TrainingSet, folds: list[Fold]) -> Judge:
    rng = np.random.default_rng([config.seed, 2])
    sample = subsample(training.y, config.setting("search_rows"), rng)
    return Judge(
        config, training, sample, scorable_folds(training.y[sample.rows], sample.folds(folds))
    )


def _row(judge: Judge, contender: Contender, names: tuple[str, ...], cost: float) -> dict[str, Any]:
    recipe, goal = contender.recipe, judge.goal
    confusion = np.sum(contender.counted, axis=0)
    alarms = metrics.false_alarm_rate(confusion, goal.benign)
    return {
        "source": contender.source,
        "classifier": short_name(recipe.config.classifier),
        "settings": ",".join(f"{name}={value}" for name, value in recipe.settings.items()),
        "remedy": short_name(recipe.config.remedy),
        "class_weight_power": recipe.weight_power,
        "n_features": len(names),
        "acquisition_cost": cost,
        "model_bytes": contender.model_bytes,
        "folds": len(contender.expected),
        "macro_f1": float(metrics.macro_f1(confusion)),
        "worst_class_recall": float(metrics.worst_class_recall(confusion, goal.steering)),
        "false_alarm_rate": float(alarms) if goal.benign.any() else np.nan,
        "objective": judge.objective(contender),
        "merit": judge.merit(contender),
        "features": names,
    }


def _outcome(judge: Judge, contender: Contender, best: Contender, within_limits: bool) -> str:
    if contender is best:
        return "chosen"
    if not within_limits:
        return "over a limit"
    return "not chosen" if judge.is_finished(contender) else "dropped early"
