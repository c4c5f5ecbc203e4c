"""What the searching selectors share: folds, the scorer, and the record of the search."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils import check_consistent_length

from ids_fs.arrays import Fold
from ids_fs.data.splits.partition import deal_folds
from ids_fs.errors import InputError
from ids_fs.progress import Progress, silent
from ids_fs.search.pareto import hypervolume, non_dominated
from ids_fs.search.sampling import subsample
from ids_fs.search.scorer import Score, SubsetScorer
from ids_fs.selectors.base import Problem, Selector

ClassWeight = Literal["balanced", "sample"] | None
Callback = Callable[[Mapping[str, Any]], None]


class WrapperSelector(Selector):
    """Searches for a subset by fitting a classifier on each one that it tries.

    A subclass implements `_search(problem, scorer, record)`. It scores subsets with `scorer`, calls
    `record()` after each generation, and returns the score of the subset to keep.
    """

    generations: int
    cv: Any
    estimator: Any
    max_depth: int | None
    class_weight: ClassWeight
    max_rows: int | None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        callback: Callback | None = None,
        progress: Progress = silent,
    ) -> Self:
        """Search on the rows of `X` and their classes `y`.

        Parameters
        ----------
        groups : array-like of shape (n_samples,), optional
            Rows of one group stay on one side of each fold.
        callback : callable, optional
            Called with each new row of `history_`, in which `front` is a function that lists the
            non-dominated subsets so far. It may raise to end the search.
        progress : callable, optional
            Called with a stage's name, its finished steps and its total steps, during the work
            that comes before and after the generations.
        """
        self._check_counts(max_depth=1, max_rows=2, generations=1, population=2)
        problem, scorer = self._scorer(replace(self._problem(X, y), progress=progress), groups)
        history: list[dict[str, float]] = []

        def front() -> list[tuple[str, ...]]:
            rows = self._front(_table(problem, scorer.archive))
            return list(rows.sort_values("macro_f1", ascending=False, kind="stable")["features"])

        def record() -> None:
            history.append({"generation": len(history), **_standing(scorer)})
            if callback:
                callback({**history[-1], "front": front})

        picked = self._search(problem, scorer, record)
        n_searched = history[-1]["evaluations"]
        self.history_ = pd.DataFrame(history)
        self.archive_ = _table(problem, scorer.archive)
        self.archive_["stage"] = np.where(self.archive_.index < n_searched, "search", "pick")
        self.pareto_front_ = self._front(self.archive_)
        self.all_features_ = scorer.measure([np.ones(scorer.n_candidates, bool)])[0].objectives
        return self._keep(problem, picked.subset)

    @property
    def n_steps(self) -> int:
        """How often `fit` calls its callback."""
        return self.generations

    @abstractmethod
    def _search(self, problem: Problem, scorer: SubsetScorer, record: Callable[[], None]) -> Score:
        """Find the subset to keep, calling `record` after each generation."""

    def _front(self, archive: pd.DataFrame) -> pd.DataFrame:
        return archive[non_dominated(self._objectives(archive))]

    def _objectives(self, archive: pd.DataFrame) -> Any:
        return archive[["macro_f1", "worst_class_recall", "n_features"]].to_numpy() * [1, 1, -1]

    def _scorer(self, problem: Problem, groups: ArrayLike | None) -> tuple[Problem, SubsetScorer]:
        """The problem on the rows that the search uses, and their scorer."""
        if self.class_weight not in (None, "balanced", "sample"):
            raise InputError("class_weight must be None, 'balanced' or 'sample'.")
        folds = self._folds(problem, groups)
        sample = subsample(problem.y, self.max_rows, problem.rng)
        problem, self.rows_ = problem.on_rows(sample.rows), sample.rows
        return problem, SubsetScorer(
            problem.X,
            problem.y,
            sample.folds(folds),
            problem.candidates.owners,
            row_weights=None if self.class_weight == "sample" else sample.weights,
            balanced=self.class_weight == "balanced",
            max_depth=self.max_depth,
            estimator=self.estimator,
            n_threads=problem.n_threads,
        )

    def _folds(self, problem: Problem, groups: ArrayLike | None) -> list[Fold]:
        if not isinstance(self.cv, Integral):
            splitter = check_cv(self.cv, problem.y, classifier=True)
            return list(splitter.split(problem.X, problem.y, groups))
        self._check_counts(cv=2)
        check_consistent_length(problem.y, groups)
        n_folds = int(self.cv)
        blocks = np.arange(len(problem.y)) if groups is None else pd.factorize(np.ravel(groups))[0]
        return deal_folds(problem.y, blocks, [1 / n_folds] * n_folds, problem.rng)


def _standing(scorer: SubsetScorer) -> dict[str, float]:
    scores = [(s.macro_f1, s.worst_class_recall, s.size) for s in scorer.archive]
    macro_f1, worst, sizes = np.array(scores).T
    return {
        "evaluations": len(scores),
        "macro_f1": float(macro_f1.max()),
        "worst_class_recall": float(worst.max()),
        "hypervolume": hypervolume(macro_f1, worst, 1 - sizes / scorer.n_candidates),
    }


def _table(problem: Problem, scores: Sequence[Score]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "features": [problem.candidates.named(score.subset) for score in scores],
            "macro_f1": [score.macro_f1 for score in scores],
            "worst_class_recall": [score.worst_class_recall for score in scores],
            "n_features": [score.size for score in scores],
            "acquisition_cost": [problem.budget.cost(score.subset) for score in scores],
        }
    )
