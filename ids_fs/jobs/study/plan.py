"""Expands a study's steps along their axes into runs, and links the runs that need others."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from typing import Any

from ids_fs.config.data import DataOptions
from ids_fs.config.methods import as_plain_data
from ids_fs.config.run import SEEDS, RunConfig
from ids_fs.errors import InputError
from ids_fs.jobs.study.axes import AxisEntry, as_text, axis_of, options_at, with_paths
from ids_fs.jobs.study.file import Study, errors_in

MAX_RUNS = 10_000
STUDY_WIDE = ("jobs", "experiment")
_DATASET_AXES = ("data", "test", "target", "task", "label_from")
_REFERENCES = {"from_run": "best_of", "k": "size_of", "max_features": "size_of"}

Point = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class PlannedRun:
    step: str
    point: Point
    """Its value on each axis, those inherited from earlier steps included."""
    config: RunConfig
    """With a placeholder for the option in `reference`."""
    reference: str = ""
    """The option whose value comes from an earlier run, if any."""
    dependencies: tuple["PlannedRun", ...] = ()
    """That run, or several of which the best is taken."""

    @property
    def method(self) -> str:
        """The name that it shares with the runs that differ only in seeds."""
        return _name(self.step, {axis: v for axis, v in self.point.items() if axis not in SEEDS})

    @property
    def method_on_any_data(self) -> str:
        """That name, without the axes that say which dataset it is."""
        left_out = (*SEEDS, *_DATASET_AXES)
        return _name(self.step, {axis: v for axis, v in self.point.items() if axis not in left_out})

    @property
    def name(self) -> str:
        return _name(self.step, self.point)

    def has(self, options: Point) -> bool:
        """Whether its axes, or else its options, have these values."""
        resolved = self.config.resolved()
        spellings = (resolved | dict(self.point), resolved | options_at(self.point))

        def matches(name: str, value: object) -> bool:
            if isinstance(value, AxisEntry) and isinstance(
                entry := self.point.get(name), AxisEntry
            ):
                return value.options == entry.options
            return any(as_text(own.get(name)) == as_text(value) for own in spellings)

        return all(matches(name, value) for name, value in options.items())


def plan(study: Study, overrides: Mapping[str, Any]) -> list[PlannedRun]:
    """Every run of a study, in order, with `overrides` over the file's defaults."""
    steps: dict[str, list[PlannedRun]] = {}
    room = MAX_RUNS
    for name in study.steps:
        with errors_in(name):
            runs = list(islice(_expand(study, name, overrides, steps), room + 1))
        if (room := room - len(runs)) < 0:
            raise InputError(f"The study has more than {MAX_RUNS:,} runs. Split it in two.")
        steps[name] = list({run.name: run for run in runs}.values())
    return [run for runs in steps.values() for run in runs]


def _name(step: str, point: Point) -> str:
    value_is_enough = ("selector", "remedy", "classifier", "data", "from_run", "pick")
    values = [
        as_text(value)
        if axis == step or (axis in value_is_enough and as_text(value) != "none")
        else f"{axis}={as_text(value)}"
        for axis, value in point.items()
    ]
    return f"{step}: {', '.join(values)}" if values else step


def _expand(
    study: Study, step: str, overrides: Point, earlier: Mapping[str, list[PlannedRun]]
) -> Iterator[PlannedRun]:
    own = study.steps[step].options
    options = {"log_model": False, **study.defaults, **overrides, **own}
    axes = {name: values for name, value in options.items() if (values := axis_of(name, value))}
    _check_axes(axes, own)
    for combination in product(*axes.values()):
        point = dict(zip(axes, combination, strict=True))
        # What an entry sets beside its own option ranks as the place where its axis is written.
        of_the_step = own | options_at({name: point[name] for name in own if name in point})
        given = {name: value for name, value in overrides.items() if name not in point}
        chosen = options | options_at(point) | given | of_the_step
        point = {n: v if isinstance(v, AxisEntry) else as_plain_data(v) for n, v in point.items()}
        # A data option of the step's own also picks among an earlier step's runs.
        own_data = _data_options({name: chosen[name] for name in own})
        reference, target = _reference(study, chosen)
        if target and target not in earlier:
            raise InputError(f"{reference} names {target!r}, which must come earlier. Move it up.")
        best = reference == "from_run" and isinstance(chosen[reference], Mapping)
        place = {name: value for name, value in (own_data | point).items() if name != reference}
        links = _matching(earlier[target], place, best) if target else [({}, ())]
        for inherited, dependencies in links:
            source = next(iter(dependencies), None)
            shared = {n: v for n, v in source.point.items() if n in own_data} if source else {}
            data = _data_options(options_at(shared)) | _data_options(of_the_step)
            data |= _data_options(options_at(inherited))
            config = _config(chosen | data, of_the_step, reference, source)
            used = {
                name: target if name == reference else value
                for name, value in point.items()
                if config.applies(name)
            }
            yield PlannedRun(step, inherited | used, config, reference, dependencies)


def _check_axes(axes: Mapping[str, list[Any]], own: Point) -> None:
    beside = {
        name: axis
        for axis, values in axes.items()
        for value in values
        for name in options_at({axis: value})
        if name != axis
    }
    for name in STUDY_WIDE:
        if name in own or name in axes or name in beside:
            raise InputError(f"{name} holds for the whole study. Give one value, under defaults.")
    for name in beside.keys() & axes.keys():
        raise InputError(f"{name} is an axis, and an entry of {beside[name]} sets it. Keep one.")


def _data_options(options: Point) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name in DataOptions.model_fields}


def _config(chosen: Point, own: Point, reference: str, earlier: PlannedRun | None) -> RunConfig:
    """A run's checked options, with a placeholder for what it takes from the `earlier` run."""
    values = with_paths(chosen)
    if earlier and reference == "from_run":
        values |= {"from_run": earlier.step, "unit": earlier.config.unit}
    elif earlier:
        values[reference] = 1
    # Defaults that the selector has no use for are left out; the step's own are refused.
    values.setdefault("selector", RunConfig.model_fields["selector"].default)
    config = RunConfig.layered(values, {name: values[name] for name in (*own, "selector")})
    if earlier and earlier.config.unit != config.unit:
        raise InputError(
            f"{reference} counts in the unit {config.unit}, but {earlier.step!r} selects in "
            f"{earlier.config.unit}. Give both one unit."
        )
    return config


def _reference(study: Study, options: Point) -> tuple[str, str]:
    """The option that names a step, and that step. No selector takes two such options."""
    for option, key in _REFERENCES.items():
        value = options.get(option)
        if isinstance(value, Mapping):
            if list(value) != [key]:
                raise InputError(f"Write {option}: {{{key}: STEP}}, not {dict(value)}.")
            value = value[key]
        elif option != "from_run" or not value or re.fullmatch("[0-9a-f]{32}", str(value)):
            continue
        study.require_step(str(value), option)
        return option, str(value)
    return "", ""


def _matching(
    runs: list[PlannedRun], point: Point, over_seeds: bool
) -> list[tuple[dict[str, Any], tuple[PlannedRun, ...]]]:
    """The runs that agree with `point` on shared axes, grouped by their other axes."""
    groups: dict[str, tuple[dict[str, Any], tuple[PlannedRun, ...]]] = {}
    shared: dict[str, Any] = {}
    for run in runs:
        axes = {name: v for name, v in run.point.items() if not (over_seeds and name == "seed")}
        shared = {name: point[name] for name in axes if name in point}
        if run.has(shared):
            inherited = {name: value for name, value in axes.items() if name not in shared}
            _, group = groups.get(as_text(inherited), ({}, ()))
            groups[as_text(inherited)] = inherited, (*group, run)
    if not groups:
        raise InputError(
            f"{runs[0].step!r} has no run with {as_text(shared)}. Steps are matched on the axes "
            "that they share, so give both the same values."
        )
    return list(groups.values())
