"""A detector on disk: a JSON description beside the classifier in skops' format. Never a pickle."""

import json
import os
import sys
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from weakref import WeakKeyDictionary
from zipfile import BadZipFile

import numpy as np

from ids_fs.data.encoding import FlowEncoder
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.estimator import Detector
from ids_fs.detector.prediction import Estimator
from ids_fs.errors import InputError
from ids_fs.platforms import command_line, needing_openmp
from ids_fs.references import REFERENCE, Reference, file_modules

FORMAT = 2
TRUST_VARIABLE = "IDS_FS_TRUST"
DESCRIPTION_FILE = "detector.json"
CLASSIFIER_FILE = "classifier.skops"
FILES = (DESCRIPTION_FILE, CLASSIFIER_FILE)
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

_sized: WeakKeyDictionary[Decision, dict[str, bytes]] = WeakKeyDictionary()
"""A run sizes its detector and then saves it; this spares serialising a forest twice.
Each fit makes a new decision, so that is the key."""


def save(detector: Detector, folder: str | Path) -> None:
    """Write a detector into a folder, which is made if need be."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in (_sized.pop(detector.decision_, None) or _files(detector)).items():
        Path(folder, name).write_bytes(content)


def stored_bytes(detector: Detector) -> int:
    """The size of what `save` writes."""
    _sized[detector.decision_] = _files(detector)
    return sum(map(len, _sized[detector.decision_].values()))


def load(folder: str | Path, trust: str | None = None) -> Detector:
    """Read a detector that `save` wrote, without running any code from the folder.

    `trust` names, with commas between them, the other types that it may hold. By default the
    environment does.
    """
    skops = _skops()
    trusted = [*TRUSTED_TYPES, *_named_types(trust or os.environ.get(TRUST_VARIABLE, ""))]
    try:
        description = json.loads(Path(folder, DESCRIPTION_FILE).read_bytes())
        _check_format(description["format"])
        try:
            with needing_openmp():
                estimator = skops.load(Path(folder, CLASSIFIER_FILE), trusted=trusted)
        except skops.exceptions.UntrustedTypesFoundException:
            raise _untrusted(foreign_types(folder), trusted, description.get("files", {})) from None
        classes, weights = description["classes"], description["weights"]
        outputs = getattr(estimator, "classes_", classes)
        if not len(outputs) == len(classes) == len(weights or classes):
            raise ValueError("its two files do not belong together")
        encoder = FlowEncoder.from_dict(description["encoder"])
        decision = Decision(
            weights and np.array(weights, float),
            np.isin(classes, description.get("benign", [])),
            description.get("alert_threshold"),
        )
        detector = Detector().assemble(encoder, estimator, classes, decision)
        detector.summary_ = description.get("summary")
        return detector
    except InputError:
        raise
    except (OSError, BadZipFile, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"The stored detector is damaged, or ids_fs did not write it ({error}). "
            "Make the run again."
        ) from None


def foreign_types(folder: str | Path) -> list[str]:
    """The types of a stored classifier that no built-in one holds, as `module.Name`."""
    found = _skops().get_untrusted_types(file=Path(folder, CLASSIFIER_FILE))
    return [name for name in found if name not in TRUSTED_TYPES]


def _skops() -> ModuleType:
    """Its import walks through scikit-learn, which would load Dask and PyTorch if installed."""
    adapters = {f"sklearn.externals.array_api_compat.{name}" for name in ("cupy", "dask", "torch")}
    hidden = set() if "skops.io" in sys.modules else adapters - sys.modules.keys()
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        return import_module("skops.io")
    finally:
        for name in hidden:
            sys.modules.pop(name, None)


def _named_types(trust: str) -> Iterator[str]:
    """As skops spells them. What the user names as `module:Name` or `file.py:Name` is imported."""
    for name in filter(None, map(str.strip, trust.split(","))):
        if REFERENCE.fullmatch(name):
            found = Reference.parse(name).load()
            definition = found if hasattr(found, "__name__") else type(found)
            name = f"{definition.__module__}.{definition.__name__}"
        yield name


def _untrusted(foreign: list[str], trusted: list[str], files: Mapping[str, str]) -> InputError:
    def as_typed(name: str) -> str:
        module, _, kind = name.rpartition(".")
        return f"{files[module]}:{kind}" if module in files else name

    if any(name.endswith(".<lambda>") for name in foreign):
        return InputError(
            "The stored classifier holds a lambda, which cannot be loaded. Define that function "
            "with `def`, and make the run again."
        )
    needed = command_line(",".join(map(as_typed, foreign)))
    lacking = ", ".join(as_typed(name) for name in foreign if name not in trusted)
    version = " A file must be as it was in the run, which keeps a copy under code/." * bool(files)
    return InputError(
        f"The stored classifier holds types that are not built in ({lacking}), so it was not "
        f"loaded. If you trust them, name them: --trust {needed}, or set {TRUST_VARIABLE}.{version}"
    )


def _check_format(version: int) -> None:
    if version > FORMAT:
        raise InputError(
            f"The detector is stored in format {version}, and this release reads up to {FORMAT}. "
            "Upgrade ids-fs."
        )


def classifier_bytes(estimator: Estimator) -> bytes:
    return bytes(_skops().dumps(estimator))


def _files(detector: Detector) -> dict[str, bytes]:
    decision = detector.decision_
    description = {
        "format": FORMAT,
        "classes": list(map(str, detector.outputs_)),
        "weights": None if decision.weights is None else decision.weights.tolist(),
        "benign": list(map(str, detector.outputs_[decision.benign])),
        "alert_threshold": decision.alert_threshold,
        "encoder": detector.encoder_.to_dict(),
        "summary": detector.summary_,
    }
    if modules := file_modules(detector.estimator_):
        description["files"] = {each.__name__: Path(str(each.__file__)).name for each in modules}
    return {
        DESCRIPTION_FILE: json.dumps(description, indent=1).encode(),
        CLASSIFIER_FILE: classifier_bytes(detector.estimator_),
    }
