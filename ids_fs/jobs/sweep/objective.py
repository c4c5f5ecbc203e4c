"""One trial: a search on most of the training rows, judged on the rest."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from time import perf_counter
from typing import Any

from optuna import TrialPruned

from ids_fs.arrays import Ints
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.detector.selection.building import build_selector
from ids_fs.detector.selection.rescoring import score_subsets
from ids_fs.detector.training import TrainingSet
from ids_fs.jobs.sweep.space import Params, Space
from ids_fs.progress import Progress
from ids_fs.search.pareto import hypervolume

JUDGED_SHARE = 0.3
CHECKPOINTS = (1 / 3, 2 / 3)
"""The shares of the budget after which a trial may be pruned."""

Subsets = Sequence[tuple[str, ...]]
ShouldPrune = Callable[[int, float], bool]
"""Is told the value at a checkpoint's evaluations, and says whether to stop."""


@dataclass(frozen=True)
class TrialOutcome:
    value: float
    pruned: bool
    metrics: dict[str, float]


class Objective:
    """Judges all trials alike: the same rows, folds and seed, and one tree of unlimited depth.

    A search's own scores rise with its tree's depth and with k, so they never decide anything,
    not even pruning.
    """

    def __init__(self, space: Space, dataset: Dataset, train: Ints, size_weight: float) -> None:
        base = space.base
        searched, judged = splits.inner_holdout(dataset, base, train, JUDGED_SHARE, base.seed)
        self._training = TrainingSet.of(dataset, train[searched], base)
        self._X = self._training.encoder.transform(dataset.X.iloc[train[judged]])
        self._y = dataset.codes[train[judged]]
        self._space, self._judge_config = space, base.replace(tree_depth=0)
        self._keeps_front = base.selector == "nsga2"
        self.size_weight = size_weight if "k" in space.distributions else 0.0

    @property
    def description(self) -> str:
        if self._keeps_front:
            return "hypervolume"
        return f"macro-F1 minus {self.size_weight:g} a feature" if self.size_weight else "macro-F1"

    def __call__(
        self, options: Params, should_prune: ShouldPrune, progress: Progress
    ) -> TrialOutcome:
        config, budget = self._trial_config(options), self._space.evaluations
        checkpoints = [round(share * budget) for share in CHECKPOINTS]
        started = perf_counter()
        latest: dict[str, Any] = {}

        def watch(standing: Mapping[str, Any]) -> None:
            latest.update(standing)
            # Repeated subsets count too: the budget pays for them, though the cache answers.
            spent = (standing["generation"] + 1) * config.setting("population")
            progress("", spent, budget)
            unfinished = spent + config.setting("population") <= budget
            while unfinished and checkpoints and spent >= checkpoints[0]:
                if should_prune(checkpoints.pop(0), self._judge(standing["front"]())[0]):
                    raise TrialPruned

        selector: Any = build_selector(config, self._training)
        try:
            selector.fit(self._training.X, self._training.y, callback=watch)
            pruned = False
        except TrialPruned:
            pruned = True
        found = latest["front"]() if pruned or self._keeps_front else [selector.selected_]
        value, metrics = self._judge(found)
        costs = {"evaluations": latest["evaluations"], "seconds": perf_counter() - started}
        return TrialOutcome(value, pruned, metrics | costs)

    def _trial_config(self, options: Params) -> RunConfig:
        # The front is judged whole, and the compact pick would spend evaluations for nothing.
        pick = {"pick": "best_f1"} if self._keeps_front else {}
        return self._space.base.replace(**options, **pick)

    def _judge(self, best_first: Subsets) -> tuple[float, dict[str, float]]:
        """The value of some subsets, and the judged scores of the first."""
        subsets = best_first if self._keeps_front else best_first[:1]
        scores = score_subsets(self._judge_config, self._training, subsets, self._X, self._y)
        scores["n_features"] = [len(subset) for subset in subsets]
        first = {str(name): float(score) for name, score in scores.iloc[0].items()}
        if not self._keeps_front:
            return first["macro_f1"] - self.size_weight * first["n_features"], first
        macro_f1, worst, sizes = (
            scores[["macro_f1", "worst_class_recall", "n_features"]].to_numpy().T
        )
        n_candidates = len(self._training.candidates(self._judge_config.unit))
        return hypervolume(macro_f1, worst, 1 - sizes / n_candidates), first
