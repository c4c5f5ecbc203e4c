"""The detector: raw flows in, class names out, fitted on training rows alone."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import NDArray

from ids_fs.arrays import Floats, Ints
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.data.encoding import FlowEncoder
from ids_fs.detector.classifiers import PREDICTION_CHUNK, Estimator, probabilities
from ids_fs.detector.training import TrainingSet


@dataclass(frozen=True, eq=False)
class Detector:
    """Classifies raw flows with the chosen columns."""

    encoder: FlowEncoder
    """Emits the chosen features only."""
    estimator: Estimator
    classes: tuple[str, ...]
    """The classes that had training rows, in the order of `predict_proba`'s columns."""
    weights: Floats
    """Each class's decision weight; all 1 unless the remedy is `thresholds`."""

    @property
    def required_columns(self) -> tuple[str, ...]:
        """The raw columns that flows must have."""
        return tuple(self.encoder.required_columns_)

    def predict(self, flows: pd.DataFrame, cores: int | None = None) -> NDArray[np.object_]:
        """Each flow's class name, worked out on all cores unless told otherwise."""
        best = self._scores(flows, cores).argmax(axis=1)
        names: NDArray[np.object_] = np.array(self.classes, dtype=object)[best]
        return names

    def predict_proba(self, flows: pd.DataFrame, cores: int | None = None) -> Floats:
        """Class probabilities times the decision weights, scaled to add up to 1 for each flow."""
        scores = self._scores(flows, cores)
        shares: Floats = scores / scores.sum(axis=1, keepdims=True)
        return shares

    def _scores(self, flows: pd.DataFrame, cores: int | None) -> Floats:
        X = self.encoder.transform(flows)
        cores = cores or (cpu_count() if len(X) > PREDICTION_CHUNK else 1)
        return probabilities(self.estimator, X, cores) * self.weights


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
        dataset_candidates=partial(_candidates, dataset, config),
    )


def _candidates(dataset: Dataset, config: RunConfig) -> list[str]:
    if config.unit == "column":
        return list(dataset.summary.kinds)
    return list(FlowEncoder.of(dataset).fit(dataset.X).get_feature_names_out())
