"""The options that name a selector, a remedy or a classifier, and hold its settings.

An instance becomes its class and the settings that differ from the defaults, as if the user had
typed them. An estimator among the settings is `module:Name`, or `{class: module:Name, ...}`.
"""

import inspect
import re
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator

from ids_fs.config.base import Settings, did_you_mean, parse_settings
from ids_fs.errors import InputError
from ids_fs.references import REFERENCE, Reference
from ids_fs.registry import AUTO, BUILTINS, PARAMETER_OPTIONS, SELECTORS

CLASS, FUNCTION = "class", "function"
FROM_THE_RUN = {"n_jobs": "--jobs", "random_state": "--seed"}


def named_methods(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same options, with each method as a built-in name or a `Reference`."""
    named = dict(options)
    for role in BUILTINS.keys() & options.keys():
        method, settings = options[role], f"{role}_params"
        if isinstance(method, str):
            named[role] = _from_text(role, method)
        elif inspect.isclass(method):
            named[role] = Reference.to(method)
        elif hasattr(method, "get_params"):
            own = _described(method)
            named[role] = own.pop(CLASS)
            named[settings] = own | parse_settings(options.get(settings, {}))
        else:
            raise InputError(
                f"The {role} must be a name or a scikit-learn estimator, not {method!r}."
            )
    return _with_selector_options(named)


def references_in(value: object) -> Iterator[Reference]:
    if isinstance(value, Reference):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from references_in(item)


def map_settings(function: Any, value: Any) -> Any:
    """Apply a function to each item of a mapping, a list or a tuple. Anything else stays."""
    if isinstance(value, Mapping):
        return {name: function(item) for name, item in value.items()}
    return type(value)(map(function, value)) if type(value) in (list, tuple) else value


def _from_text(role: str, name: str) -> str:
    if isinstance(name, Reference) or name in (*BUILTINS[role], AUTO):
        return name
    if not REFERENCE.fullmatch(name):
        known = list(BUILTINS[role])
        raise InputError(
            f"--{role} cannot be {name!r}.{did_you_mean(name, known)} Choose {', '.join(known)}, "
            "or name a class as module:Name or file.py:Name."
        )
    return Reference.parse(name)


def _with_selector_options(options: dict[str, Any]) -> dict[str, Any]:
    """A built-in selector's setting that has an option of its own is stored as that option."""
    selector = SELECTORS.get(options.get("selector", "nsga2"))
    if selector is None or "selector_params" not in options:
        return options
    others = {}
    for name, value in parse_settings(options["selector_params"]).items():
        if (option := PARAMETER_OPTIONS.get(name, name)) in selector.options and value is not None:
            options[option] = value
        else:
            others[name] = value
    return options | {"selector_params": others}


def _described(value: Any) -> Any:
    """A setting, with a `Reference` for each class and function in it."""
    if inspect.isclass(value) or inspect.isfunction(value):
        return Reference.to(value) if inspect.isfunction(value) else value
    if isinstance(value, partial) and inspect.isfunction(value.func) and not value.args:
        return _described({FUNCTION: value.func, **value.keywords})
    if type(value) is str and re.fullmatch(r"<\w+ [0-9a-f]{32}>|.*:.*<(lambda|locals)>.*", value):
        raise ValueError(f"{value} stands for a Python object. Give that object again, in Python")
    if hasattr(value, "get_params"):
        return {CLASS: Reference.to(type(value)), **_described(changed_settings(value))}
    if type(value) is str and (found := REFERENCE.fullmatch(value)):
        # XGBoost has settings such as `multi:softprob`.
        is_reference = "." in found["module"] or found["name"][0].isupper()
        return Reference.parse(value) if is_reference else value
    return map_settings(_described, value)


def changed_settings(estimator: Any) -> dict[str, Any]:
    """An estimator's settings, but for its defaults and those that the run decides."""
    try:
        usual = type(estimator)().get_params(deep=False)
    except TypeError:  # It has required arguments.
        usual = {p.name: p.default for p in inspect.signature(type(estimator)).parameters.values()}
    return {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if name not in FROM_THE_RUN and repr(value) != repr(usual.get(name))
    }


def as_plain_data(value: Any) -> Any:
    """An option's value as it is shown and stored."""
    if isinstance(value, Mapping | list | tuple):
        return map_settings(as_plain_data, value)
    if inspect.isclass(value) or inspect.isfunction(value):
        return str(Reference.to(value))
    if hasattr(value, "get_params"):
        return as_plain_data(_described(value))
    if hasattr(value, "tolist"):
        return value.tolist()
    if value is None or isinstance(value, int | float):
        return value
    if isinstance(value, str):
        return str(value)
    from joblib import hash as content_hash  # The object's own text may be only its address.

    return f"<{type(value).__name__} {content_hash(value)}>"


MethodName = Annotated[str, PlainValidator(lambda name: name), PlainSerializer(str)]
MethodSettings = Annotated[Settings, AfterValidator(_described), PlainSerializer(as_plain_data)]
