"""Which estimator each `selector` option stands for, with which candidates and settings."""

from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Any

import numpy as np

from ids_fs.arrays import Fold, Mask
from ids_fs.config import RunConfig
from ids_fs.config.run import SWARMS, WRAPPERS
from ids_fs.defaults import SEARCH_FOLDS
from ids_fs.detector.training import TrainingSet
from ids_fs.search.costs import Budget
from ids_fs.selectors.candidates import Candidates

PAPER_VALIDATION_SHARE = 0.4

# By name, so that a run imports only its own selector's library.
_SELECTORS = {
    "nsga2": ("nsga2", "NSGA2Selector"),
    "gwo": ("grey_wolf", "GreyWolfSelector"),
    "bat": ("bat", "BatSelector"),
    "mi": ("mutual_info", "MutualInfoSelector"),
    "lightgbm": ("lightgbm", "LightGBMSelector"),
    "boruta": ("boruta", "BorutaSelector"),
    "random": ("random", "RandomSelector"),
}
_OPTIONS = {"max_rows": "search_rows", "n_estimators": "selector_trees", "random_state": "seed"}
"""Parameters whose option has another name; any other takes the option of its own name."""


def build_selector(config: RunConfig, training: TrainingSet) -> Any:
    """The unfitted estimator; None for `all` and `fixed`, which have nothing to fit."""
    if config.selector not in _SELECTORS:
        return None
    module, name = _SELECTORS[config.selector]
    make: Callable[[], Any] = getattr(import_module(f"ids_fs.selectors.{module}"), name)
    selector = make()
    values = config.resolved() | {
        "feature_groups": training.columns if config.unit == "column" else training.names,
        "budget": budget_of(config, training),
        "n_jobs": config.cores,
    }
    if config.selector in WRAPPERS:
        values |= tree_settings(config) | {"cv": search_folds(config, training)}
    options = {parameter: _OPTIONS.get(parameter, parameter) for parameter in selector.get_params()}
    return selector.set_params(**{p: values[o] for p, o in options.items() if o in values})


def candidates_of(config: RunConfig, training: TrainingSet) -> Candidates:
    return Candidates.of(training.names, training.columns if config.unit == "column" else None)


def support_of(config: RunConfig, training: TrainingSet, features: Sequence[str]) -> Mask:
    """The encoded features behind names in the run's unit."""
    candidates = candidates_of(config, training)
    return candidates.support(np.isin(candidates.names, features))


def budget_of(config: RunConfig, training: TrainingSet) -> Budget:
    return Budget(training.tiers, training.tier_costs, config.max_cost)


def search_folds(config: RunConfig, training: TrainingSet) -> list[Fold]:
    """The folds that a wrapper searches on."""
    if _is_paper_split(config):
        return [training.holdout(PAPER_VALIDATION_SHARE, config.seed)]
    return training.folds(SEARCH_FOLDS, config.seed)


def tree_settings(config: RunConfig) -> dict[str, Any]:
    """The depth and class weights of the search tree."""
    expected = config.selector in SWARMS or config.remedy != "none"
    balanced = expected if config.search_weights == "auto" else config.search_weights == "balanced"
    unbalanced = "sample" if _is_paper_split(config) else None
    return {
        "max_depth": config.setting("tree_depth") or None,
        "class_weight": "balanced" if balanced else unbalanced,
    }


def _is_paper_split(config: RunConfig) -> bool:
    return config.applies("search_split") and config.search_split == "paper"
