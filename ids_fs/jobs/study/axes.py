"""An option's values in a study file: lists that are axes, their entries, and paths."""

import json
import os
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ids_fs.config.base import underscored
from ids_fs.config.data import FILE_OPTIONS
from ids_fs.config.methods import as_plain_data
from ids_fs.errors import InputError

NAME_LISTS = ("keep", "drop", "features")
"""Options for which a list of names is one value, and only a list of lists is an axis."""
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")


@dataclass(frozen=True)
class AxisEntry:
    """A place on an axis that sets its own option, and maybe others with it."""

    label: str
    options: Mapping[str, Any]


def as_text(value: object) -> str:
    """An option's value in a name, spelled alike however it was written."""
    if isinstance(value, AxisEntry):
        return value.label
    if isinstance(value, Mapping):
        return ",".join(f"{name}={as_text(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value)) or "none"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return "none" if value is None else value if isinstance(value, str) else json.dumps(value)


def axis_of(option: str, value: object) -> list[Any] | None:
    """The values along an option's axis; None if it has a single value."""
    if not isinstance(value, list):
        return None
    if option in NAME_LISTS and not (value and all(isinstance(v, list | dict) for v in value)):
        if any(not item or isinstance(item, list) or "," in str(item) for item in value):
            raise InputError(
                f"{option}: {value} could be one value or several. Write [a, b] for two names "
                "together, and [[a], [a, b], []] for an axis."
            )
        return None
    if not value:
        raise InputError(f"{option} is an empty list, which gives no run. Give it a value.")
    if option == "data" or any(_sets_several(option, item) for item in value):
        return _entries(option, value)
    return value


def options_at(point: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a point's values stand for."""
    entries = (value.options for value in point.values() if isinstance(value, AxisEntry))
    plain = {name: value for name, value in point.items() if not isinstance(value, AxisEntry)}
    return {name: value for options in (*entries, plain) for name, value in options.items()}


def with_variables(path: object) -> Any:
    """A path with `$NAME` and `${NAME}` replaced, where the environment has that variable."""
    return os.path.expandvars(path) if isinstance(path, str) else path


def with_paths(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options, with the variables in their paths replaced."""
    paths = {name: with_variables(options[name]) for name in FILE_OPTIONS if name in options}
    for name, path in paths.items():
        unset = isinstance(path, str) and _VARIABLE.search(path)
        if unset and not Path(path).expanduser().exists():
            raise InputError(f"{name} is {path}, but the variable {unset[1]} is not set. Set it.")
    return {**options, **paths}


def _sets_several(option: str, item: object) -> bool:
    return isinstance(item, Mapping) and option in underscored(item)


def _entries(option: str, items: list[Any]) -> list[AxisEntry]:
    """Each goes by its own option's value, or its file's name, unless another shares that."""
    entries = [underscored(v) if _sets_several(option, v) else {option: v} for v in items]
    if option == "data" and any(isinstance(entry[option], Mapping) for entry in entries):
        raise InputError("Each mapping among data needs the key data: {data: PATH, target: NAME}.")
    labels = [as_text(as_plain_data(entry[option])) for entry in entries]
    short = [Path(label).name or label for label in labels] if option in FILE_OPTIONS else labels
    counts = Counter(short)
    return [
        AxisEntry(name if counts[name] == 1 else as_text(entry).removeprefix(f"{option}="), entry)
        for name, entry in zip(short, entries, strict=True)
    ]
