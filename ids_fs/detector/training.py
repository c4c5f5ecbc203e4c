"""The encoded training rows: all that selectors, remedies and classifiers may see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ids_fs.arrays import Floats, Fold, Ints, Mask


@dataclass(frozen=True, eq=False)
class TrainingSet:
    X: Floats
    """Finite float32 values."""
    y: Ints
    """Class codes; a class of the dataset may be absent."""
    names: tuple[str, ...]
    """The name of each encoded feature."""
    columns: tuple[str, ...]
    """The raw column behind each encoded feature."""
    discrete: Mask
    """Which encoded features are one-hot levels or presence flags."""
    tiers: tuple[str, ...]
    """The cost tier of each encoded feature."""
    tier_costs: Mapping[str, float]
    folds: Callable[[int, int], list[Fold]]
    """Gives inner folds that obey the run's split, for a number of folds and a seed."""
    holdout: Callable[[float, int], Fold]
    """Gives one such inner split, for a validation share and a seed."""
    dataset_candidates: Callable[[], Sequence[str]]
    """Gives the whole dataset's names in the run's unit, only to tell a mistyped name."""
