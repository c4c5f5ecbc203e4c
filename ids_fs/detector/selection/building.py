"""Gives a selector what it needs from the run: its options, the columns, the costs and folds."""

from typing import Any

import numpy as np

from ids_fs.arrays import Fold
from ids_fs.config import RunConfig
from ids_fs.defaults import SEARCH_FOLDS
from ids_fs.detector.methods import build_method, offer
from ids_fs.detector.prediction import Estimator
from ids_fs.detector.training import TrainingSet
from ids_fs.registry import PARAMETER_OPTIONS, SELECTORS, SWARMS, WRAPPERS
from ids_fs.selectors.base import Selector

PAPER_VALIDATION_SHARE = 0.4


def build_selector(config: RunConfig, training: TrainingSet) -> Estimator | None:
    """The unfitted estimator; None for `all` and `fixed`, which have nothing to fit."""
    present = [training.classes[code] for code in np.unique(training.y)]
    selector = build_method(config, "selector", present)
    if not isinstance(selector, Selector):
        return selector
    candidates = training.candidates(config.unit)
    settings: dict[str, Any] = {}
    if config.selector in SELECTORS:
        parameters = {option: name for name, option in PARAMETER_OPTIONS.items()}
        options = SELECTORS[config.selector].options
        settings = {parameters.get(option, option): config.setting(option) for option in options}
    if config.selector in WRAPPERS:
        settings |= tree_settings(config)
    if config.selector == "random":
        settings["random_state"] = _control_seed(config, training)
    if hasattr(selector, "cv"):
        settings["cv"] = search_folds(config, training)
    settings = {name: v for name, v in settings.items() if name not in config.selector_params}
    groups = [candidates.names[owner] for owner in candidates.owners]
    return offer(
        selector, **settings, feature_groups=groups, budget=training.budget(config.max_cost)
    )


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


def _control_seed(config: RunConfig, training: TrainingSet) -> int:
    """`random` reads no row, so with one seed it would look perfectly stable across splits."""
    if training.fold is None and config.split_seed == RunConfig.model_fields["split_seed"].default:
        return config.seed
    fold = 0 if training.fold is None else training.fold + 1
    return int(np.random.default_rng([config.seed, config.split_seed, fold]).integers(2**31))


def _is_paper_split(config: RunConfig) -> bool:
    return config.applies("search_split") and config.search_split == "paper"
