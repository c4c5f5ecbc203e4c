"""Scores `auto`'s contenders out of fold, and drops the hopeless ones after each fold.

A rare class has so few rows that counting right answers would mostly pick the luckiest contender.
So the judge counts expected answers: each row adds its probabilities to the confusion matrix.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.config import RunConfig
from ids_fs.detector.decision.fitting import objective_of
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.parallel import is_forest, map_threads, most_at_once, side_by_side
from ids_fs.detector.remedies import Recipe, fit_recipe
from ids_fs.detector.storage import classifier_bytes
from ids_fs.detector.training import TrainingSet
from ids_fs.search.sampling import Sample
from ids_fs.stats import metrics

COLUMN_PRICE, MEGABYTE_PRICE = 0.0005, 0.001
"""What a column, and a megabyte of the model, must earn in the objective."""
FOREST_PRICE = 0.02
"""A forest's votes and a booster's probabilities compare only roughly, so it must win clearly."""
HOPELESS = 0.01
"""A contender is dropped if it trails the leader by this and two standard errors."""
JUDGED_POWER = 0.5
"""Probabilities are reweighted to this power of the class weights, so that all compare alike."""
_GROUPS, _REPLICATES = 50, 200
_Result = TypeVar("_Result")


@dataclass(eq=False)
class Contender:
    source: str
    subset: Mask
    recipe: Recipe
    expected: list[Floats] = field(default_factory=list)
    """For each fold so far, and each of some random groups of its rows, the expected confusion."""
    counted: list[Floats] = field(default_factory=list)
    """For each fold so far, the confusion of the likeliest answers."""
    model_bytes: int = 0
    """Of the first fold's classifier. The one on all rows may be larger."""

    @property
    def price(self) -> float:
        sizes = COLUMN_PRICE * self.subset.sum() + MEGABYTE_PRICE * self.model_bytes / 1e6
        return float(sizes + FOREST_PRICE * is_forest(self.recipe.config))


def _calibrated(votes: Floats, y: Ints) -> Floats:
    """Sharpened as far as helps the Brier score. More would flatter a forest on noisy data."""
    sharpened = [normalize(votes**power, "l1") for power in (1, 1.5, 2, 3)]
    truth = np.eye(votes.shape[1])[y]
    best: Floats = min(sharpened, key=lambda shares: ((shares - truth) ** 2).sum())
    return best


class Judge:
    """All contenders meet on one subsample, whose rows are weighted back to stand for all."""

    def __init__(
        self, config: RunConfig, training: TrainingSet, sample: Sample, folds: list[Fold]
    ) -> None:
        self._config, self._counts, self._folds = config, sample.weights, folds
        self._rows, self._candidates = training.take(sample.rows), training.candidates(config.unit)
        self._at_once = most_at_once(config, self._rows.X.shape)
        self._cores = config.cores if self._at_once == 1 else 1
        self._class_rows = np.bincount(training.y)
        self.goal = objective_of(config, training, self._class_rows)

    def race(
        self,
        contenders: Sequence[Contender],
        is_eligible: Callable[[Contender], bool],
        reference: Contender,
        report: Callable[[int, int], None],
    ) -> None:
        """Score fold by fold. Some contenders may be ahead, and the `reference` always finishes."""
        running, total = list(contenders), len(self._folds) * len(contenders)

        def report_from(before: int, done: int) -> None:
            report(before + done, total)

        for number in range(len(self._folds)):
            behind = [each for each in running if len(each.expected) == number]
            count = partial(report_from, number * len(contenders))
            with side_by_side():
                map_threads(self._score_next_fold, behind, self._at_once, count)
            rivals = [each for each in running if is_eligible(each)]
            merits = {each: self.merit(each, number + 1) for each in rivals}
            leader = max(rivals, key=merits.__getitem__, default=reference)
            running = [
                each
                for each in running
                if each is reference
                or (
                    each in rivals
                    and merits[leader] - merits[each]
                    <= HOPELESS + 2 * self.standard_error(each, leader, number + 1)
                )
            ]
        report(total, total)

    def finish_during(self, contender: Contender, work: Callable[[], _Result]) -> _Result:
        """Score a contender on all folds with a core that the other work leaves idle."""

        def finish() -> None:
            while not self.is_finished(contender):
                self._score_next_fold(contender)

        tasks: list[Callable[[], Any]] = [work, finish]
        with side_by_side():
            result: _Result = map_threads(lambda task: task(), tasks, self._at_once)[0]
        return result

    def is_finished(self, contender: Contender) -> bool:
        return len(contender.expected) == len(self._folds)

    def objective(self, contender: Contender, n_folds: int | None = None) -> float:
        return float(self._objective(np.sum(contender.expected[:n_folds], axis=(0, 1))))

    def merit(self, contender: Contender, n_folds: int | None = None) -> float:
        return self.objective(contender, n_folds) - contender.price

    def standard_error(self, one: Contender, other: Contender, n_folds: int | None = None) -> float:
        """Of the difference in their objectives, by a paired bootstrap over the groups of rows."""
        groups = np.array([np.concatenate(each.expected[:n_folds]) for each in (one, other)])
        drawn = np.random.default_rng(0).exponential(size=(_REPLICATES, groups.shape[1]))
        return float(np.diff(self._objective(np.tensordot(drawn, groups, (1, 1))), axis=1).std())

    def _objective(self, confusions: Floats) -> Floats:
        """The run's own objective, made steadier.

        A tiny class counts in macro-F1 by its share of enough rows. The lowest third of the
        recalls stands for the worst, since decision weights can trade among them.
        """
        goal, shares = self.goal, np.minimum(self._class_rows / metrics.MIN_CLASS_ROWS, 1)
        judged = shares * (confusions.sum(-1) > 0)
        recalls = np.where(judged > 0, metrics.recalls(confusions), 1)[..., goal.steering]
        lowest = np.sort(recalls)[..., : -(-recalls.shape[-1] // 3)]
        value: Floats = (
            np.average(metrics.f1_scores(confusions), axis=-1, weights=judged)
            + goal.recall_weight * lowest.mean(-1)
            - goal.false_alarm_weight * metrics.false_alarm_rate(confusions, goal.benign)
        )
        return value

    def _score_next_fold(self, contender: Contender) -> None:
        fit, held = self._folds[len(contender.expected)]
        rows = self._rows.restrict(self._candidates.support(contender.subset))
        recipe = replace(contender.recipe, config=contender.recipe.config.replace(jobs=self._cores))
        fitted = fit_recipe(recipe, rows.take(fit), self._counts)
        if not contender.expected:
            with suppress(Exception):  # A user's classifier may hold what cannot be stored.
                contender.model_bytes = len(classifier_bytes(fitted.estimator))
        y, n_classes = rows.y[held], len(self._counts)
        shares = self._shares(recipe, fitted.probabilities(rows.X[held], n_classes, self._cores), y)
        cells = rows.blocks[held] % _GROUPS * n_classes + y
        adding = sparse.coo_array(
            (self._counts[y], (cells, np.arange(len(y)))), (_GROUPS * n_classes, len(y))
        )
        contender.expected.append((adding @ shares).reshape(_GROUPS, n_classes, n_classes))
        counted = metrics.confusion(y, shares.argmax(axis=1), n_classes)
        contender.counted.append(counted * self._counts[:, None])

    def _shares(self, recipe: Recipe, probabilities: Floats, y: Ints) -> Floats:
        """Near what the finished detector would give, after its decision weights and its budget."""
        power = recipe.weight_power - JUDGED_POWER if recipe.tunes_thresholds else 0.0
        decision = Decision(self._class_rows**power, self.goal.benign)
        if is_forest(recipe.config):
            probabilities = _calibrated(probabilities, y)
        shares, benign = decision.shares(probabilities), decision.benign[y]
        if (budget := self._config.max_false_alarms) and benign.any():
            scores = decision.attack_scores(probabilities)
            threshold = np.quantile(
                scores[benign], 1 - budget, weights=self._counts[y[benign]], method="inverted_cdf"
            )
            shares[scores <= threshold] = decision.benign / decision.benign.sum()
        return shares
