"""Find the few flow features and the imbalance remedy that catch every attack class."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from ids_fs.platforms import needing_openmp
from ids_fs.registry import SELECTORS
from ids_fs.version import VERSION

os.environ.setdefault("MLFLOW_DISABLE_TELEMETRY", "true")

__version__ = VERSION

if TYPE_CHECKING:
    from ids_fs.config import DataOptions as DataOptions
    from ids_fs.config import RunConfig as RunConfig
    from ids_fs.data.demo import make_demo as make_demo
    from ids_fs.data.encoding import FlowEncoder as FlowEncoder
    from ids_fs.data.loading import load_dataset as load_dataset
    from ids_fs.detector.estimator import Detector as Detector
    from ids_fs.errors import InputError as InputError
    from ids_fs.jobs.audit.job import audit as audit
    from ids_fs.jobs.compare.job import compare as compare
    from ids_fs.jobs.deploy.evaluate.job import evaluate as evaluate
    from ids_fs.jobs.deploy.export.job import export as export
    from ids_fs.jobs.deploy.predict import predict as predict
    from ids_fs.jobs.run.job import run as run
    from ids_fs.jobs.study.job import study as study
    from ids_fs.jobs.sweep.job import sweep as sweep
    from ids_fs.selectors.bat import BatSelector as BatSelector
    from ids_fs.selectors.boruta import BorutaSelector as BorutaSelector
    from ids_fs.selectors.grey_wolf import GreyWolfSelector as GreyWolfSelector
    from ids_fs.selectors.lightgbm import LightGBMSelector as LightGBMSelector
    from ids_fs.selectors.mutual_info import MutualInfoSelector as MutualInfoSelector
    from ids_fs.selectors.nsga2 import NSGA2Selector as NSGA2Selector
    from ids_fs.selectors.random import RandomSelector as RandomSelector
    from ids_fs.selectors.rfe import RFESelector as RFESelector

# Exports load on first use, so that a selector or `--help` never pays for MLflow.
_EXPORTS = {
    "Detector": "ids_fs.detector.estimator",
    "make_demo": "ids_fs.data.demo",
    "DataOptions": "ids_fs.config",
    "FlowEncoder": "ids_fs.data.encoding",
    "InputError": "ids_fs.errors",
    "RunConfig": "ids_fs.config",
    "audit": "ids_fs.jobs.audit.job",
    "compare": "ids_fs.jobs.compare.job",
    "evaluate": "ids_fs.jobs.deploy.evaluate.job",
    "export": "ids_fs.jobs.deploy.export.job",
    "load_dataset": "ids_fs.data.loading",
    "predict": "ids_fs.jobs.deploy.predict",
    "run": "ids_fs.jobs.run.job",
    "study": "ids_fs.jobs.study.job",
    "sweep": "ids_fs.jobs.sweep.job",
}
_SELECTORS = (row.estimator.split(":") for row in SELECTORS.values() if row.estimator)
_EXPORTS |= {name: module for module, name in _SELECTORS}
__all__ = sorted(_EXPORTS)


def __getattr__(name: str) -> object:
    if name not in _EXPORTS:
        raise AttributeError(f"module 'ids_fs' has no attribute {name!r}")
    with needing_openmp():
        return getattr(import_module(_EXPORTS[name]), name)


def __dir__() -> list[str]:
    return __all__
