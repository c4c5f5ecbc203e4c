"""A study file, as it is written."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, model_validator

from ids_fs.config.base import Names, Strict, did_you_mean, read_yaml, underscored
from ids_fs.config.run import RunConfig
from ids_fs.errors import InputError
from ids_fs.jobs.study.axes import axis_of, options_at, with_variables


def _respelled(options: object) -> object:
    return underscored(options) if isinstance(options, Mapping) else options


RunOptions = Annotated[dict[str, Any], BeforeValidator(_respelled)]


class Published(Strict):
    """A paper's figures for the runs of a step whose options are `when`."""

    when: RunOptions
    figures: dict[str, float]

    @model_validator(mode="before")
    @classmethod
    def _tell_options_from_metrics(cls, entry: object) -> object:
        if not isinstance(entry, Mapping):
            return entry
        options = RunConfig.model_fields
        when = {k: v for k, v in entry.items() if str(k).replace("-", "_") in options}
        return {"when": when, "figures": {k: v for k, v in entry.items() if k not in when}}


class Step(Strict):
    options: RunOptions
    published: tuple[Published, ...]

    @model_validator(mode="before")
    @classmethod
    def _set_published_apart(cls, step: object) -> object:
        if not isinstance(step, Mapping):
            return step
        options = dict(step)
        published = options.pop("published", [])
        entries = published if isinstance(published, list) else [published]
        return {"options": options, "published": entries}


class PlannedComparison(Strict):
    title: str = Field(min_length=1)
    steps: Names = Field(min_length=1)
    baseline: str | None = None
    metrics: Names = ()
    figures: Names | None = None
    note: str = ""


class Study(Strict):
    name: str = Field(min_length=1)
    note: str = ""
    defaults: RunOptions = Field({})
    steps: dict[str, Step] = Field(min_length=1)
    comparisons: tuple[PlannedComparison, ...] = ()

    def data_of(self, step: str, point: Mapping[str, Any]) -> str:
        """The data that the file itself gives to the runs of a step at a point on its axes."""
        data = {"data": "demo", **self.defaults, **self.steps[step].options}["data"]
        if axis := axis_of("data", data):
            data = options_at({"data": point.get("data", axis[0])})["data"]
        return str(with_variables(data))

    def require_step(self, name: str, where: str) -> None:
        if name not in self.steps:
            hint = did_you_mean(name, list(self.steps)) or f" It has {', '.join(self.steps)}."
            raise InputError(f"{where} names {name!r}, which is not a step of the study.{hint}")


@contextmanager
def errors_in(name: str, kind: str = "Step") -> Iterator[None]:
    """Begin the message of an InputError with the part of the file that it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{kind} {name!r}: {error}") from None


def read_study(path: str | Path) -> Study:
    """Read a study file. One without comparisons compares all its steps."""
    content = {"name": Path(path).stem} | read_yaml(path)
    try:
        study = Study.model_validate(content)
    except ValidationError as error:
        raise InputError(f"{path}: {_explain(error.errors()[0])}") from None
    for comparison in study.comparisons:
        where = f"The comparison {comparison.title!r}"
        for step in comparison.steps:
            study.require_step(step, where)
        if comparison.baseline not in (None, *comparison.steps):
            raise InputError(f"{where} has the baseline {comparison.baseline!r}: add it to steps.")
    everything = PlannedComparison(title="All steps", steps=tuple(study.steps))
    return study.model_copy(update={"comparisons": study.comparisons or (everything,)})


def _explain(problem: Mapping[str, Any]) -> str:
    place = [str(part + 1 if isinstance(part, int) else part) for part in problem["loc"]]
    if problem["type"] == "extra_forbidden":
        known = list((PlannedComparison if len(place) > 1 else Study).model_fields)
        hint = did_you_mean(place[-1], known) or f" Choose from {', '.join(known)}."
        return f"there is no key {place[-1]!r}.{hint}"
    reason = "write `name: value` pairs" if problem["type"] == "model_type" else problem["msg"]
    return f"{' > '.join(place)}: {reason[0].lower()}{reason[1:]}."
