"""Makes the estimator that a run's selector, remedy or classifier stands for."""

import inspect
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import copy
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.base import clone
from sklearn.pipeline import Pipeline

from ids_fs.arrays import Mask
from ids_fs.config import RunConfig
from ids_fs.config.base import did_you_mean
from ids_fs.config.methods import CLASS, FROM_THE_RUN, FUNCTION, changed_settings, map_settings
from ids_fs.detector.prediction import Estimator, thread_limits
from ids_fs.errors import InputError
from ids_fs.platforms import needing_openmp
from ids_fs.references import Reference
from ids_fs.registry import BUILTINS


def build_method(config: RunConfig, role: str, classes: Sequence[str] = ()) -> Estimator | None:
    """The unfitted estimator with the user's settings, the seed and the cores, if there is one.

    It will be fitted on codes, which are positions in `classes`.
    """
    name, given = getattr(config, role), getattr(config, f"{role}_params")
    row = BUILTINS[role].get(name)
    if row and not row.estimator:
        if given:
            raise InputError(f"{name} has no settings. Leave out --{role}-params.")
        return None
    if fixed := FROM_THE_RUN.keys() & {setting.rpartition("__")[2] for setting in given}:
        setting = min(fixed)
        raise InputError(f"Use {FROM_THE_RUN[setting]}, not {setting} in --{role}-params.")
    settings = {key: _build_setting(config, value) for key, value in given.items()}
    if row:
        recipe = getattr(row, "settings", {})
        with needing_openmp():
            estimator = resolve_name(str(row.estimator))(**recipe)
        _check_names(name, settings, [*estimator.get_params(), *getattr(row, "other_settings", ())])
        estimator.set_params(**settings)
    else:
        estimator = _instantiate(config, name, settings)
    for setting, by_name in settings_by_class(estimator).items() if classes else ():
        by_code = {code: by_name[c] for code, c in enumerate(classes) if c in by_name}
        estimator.set_params(**{setting: by_code})
    return _with_seed_and_cores(estimator, config)


def settings_by_class(estimator: Estimator) -> dict[str, dict[str, Any]]:
    """The settings, at any depth, that hold a value for each class name."""
    return {
        name: {str(label): item for label, item in value.items()}
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] in ("class_weight", "sampling_strategy")
        and isinstance(value, Mapping)
    }


def support_of(selector: Estimator, n_features: int) -> Mask:
    """What a fitted selector keeps. A pipeline's features are followed by their names."""
    if not isinstance(selector, Pipeline):
        support: Mask = selector.get_support()
        return support
    names = [f"x{place}" for place in range(n_features)]
    kept = selector.get_feature_names_out(names)
    if not np.isin(kept, names).all():
        raise InputError(
            "The selector's pipeline makes new features. It may only scale and select."
        )
    return np.isin(names, kept)


def offer(estimator: Estimator, **settings: Any) -> Estimator:
    """Set those of the settings that an estimator has."""
    known = estimator.get_params(deep=False)
    return estimator.set_params(**{name: v for name, v in settings.items() if name in known})


@contextmanager
def fitting(cores: int) -> Iterator[None]:
    """Where a method is fitted. Its jobs are threads: a process could not import a user's file."""
    with thread_limits(cores), parallel_config("threading"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "'n_jobs' has no effect", FutureWarning)
        # A forest that draws as many rows as there are says this of a tiny file.
        warnings.filterwarnings("ignore", r"Using the fractional value max_samples=1\.0 ")
        yield


def _build_setting(config: RunConfig, value: Any) -> Any:
    build = partial(_build_setting, config)
    if isinstance(value, Mapping) and isinstance(value.get(CLASS), Reference):
        settings = {name: build(item) for name, item in value.items() if name != CLASS}
        return _instantiate(config, value[CLASS], settings)
    if isinstance(value, Reference):
        return value.load() if inspect.isfunction(value.load()) else _instantiate(config, value, {})
    if isinstance(value, Mapping) and isinstance(value.get(FUNCTION), Reference):
        settings = {name: build(item) for name, item in value.items() if name != FUNCTION}
        return partial(build(value[FUNCTION]), **settings)
    return map_settings(build, value)


def _instantiate(config: RunConfig, name: Reference, settings: Mapping[str, Any]) -> Estimator:
    target = name.load()
    fits = hasattr(target, "fit") or hasattr(target, "fit_resample")
    if not (fits and hasattr(target, "get_params") and hasattr(target, "set_params")):
        raise InputError(
            f"{name} is not a scikit-learn estimator. Name a class that extends "
            "sklearn.base.BaseEstimator and has `fit`."
        )
    if not inspect.isclass(target):
        target, settings = type(target), {**changed_settings(target), **settings}
    parameters = inspect.signature(target).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    arguments = {p.name: settings[p.name] for p in named if p.name in settings}
    for missing in (p.name for p in named if p.default is p.empty and p.name not in arguments):
        if missing != "estimator" or name is config.classifier:
            raise InputError(f"{name} needs a value for {missing!r}. Give it among its settings.")
        arguments[missing] = build_method(config, "classifier")
    estimator = target(**arguments)
    if not any(p.kind is p.VAR_KEYWORD for p in parameters):
        _check_names(name, settings, list(estimator.get_params()))
    return clone(estimator).set_params(**{k: v for k, v in settings.items() if k not in arguments})


def _check_names(method: str, given: Mapping[str, Any], names: list[str]) -> None:
    known = sorted(set(names) - set(FROM_THE_RUN))
    for name in given:
        if name not in known:
            hint = did_you_mean(name, known) or f" It has {', '.join(known) or 'none'}."
            raise InputError(f"{method} has no setting {name!r}.{hint}")


def _takes_seed(function: Any) -> bool:
    return callable(function) and "random_state" in inspect.signature(function).parameters


def _with_seed_and_cores(estimator: Estimator, config: RunConfig) -> Estimator:
    """Every part gets the seed. One part gets the cores, or they would multiply."""
    names = sorted(estimator.get_params(), key=lambda name: name.count("__"))
    seeds = [name for name in names if name.rpartition("__")[2] == "random_state"]
    jobs = [name for name in names if name.rpartition("__")[2] == "n_jobs"]
    cores = dict.fromkeys(jobs, 1) | dict.fromkeys(jobs[:1], config.cores)
    estimator.set_params(**dict.fromkeys(seeds, config.seed), **cores)
    for name, value in estimator.get_params().items():
        if hasattr(value, "get_n_splits") and getattr(value, "shuffle", True):
            estimator.set_params(**{name: (splitter := copy(value))})
            splitter.random_state = config.seed
        elif name.endswith("score_func") and _takes_seed(value):
            estimator.set_params(**{name: partial(value, random_state=config.seed)})
    return estimator
