"""What all groups of options share: parsing, errors and options that only sometimes apply."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from ids_fs.errors import InputError


def flag(option: str) -> str:
    """Spell an option as it is typed on the command line."""
    return "--" + option.replace("_", "-")


def underscored(options: Mapping[Any, Any]) -> dict[str, Any]:
    """Options under their names in Python, however they were spelled."""
    return {str(name).replace("-", "_"): value for name, value in options.items()}


def digest_of(plain_data: object) -> str:
    return hashlib.sha256(json.dumps(plain_data, sort_keys=True).encode()).hexdigest()[:16]


def did_you_mean(word: str, choices: list[str]) -> str:
    """A sentence that suggests the nearest choice, or nothing."""
    nearest = get_close_matches(word, choices, n=1)
    return f" Did you mean {nearest[0]!r}?" if nearest else ""


def read_yaml(path: str | Path, loader: type[yaml.SafeLoader] = yaml.SafeLoader) -> dict[str, Any]:
    """Read a user's YAML file of `name: value` lines."""
    try:
        text = Path(path).expanduser().read_bytes()
        content = yaml.load(text, loader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} must hold `name: value` lines.")
    for name, line in _repeated_keys(yaml.compose(text), set()):
        raise InputError(f"{path} has {name!r} twice (line {line}). Rename or remove one.")
    return {str(name): value for name, value in content.items()}


def _repeated_keys(node: yaml.Node | None, visited: set[yaml.Node]) -> Iterator[tuple[str, int]]:
    """YAML keeps only the last of two equal keys, which would lose the first in silence."""
    if not isinstance(node, yaml.CollectionNode) or node in visited:  # An alias repeats a node.
        return
    visited.add(node)
    children = node.value
    if isinstance(node, yaml.MappingNode):
        children = [value for _, value in node.value]
        names = set()
        for key, _ in node.value:
            if key.value in names and key.value != "<<":  # Every merge takes effect.
                yield key.value, key.start_mark.line + 1
            names.add(key.value)
    for child in children:
        yield from _repeated_keys(child, visited)


def _split_names(value: object) -> object:
    if isinstance(value, str):
        return [name.strip() for name in value.split(",") if name.strip()]
    return value


def parse_settings(value: Any) -> Any:
    """Accept `a=1,b=[2,3]` and YAML or JSON text beside a mapping."""
    if not isinstance(value, str):
        return value
    text = value if value.lstrip().startswith("{") else "{" + value.replace("=", ": ") + "}"
    try:
        settings = yaml.safe_load(text)
    except yaml.YAMLError:
        raise ValueError("write settings as name=value,name=value") from None
    return {name: _parse_setting(setting) for name, setting in settings.items()}


def _parse_setting(value: object) -> object:
    # YAML reads Python's `None` and `1e-3` as text.
    if not isinstance(value, str):
        return value
    try:
        return None if value == "None" else float(value)
    except ValueError:
        return value


def path_as_text(value: object) -> object:
    """Let a path object stand where a file name does."""
    return os.fspath(value) if isinstance(value, os.PathLike) else value


Names = Annotated[tuple[str, ...], BeforeValidator(_split_names)]
Settings = Annotated[dict[str, Any], BeforeValidator(parse_settings)]
FileName = Annotated[str | None, BeforeValidator(path_as_text)]


@dataclass(frozen=True)
class Only:
    """Marks an option that applies only while `option` has one of `values`.

    Elsewhere it is refused when it `promises` something that the run would not deliver, and
    otherwise left out.
    """

    option: str
    values: tuple[str, ...]
    promises: bool = False


class Sparse:
    """Marks an option that is stored only when it is set, so that runs and sweeps which were
    stored without it keep their identity."""


class Strict(BaseModel):
    """Frozen values, among which an unknown name is an error."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
    )


class Options(Strict):
    """A group of options, which raises `InputError` for bad values."""

    def __init__(self, **options: Any) -> None:
        try:
            super().__init__(**options)
        except ValidationError as error:
            raise InputError(" ".join(map(self._explain, error.errors()))) from None

    @classmethod
    def layered(cls, defaults: Mapping[str, Any], overrides: Mapping[str, Any]) -> Self:
        """Put `overrides` over `defaults`, leaving out the defaults that then no longer apply."""
        defaults, overrides = underscored(defaults), underscored(overrides)
        values = {name: field.default for name, field in cls.model_fields.items()}
        values |= defaults | overrides
        kept = {
            name: value
            for name, value in defaults.items()
            if not any(rule.option in overrides for rule in cls._unmet(name, values))
        }
        return cls(**kept | overrides)

    def replace(self, **changes: Any) -> Self:
        """A checked copy with some options changed."""
        return self.layered({name: getattr(self, name) for name in self.model_fields_set}, changes)

    def applies(self, option: str) -> bool:
        """Whether an option has any effect, given the others."""
        return not self._unmet(option, vars(self))

    def is_stored(self, option: str) -> bool:
        """Whether an option is part of what identifies a run."""
        field = type(self).model_fields[option]
        unset = Sparse in field.metadata and getattr(self, option) == field.default
        return self.applies(option) and not unset

    def ignored(self) -> list[str]:
        """The options that were given but have no effect."""
        return [name for name in self._changed() if not self.applies(name)]

    def _changed(self) -> list[str]:
        fields = type(self).model_fields
        conditional = (name for name in fields if self._rules(name))
        return [name for name in conditional if getattr(self, name) != fields[name].default]

    @model_validator(mode="after")
    def _refuse_empty_promises(self) -> Self:
        for name in self._changed():
            for rule in self._unmet(name, vars(self)):
                if rule.promises:
                    given = getattr(self, rule.option)
                    own = f", or set its own parameters with --{rule.option}-params"
                    raise ValueError(
                        f"{flag(name)} needs the {rule.option} {' or '.join(rule.values)}, not "
                        f"{given}. Change one of the two{own if ':' in given else ''}"
                    )
        return self

    @classmethod
    def _rules(cls, option: str) -> list[Only]:
        field = cls.model_fields.get(option)
        return [rule for rule in field.metadata if isinstance(rule, Only)] if field else []

    @classmethod
    def _unmet(cls, option: str, values: Mapping[str, Any]) -> list[Only]:
        return [rule for rule in cls._rules(option) if values[rule.option] not in rule.values]

    @classmethod
    def _explain(cls, problem: Mapping[str, Any]) -> str:
        message = str(problem["msg"]).removeprefix("Value error, ").rstrip(".")
        if not problem["loc"]:
            return f"{message}."
        name = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            return f"There is no option {name!r}.{did_you_mean(name, list(cls.model_fields))}"
        return f"{flag(name)} cannot be {problem['input']!r}: {message[0].lower()}{message[1:]}."
