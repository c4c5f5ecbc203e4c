"""Which options a sweep tunes, over which values, and at what budget."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from ids_fs.config import RunConfig
from ids_fs.config.base import did_you_mean, flag, read_yaml
from ids_fs.errors import InputError
from ids_fs.jobs.sweep.options import SweepConfig

Distribution = CategoricalDistribution | FloatDistribution | IntDistribution
Params = dict[str, Any]

# The populations divide the papers' budgets, so every trial gets the whole of it.
_SWARM_SPACE = {
    "population": [5, 6, 10, 15, 20, 30],
    "k": {"low": 3, "high": 20},
    "penalty_scale": {"low": 0, "high": 4, "step": 0.1},
}
DEFAULT_SPACES: dict[str, dict[str, Any]] = {
    "nsga2": {
        "population": [10, 20, 26, 40, 52, 80],
        # Parents are drawn alike, so a rate above one half repeats one below it.
        "crossover_rate": {"low": 0.05, "high": 0.5, "step": 0.05},
        "mutation_flips": {"low": 0.5, "high": 6, "step": 0.5},
        "density": {"low": 0.1, "high": 0.9, "step": 0.05},
        "tree_depth": [8, 12, 16, 24, 0],
    },
    "gwo": _SWARM_SPACE,
    "bat": _SWARM_SPACE,
}
_ALSO_TUNABLE = ("tree_depth", "search_weights", "penalty")
_FORMS = "Write a list of values, or {low: A, high: B} with an optional step or log: true."


@dataclass(frozen=True)
class Space:
    base: RunConfig
    """The fixed options, and the papers' settings for the tuned ones."""
    distributions: Mapping[str, Distribution]
    evaluations: int
    """The most subsets that a trial's search may try."""

    @property
    def papers(self) -> Params:
        return {name: self.base.setting(name) for name in self.distributions}

    @property
    def size(self) -> float:
        """How many different trials there are, counting the papers' own."""
        inside = math.prod(map(_count, self.distributions.values()))
        return inside + (not self.holds(self.papers))

    def holds(self, params: Params) -> bool:
        return all(_holds(self.distributions[name], value) for name, value in params.items())

    def options(self, params: Params) -> Params:
        """The run options for a point of the space, with the generations that the budget pays."""
        options = {name: _rounded(params[name]) for name in self.distributions}
        population = options.get("population", self.base.setting("population"))
        return options | {"generations": _generations(self.base, self.evaluations, population)}


def space_of(config: SweepConfig) -> Space:
    """The user's own space, checked whole; else the default one without the fixed options."""
    base = config.run_config()
    population = base.setting("population")
    populations = base.setting("generations") + _initial_populations(base)
    evaluations = config.evaluations or population * populations
    _check_affordable(base, evaluations, population)
    entries = read_yaml(config.space) if config.space else _defaults(config, evaluations)
    distributions, problems = {}, []
    for written, entry in sorted(entries.items()):
        name = written.replace("-", "_")
        try:
            _check_tunable(config, name)
            distributions[name] = _distribution(base, evaluations, name, entry)
        except InputError as error:
            problems.append(f"\n  {written}: {error}")
    if problems:
        raise InputError(f"{config.space} is not a valid space:{''.join(problems)}")
    if not distributions:
        raise InputError(
            "Nothing is left to tune: options given as flags or in --config stay fixed. Leave "
            "some out, or name those to tune in a --space file."
        )
    return Space(base, distributions, evaluations)


def _defaults(config: SweepConfig, evaluations: int) -> dict[str, Any]:
    entries = dict(DEFAULT_SPACES[config.selector])
    sizes = entries["population"]
    entries["population"] = [n for n in sizes if _generations(config, evaluations, n) >= 1]
    if not entries["population"]:
        del entries["population"]
    if config.penalty == "none":
        entries.pop("penalty_scale", None)
    return {name: entry for name, entry in entries.items() if not _fixed_by(config, name)}


def _fixed_by(config: SweepConfig, name: str) -> str | None:
    # At one budget, the generations leave the population no choice.
    deciders = (name, "generations") if name == "population" else (name,)
    return next(filter(config.fixes, deciders), None)


def _check_tunable(config: SweepConfig, name: str) -> None:
    known = dict.fromkeys([*DEFAULT_SPACES[config.selector], *_ALSO_TUNABLE])
    tunable = list(filter(config.applies, known))
    if name == "generations":
        raise InputError("It follows from the population and --evaluations. Tune the population.")
    if name not in tunable:
        raise InputError(
            f"{config.selector} tunes {', '.join(tunable)}.{did_you_mean(name, tunable)}"
        )
    if decider := _fixed_by(config, name):
        raise InputError(f"It is fixed by {flag(decider)}. Leave out one of the two.")


def _distribution(base: RunConfig, evaluations: int, name: str, entry: object) -> Distribution:
    def checked(value: object) -> Any:
        if isinstance(value, bool):  # YAML's `yes` and `off` would pass for numbers.
            raise InputError(f"{flag(name)} cannot be {value}.")
        trial = base.replace(**{name: value})
        _check_affordable(base, evaluations, trial.setting("population"))
        return trial.setting(name)

    if isinstance(entry, list) and entry:
        return CategoricalDistribution(list(dict.fromkeys(map(checked, entry))))
    if isinstance(entry, dict) and entry.keys() - {"step", "log"} == {"low", "high"}:
        low, high = checked(entry["low"]), checked(entry["high"])
        return _range(low, high, entry.get("step"), entry.get("log", False))
    raise InputError(_FORMS)


def _range(low: Any, high: Any, step: Any, log: object) -> Distribution:
    if isinstance(low, str) or not isinstance(log, bool):
        raise InputError(_FORMS)
    if low >= high:
        raise InputError(f"low ({low}) must be below high ({high}).")
    if log and (step is not None or low <= 0):
        raise InputError("log needs a low above 0, and no step.")
    if step is not None:
        step = _step(step, low, high)
    if isinstance(low, int):
        return IntDistribution(low, high, log=log, step=step or 1)
    return FloatDistribution(low, high, log=log, step=step)


def _step(written: Any, low: float, high: float) -> float:
    try:
        step = type(low)(str(written))
    except ValueError:
        step = 0
    if not 0 < step <= high or _rounded((high - low) / step) % 1:
        kind = "a whole number" if isinstance(low, int) else "a number"
        raise InputError(f"step must be {kind} that leads from {low} exactly to {high}.")
    return step


def _initial_populations(config: RunConfig) -> int:
    """NSGA-II scores a first population before its generations."""
    return int(config.selector == "nsga2")


def _generations(config: RunConfig, evaluations: int, population: int) -> int:
    return evaluations // population - _initial_populations(config)


def _check_affordable(config: RunConfig, evaluations: int, population: int) -> None:
    if _generations(config, evaluations, population) < 1:
        raise InputError(
            f"{evaluations} evaluations do not pay for one generation of {population}. "
            "Raise --evaluations, or lower the population."
        )


def _rounded(value: Any) -> Any:
    """Steps add up to 0.30000000000000004."""
    return float(f"{value:.12g}") if isinstance(value, float) else value


def _count(distribution: Distribution) -> float:
    if isinstance(distribution, CategoricalDistribution):
        return len(distribution.choices)
    if distribution.step is None:
        return math.inf
    return round((distribution.high - distribution.low) / distribution.step) + 1


def _holds(distribution: Distribution, value: Any) -> bool:
    if isinstance(distribution, CategoricalDistribution):
        return value in distribution.choices
    steps = (value - distribution.low) / distribution.step if distribution.step else 0.0
    return bool(distribution.low <= value <= distribution.high and not _rounded(steps) % 1)
