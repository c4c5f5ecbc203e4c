"""What all selectors share: checked input, candidates made of features, and a budget."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.errors import InputError
from ids_fs.features import names_of
from ids_fs.progress import Progress, silent
from ids_fs.search.costs import Budget
from ids_fs.search.sampling import subsample
from ids_fs.selectors.candidates import Candidates, FeatureGroups

RandomState = int | np.random.RandomState | None

_SIGNS_OF_RAW_FLOWS = ("could not convert", "Cannot cast", "Input X contains")
"""How scikit-learn, numpy and pandas start to complain of text, gaps and infinities."""


@dataclass(frozen=True)
class Problem:
    """The checked arguments of one fit."""

    X: Floats
    y: Ints
    candidates: Candidates
    budget: Budget
    rng: np.random.Generator
    n_threads: int
    progress: Progress = silent

    def seed(self) -> int:
        return int(self.rng.integers(2**31))

    def subsampled(self, max_rows: int | None) -> Self:
        return self.on_rows(subsample(self.y, max_rows, self.rng).rows)

    def on_rows(self, rows: Ints) -> Self:
        return self if len(rows) == len(self.y) else replace(self, X=self.X[rows], y=self.y[rows])


class Selector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """A selector of candidates: single features, or groups that are taken whole."""

    feature_groups: FeatureGroups
    budget: Budget | None
    random_state: RandomState

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> Any:
        """The names of the chosen features, also where an encoder gave them with an array."""
        check_is_fitted(self, "support_")
        return super().get_feature_names_out(
            self._names if input_features is None else input_features
        )

    def _problem(self, X: ArrayLike, y: ArrayLike) -> Problem:
        try:
            values, labels = validate_data(self, X, y, dtype=np.float32, ensure_min_samples=2)
        except ValueError as error:
            cause = str(error).splitlines()[0].rstrip(".")
            if not cause.startswith(_SIGNS_OF_RAW_FLOWS):
                raise
            raise InputError(
                f"A selector takes finite numbers only ({cause}). Encode the flows first with "
                "ids_fs.FlowEncoder."
            ) from None
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y has one class, {classes[0]}; selection needs two or more.")
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(values.shape[1])])
        self._names, columns = names_of(X) or (tuple(names), None)
        groups = columns if self.feature_groups is None else self.feature_groups
        candidates = Candidates.of(self._names, groups)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        n_threads = effective_n_jobs(getattr(self, "n_jobs", None))
        return Problem(values, codes, candidates, candidates.budget(self.budget), rng, n_threads)

    def _keep(self, problem: Problem, subset: Mask) -> Self:
        self.selected_ = problem.candidates.named(subset)
        self.support_ = problem.candidates.support(subset)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self, "support_")
        return self.support_

    def _check_counts(self, **minimums: int) -> None:
        for name, minimum in minimums.items():
            if (value := getattr(self, name)) is not None:
                check_scalar(value, name, Integral, min_val=minimum)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class DirectSelector(Selector):
    """Chooses from the rows alone, without folds."""

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Choose features from the rows of `X` and their classes `y`."""
        problem = self._problem(X, y)
        return self._keep(problem, self._choose(problem))

    @abstractmethod
    def _choose(self, problem: Problem) -> Mask:
        """The chosen candidates."""


class RankingSelector(DirectSelector):
    """Takes the `k` candidates with the highest scores.

    A subclass implements `_score(problem)`, which gives one number for each candidate.
    """

    k: int

    def _choose(self, problem: Problem) -> Mask:
        self._check_counts(k=1)
        self.scores_ = self._score(problem)
        return problem.budget.take(np.argsort(-self.scores_, kind="stable"), self.k)

    @abstractmethod
    def _score(self, problem: Problem) -> Floats:
        """Each candidate's merit."""
