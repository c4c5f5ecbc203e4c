"""The detector: raw flows in, class names out, fitted on training rows alone."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from joblib import cpu_count
from numpy.typing import NDArray

from ids_fs.arrays import Floats
from ids_fs.data.encoding import FlowEncoder
from ids_fs.detector.prediction import PREDICTION_CHUNK, Estimator, probabilities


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
