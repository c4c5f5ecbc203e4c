"""A detector on disk: a JSON description beside the classifier in skops' format. Never a pickle."""

import json
from pathlib import Path
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np

from ids_fs.data.encoding import FlowEncoder
from ids_fs.detector.pipeline import Detector
from ids_fs.errors import InputError

FORMAT = 1
DESCRIPTION_FILE = "detector.json"
CLASSIFIER_FILE = "classifier.skops"
TRUSTED_TYPES = (
    "collections.OrderedDict",
    "lightgbm.basic.Booster",
    "lightgbm.sklearn.LGBMClassifier",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.neural_network._stochastic_optimizers.AdamOptimizer",
    "sklearn.neural_network._stochastic_optimizers.SGDOptimizer",
    "sklearn.tree._tree.Tree",
)
"""What the classifiers hold beyond the arrays and scikit-learn estimators that skops trusts."""

_sized: WeakKeyDictionary[Detector, dict[str, bytes]] = WeakKeyDictionary()
"""A run sizes its detector and then saves it; this spares serialising a forest twice."""


def save(detector: Detector, folder: str | Path) -> None:
    """Write a detector into a folder, which is made if need be."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in (_sized.pop(detector, None) or _files(detector)).items():
        Path(folder, name).write_bytes(content)


def stored_bytes(detector: Detector) -> int:
    """The size of what `save` writes."""
    _sized[detector] = _files(detector)
    return sum(map(len, _sized[detector].values()))


def load(folder: str | Path) -> Detector:
    """Read a detector that `save` wrote, without running any code from the folder."""
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    try:
        description = json.loads(Path(folder, DESCRIPTION_FILE).read_bytes())
        _check_format(description["format"])
        detector = Detector(
            encoder=FlowEncoder.from_dict(description["encoder"]),
            estimator=skops.io.load(Path(folder, CLASSIFIER_FILE), trusted=list(TRUSTED_TYPES)),
            classes=tuple(description["classes"]),
            weights=np.array(description["weights"], dtype=np.float64),
        )
        if not len(detector.estimator.classes_) == len(detector.classes) == len(detector.weights):
            raise ValueError("its two files do not belong together")
    except InputError:
        raise
    except UntrustedTypesFoundException:
        found = skops.io.get_untrusted_types(file=Path(folder, CLASSIFIER_FILE))
        foreign = ", ".join(name for name in found if name not in TRUSTED_TYPES)
        raise InputError(
            f"The stored classifier holds types that ids_fs never writes ({foreign}), so it was "
            "not loaded. Make the run again to get a model that you can trust."
        ) from None
    except (OSError, BadZipFile, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The stored detector is damaged, or ids_fs did not write it ({error}). "
            "Make the run again."
        ) from None
    return detector


def _check_format(version: int) -> None:
    if version > FORMAT:
        raise InputError(
            f"The detector is stored in format {version}, and this release reads up to {FORMAT}. "
            "Upgrade ids-fs."
        )


def _files(detector: Detector) -> dict[str, bytes]:
    import skops.io

    description = {
        "format": FORMAT,
        "classes": detector.classes,
        "weights": detector.weights.tolist(),
        "encoder": detector.encoder.to_dict(),
    }
    return {
        DESCRIPTION_FILE: json.dumps(description, indent=1).encode(),
        CLASSIFIER_FILE: skops.io.dumps(detector.estimator),
    }
