"""The encoded training rows: all that selectors, remedies and classifiers may see."""

from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.config import DataOptions
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.data.encoding import FlowEncoder
from ids_fs.data.fingerprints import take_fingerprints
from ids_fs.search.costs import Budget
from ids_fs.selectors.candidates import Candidates


@dataclass(frozen=True, eq=False)
class TrainingSet:
    encoder: FlowEncoder
    X: Floats
    """Finite float32 values."""
    y: Ints
    """Positions in `classes`, some of which may have no row here."""
    classes: tuple[str, ...]
    _dataset: Dataset
    _rows: Ints
    _options: DataOptions
    fold: int | None = None
    """Which outer fold these rows train, where a run has several."""
    _dealt: dict[tuple[int, int], list[Fold]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, dataset: Dataset, rows: Ints, options: DataOptions, fold: int | None = None
    ) -> Self:
        """Fit the encoder on some rows of a dataset, and encode them."""
        flows = dataset.X.iloc[rows]
        encoder = FlowEncoder.of(dataset).fit(flows)
        X, y = encoder.transform(flows), dataset.codes[rows]
        return cls(encoder, X, y, dataset.summary.classes, dataset, rows, options, fold)

    @property
    def benign(self) -> Mask:
        """Which of the classes raise no alert."""
        return np.array([name in self._dataset.summary.benign for name in self.classes])

    @property
    def blocks(self) -> Ints:
        return self._dataset.blocks[self._rows]

    @property
    def rows(self) -> Ints:
        """Positions in the dataset."""
        return self._rows

    @property
    def discrete(self) -> Mask:
        """Which encoded features are one-hot levels or presence flags."""
        return self.encoder.discrete_

    def candidates(self, unit: str) -> Candidates:
        names = list(self.encoder.get_feature_names_out())
        return Candidates.of(names, self.encoder.columns_ if unit == "column" else None)

    def budget(self, max_cost: float | None) -> Budget:
        """With a tier for each encoded feature."""
        tiers = tuple(self._dataset.tiers[column] for column in self.encoder.columns_)
        return Budget(tiers, self._dataset.tier_costs, max_cost)

    def folds(self, n_folds: int, seed: int) -> list[Fold]:
        """Inner folds that obey the run's split. The search and the decision ask for the same."""
        if (n_folds, seed) not in self._dealt:
            dealt = splits.inner_folds(self._dataset, self._options, self._rows, n_folds, seed)
            self._dealt[n_folds, seed] = dealt
        return list(self._dealt[n_folds, seed])

    def holdout(self, share: float, seed: int) -> Fold:
        """One such inner split."""
        return splits.inner_holdout(self._dataset, self._options, self._rows, share, seed)

    def fingerprints(self) -> dict[str, Any] | None:
        return take_fingerprints(self._dataset, self._rows, self.X)

    def take(self, part: Ints) -> Self:
        return replace(self, X=self.X[part], y=self.y[part], _rows=self._rows[part], _dealt={})

    def restrict(self, support: Mask) -> Self:
        """The same rows, with some of the encoded features."""
        X = self.X if support.all() else self.X[:, support]
        return replace(self, encoder=self.encoder.restrict(support), X=X)

    def without_absent_classes(self) -> Self:
        """A class that only test rows have must not even change the length of an array."""
        codes, y = np.unique(self.y, return_inverse=True)
        return replace(self, y=y, classes=tuple(self.classes[code] for code in codes))
