"""The loader module of the logged model: what `mlflow.pyfunc.load_model` and serving call."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from numpy.typing import NDArray

from ids_fs.detector import storage
from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError

SCORES = "scores"


@dataclass(frozen=True)
class ServedDetector:
    detector: Detector

    def predict(
        self, flows: Any, params: Mapping[str, Any] | None = None
    ) -> NDArray[np.object_] | pd.DataFrame:
        """Class names for a DataFrame, a list of records or a mapping of columns.

        With the parameter `scores`, a table of `predicted`, `confidence` and `attack_score`.
        """
        answer = self.detector.classify if (params or {}).get(SCORES) else self.detector.predict
        # MLflow's server makes each value of a JSON record an array without dimensions.
        if isinstance(flows, dict):
            flows = {name: np.atleast_1d(values) for name, values in flows.items()}
        try:
            return answer(flows if isinstance(flows, pd.DataFrame) else pd.DataFrame(flows))
        except InputError as error:
            # The server passes on the message of no other kind of error.
            raise MlflowException.invalid_parameter_value(str(error)) from None

    def get_raw_model(self) -> Detector:
        return self.detector


def _load_pyfunc(path: str) -> ServedDetector:
    return ServedDetector(storage.load(path))
