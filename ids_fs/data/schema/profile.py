"""Profiles: what is known about a dataset, as YAML files of the package or of the user."""

import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, Field, ValidationError, model_validator

from ids_fs.config.base import Names, Strict, did_you_mean, read_yaml
from ids_fs.data.dataset import Missing
from ids_fs.data.reading.names import listing, match_names, name_key
from ids_fs.errors import InputError

Role = Literal[
    "numeric",
    "flag",
    "category",
    "text",
    "address",
    "port",
    "time",
    "id",
    "row_number",
    "label",
    "ignore",
]
_KNOWN_HEADER = 0.9
"""The share of a profile's columns that a header must have to be recognised."""


class Tier(Strict):
    """Columns that one parser gives, and what running it costs."""

    cost: float = Field(ge=0)
    columns: Names = ()

    @model_validator(mode="before")
    @classmethod
    def _cost_alone(cls, value: object) -> object:
        return value if isinstance(value, dict) else {"cost": value}


class Costs(Strict):
    tiers: dict[str, Tier] = Field({})


class File(Strict):
    """One of a dataset's official files."""

    name: str
    url: str | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-fA-F]{64}$")

    @model_validator(mode="after")
    def _checked_if_downloaded(self) -> Self:
        if self.url and not self.sha256:
            raise ValueError("a file with a url needs its sha256")
        if Path(self.name).is_absolute() or ".." in Path(self.name).parts:
            raise ValueError("a file's name must lie within the dataset's folder")
        return self


def _one_or_several(names: object) -> object:
    return () if names is None else names if isinstance(names, list | tuple) else [names]


class Profile(Costs):
    name: str = Field("", pattern=r"^[^/\\]*$")
    target: str | None = None
    benign: Annotated[tuple[str, ...], BeforeValidator(_one_or_several)] = ()
    blank_label: str | None = None
    """The label of the rows whose target is blank."""
    missing: Missing = "median"
    columns: Names = ()
    """The header. It names the columns of a file that has none."""
    roles: dict[Role, Names] = Field({})
    other_columns: Literal["detect", "numeric"] = "detect"
    """The role of those of `columns` that `roles` does not list."""
    classes: dict[str, Names] = Field({})
    """The labels that each class gathers, by name or by a pattern with `*`."""
    files: tuple[File, ...] = ()
    test_files: tuple[File, ...] = ()
    homepage: str = ""
    terms: str = ""

    @model_validator(mode="after")
    def _one_place_each(self) -> Self:
        for what, groups in (("role", self.roles.values()), ("class", self.classes.values())):
            names = [name.casefold() for group in groups for name in group]
            if twice := sorted({name for name in names if names.count(name) > 1}):
                raise ValueError(f"{listing(twice)} can have only one {what}")
        return self

    def roles_of(self, columns: Iterable[str]) -> dict[str, Role]:
        """The role of each of these columns that the profile knows."""
        known: dict[str, Role] = {}
        if self.other_columns == "numeric":
            known = dict.fromkeys(self.columns, "numeric")
        known |= {name: role for role, names in self.roles.items() for name in names}
        if self.target:
            known[self.target] = "label"
        return {found: known[name] for name, found in match_names(known, columns).items()}

    def target_in(self, columns: Iterable[str]) -> str | None:
        """The profile's target as these columns spell it, if they have it."""
        return match_names([self.target], columns).get(self.target) if self.target else None

    def headers(self) -> list[list[str]]:
        """The names of the columns, with and without the labels; none if it does not list them."""
        roles = self.roles_of(self.columns)
        unlabelled = [name for name in self.columns if roles.get(name) != "label"]
        return [list(self.columns), unlabelled] if self.columns else []

    def count_shared(self, columns: Iterable[str]) -> int:
        """How many of these columns are the profile's, or none if too few to recognise it."""
        shared = len(set(map(name_key, self.columns)) & set(map(name_key, columns)))
        return shared if shared >= _KNOWN_HEADER * len(self.columns) else 0


_Model = TypeVar("_Model", bound=BaseModel)


def validated(model: type[_Model], content: dict[str, Any], path: str | Path) -> _Model:
    """Check the content of a user's YAML file."""
    try:
        return model.model_validate(content)
    except ValidationError as error:
        problems = (
            f"{'.'.join(map(str, problem['loc'])) or 'the file'}: "
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise InputError(f"Correct {path}. {'; '.join(problems)}.") from None


@cache
def builtin_profiles() -> dict[str, Profile]:
    paths = sorted(Path(__file__).with_name("profiles").glob("*.yaml"))
    return {path.stem: Profile(name=path.stem, **read_packaged(path)) for path in paths}


def read_packaged(path: Path) -> dict[str, Any]:
    """One of the package's own YAML files. The loader in C is ten times faster."""
    loader = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
    return dict(yaml.load(path.read_bytes(), loader))


def find_profile(name: str) -> Profile:
    """The profile that `--profile` stands for."""
    if name in builtin_profiles():
        return builtin_profiles()[name]
    if not Path(name).expanduser().is_file():
        known = list(builtin_profiles())
        raise InputError(
            f"--profile {name!r} is neither a YAML file nor one of {listing(known)}."
            + did_you_mean(name, known)
        )
    return _read_profile(Path(name))


class _TextLoader(yaml.SafeLoader):
    """Leaves `1.10`, `no` and `NULL` as text, since labels and names are."""


_TextLoader.yaml_implicit_resolvers = {}
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(~|null|)$"), None)
_TextLoader.add_implicit_resolver("tag:yaml.org,2002:merge", re.compile("^<<$"), None)


def _read_profile(path: Path) -> Profile:
    return validated(Profile, {"name": path.stem} | read_yaml(path, _TextLoader), path)
