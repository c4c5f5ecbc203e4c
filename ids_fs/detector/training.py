"""The encoded training rows: all that selectors, remedies and classifiers may see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.data.encoding import FlowEncoder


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


def training_set(
    dataset: Dataset, rows: Ints, config: RunConfig
) -> tuple[FlowEncoder, TrainingSet]:
    """Fit the encoder on some rows of a dataset, and encode them."""
    flows = dataset.X.iloc[rows]
    encoder = FlowEncoder.of(dataset).fit(flows)
    return encoder, TrainingSet(
        X=encoder.transform(flows),
        y=dataset.codes[rows],
        names=tuple(encoder.get_feature_names_out()),
        columns=tuple(encoder.columns_),
        discrete=encoder.discrete_,
        tiers=tuple(dataset.tiers[column] for column in encoder.columns_),
        tier_costs=dataset.tier_costs,
        folds=partial(splits.inner_folds, dataset, config, rows),
        holdout=partial(splits.inner_holdout, dataset, config, rows),
        dataset_candidates=partial(candidate_names, dataset, config.unit),
    )


def candidate_names(dataset: Dataset, unit: str) -> list[str]:
    """What the whole dataset offers in a unit."""
    if unit == "column":
        return list(dataset.summary.kinds)
    return list(FlowEncoder.of(dataset).fit(dataset.X).get_feature_names_out())
