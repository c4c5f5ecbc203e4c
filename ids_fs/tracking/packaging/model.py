"""A detector as an MLflow model, in the folder that `runs:/<id>/model` names."""

import platform
from importlib.metadata import packages_distributions, version
from pathlib import Path

import yaml
from mlflow import pyfunc
from mlflow.models import Model, ModelSignature
from mlflow.types import ColSpec, ParamSchema, ParamSpec, Schema

from ids_fs.detector import storage
from ids_fs.detector.estimator import Detector
from ids_fs.registry import AUTO, CLASSIFIERS
from ids_fs.tracking import schema
from ids_fs.tracking.packaging import serving
from ids_fs.tracking.packaging.bundle import write_bundle
from ids_fs.version import VERSION

LIBRARIES = (
    "joblib",
    "mlflow",
    "numpy",
    "pandas",
    "pyarrow",
    "scikit-learn",
    "scipy",
    "skops",
    "threadpoolctl",
)


def write_model(detector: Detector, artifacts: Path) -> None:
    """Write the model among a run's artifacts.

    It has no example, which would be real rows. Its signature declares no input columns: MLflow
    would drop each column that is spelled otherwise before the detector could recognise it.
    """
    folder = artifacts / schema.MODEL
    data = folder / schema.DETECTOR
    storage.save(detector, data)
    model = Model(
        signature=ModelSignature(
            outputs=Schema([ColSpec("string", "predicted")]),
            params=ParamSchema([ParamSpec(serving.SCORES, "boolean", False)]),
        ),
        metadata={
            "ids_fs_version": VERSION,
            "required_columns": list(detector.required_columns_),
            "classes": list(detector.outputs_),
        },
    )
    pyfunc.add_to_model(
        model,
        loader_module=write_bundle(serving.__name__, folder / "code"),
        data=schema.DETECTOR,
        code="code",
        conda_env="conda.yaml",
        python_env="python_env.yaml",
    )
    model.save(folder / "MLmodel")
    _write_environments(folder, _requirements(detector, data))


def _requirements(detector: Detector, data: Path) -> list[str]:
    names = set(LIBRARIES)
    if detector.classifier not in (None, AUTO, *CLASSIFIERS):
        providers = packages_distributions()  # This reads every installed package's files.
        types = [*storage.foreign_types(data), type(detector.estimator_).__module__]
        names.update(*(providers.get(name.partition(".")[0], ()) for name in types))
    elif type(detector.estimator_).__module__.startswith("lightgbm"):
        names.add("lightgbm")
    return [f"{name}=={version(name)}" for name in sorted(names)]


def _write_environments(folder: Path, requirements: list[str]) -> None:
    python = platform.python_version()
    conda = {
        "name": "ids-fs-model",
        "channels": ["conda-forge"],
        "dependencies": [f"python={python}", "pip", {"pip": requirements}],
    }
    virtual = {
        "python": python,
        "build_dependencies": ["pip"],
        "dependencies": ["-r requirements.txt"],
    }
    (folder / "requirements.txt").write_text(
        "".join(f"{line}\n" for line in requirements), encoding="utf-8"
    )
    (folder / "conda.yaml").write_text(yaml.safe_dump(conda), encoding="utf-8")
    (folder / "python_env.yaml").write_text(yaml.safe_dump(virtual), encoding="utf-8")
