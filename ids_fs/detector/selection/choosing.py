"""Runs the configured selector on a training set, and describes the subset."""

import time
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ids_fs.arrays import Mask
from ids_fs.config import RunConfig
from ids_fs.data.reading.names import rejoin
from ids_fs.detector.methods import fitting, support_of
from ids_fs.detector.prediction import Estimator
from ids_fs.detector.remedies import Recipe
from ids_fs.detector.selection.building import build_selector
from ids_fs.detector.subset import SearchRecord, Subset, subset_of
from ids_fs.detector.training import TrainingSet
from ids_fs.errors import InputError
from ids_fs.platforms import needing_openmp
from ids_fs.progress import Progress, silent
from ids_fs.references import short_name
from ids_fs.registry import AUTO, SELECTORS
from ids_fs.selectors.base import Selector
from ids_fs.selectors.candidates import Candidates
from ids_fs.selectors.wrapper import WrapperSelector


def choices(
    config: RunConfig, training: TrainingSet, progress: Progress
) -> Iterator[tuple[Subset, Recipe]]:
    """The subset and how to fit on it. Only `auto` has smaller models to offer after the first."""
    if config.selector != AUTO:
        return iter([(select(config, training, progress), Recipe(config))])
    with needing_openmp():
        from ids_fs.detector.auto.choice import choose

    return choose(config, training, progress)


def select(config: RunConfig, training: TrainingSet, progress: Progress = silent) -> Subset:
    candidates = training.candidates(config.unit)
    budget = candidates.budget(training.budget(config.max_cost))
    selector = build_selector(config, training)
    chosen = budget.take(np.argsort(budget.own_costs, kind="stable"))
    notes: list[str] = []
    started = time.perf_counter()
    if selector is not None:
        # One that knows nothing of costs chooses among the candidates that fit the cap together.
        offered = candidates.support(chosen | isinstance(selector, Selector))
        chosen = candidates.total(_fit(selector, config, training, offered, progress)) > 0
    elif config.features:
        chosen, notes = _fixed(config, candidates)
    if config.max_cost is not None and budget.cost(chosen) > config.max_cost:
        raise InputError(
            f"These features cost {budget.cost(chosen):g}, above --max-cost "
            f"{config.max_cost:g}. Raise the cap, or give other features."
        )
    subset = subset_of(config, training, chosen, time.perf_counter() - started)
    metrics = dict(subset.metrics)
    search = _record(selector) if isinstance(selector, WrapperSelector) else None
    if search:
        searched = int((search.archive["stage"] == "search").sum())
        metrics["search/evaluations"] = searched
        metrics["search/pick_evaluations"] = len(search.archive) - searched
    if isinstance(selector, Selector):
        notes += _notes(config, training, selector, int(chosen.sum()))
    return replace(subset, metrics=metrics, search=search, notes=tuple(notes))


def _fit(
    selector: Estimator, config: RunConfig, training: TrainingSet, offered: Mask, progress: Progress
) -> Mask:
    """The encoded features that the selector takes from those that it is offered."""
    stage = f"Selecting with {short_name(config.selector)}"
    total = selector.n_steps + 1 if isinstance(selector, WrapperSelector) else 1

    def report(standing: Mapping[str, float]) -> None:
        progress(stage, int(standing["generation"]) + 1, total)

    progress(stage, 0, total)
    if config.selector in SELECTORS:
        X, y = training.X, training.y
    else:  # Copies, which it is free to change, and codes without gaps.
        X, y = training.X[:, offered], np.unique(training.y, return_inverse=True)[1]
    reporting = {"callback": report, "progress": progress}
    with fitting(config.cores):
        selector.fit(X, y, **reporting if isinstance(selector, WrapperSelector) else {})
    progress(stage, total, total)
    support = np.zeros_like(offered)
    support[np.flatnonzero(offered)[support_of(selector, X.shape[1])]] = True
    if not support.any():
        raise InputError(f"{config.selector} chose no feature. Change --selector-params.")
    return support


def _fixed(config: RunConfig, candidates: Candidates) -> tuple[Mask, list[str]]:
    """A subset may name what these training rows lack."""
    known = {name.casefold(): name for name in candidates.names}
    known |= {name: name for name in candidates.names}
    asked = rejoin(config.features, known.values())
    found = {name: known.get(name) or known.get(name.casefold()) for name in asked}
    absent = [name for name, match in found.items() if match is None]
    if len(absent) == len(found):
        raise InputError(
            f"The training rows do not vary in {', '.join(absent)}. Give other --features, "
            "or choose another --split."
        )
    notes = [f"Not among these training rows' features: {', '.join(absent)}."] if absent else []
    return np.isin(candidates.names, [match for match in found.values() if match]), notes


def _record(selector: WrapperSelector) -> SearchRecord:
    archive = selector.archive_
    picked = archive["features"].map(lambda features: features == selector.selected_)
    shown = picked | archive.index.isin(selector.pareto_front_.index)
    front = archive.assign(picked=picked)[shown].drop(columns="stage")
    front = front.sort_values(["n_features", "macro_f1"], ignore_index=True)
    skewed = selector.rows_ if selector.class_weight == "sample" else None
    return SearchRecord(archive, front, selector.history_, selector.all_features_, skewed)


def _notes(config: RunConfig, training: TrainingSet, selector: Any, size: int) -> list[str]:
    notes = []
    if (limit := getattr(selector, "max_rows", None)) and limit < len(training.y):
        notes.append(
            f"Features were selected on about {limit:,} of the training rows, with rare classes "
            "kept whole."
        )
    if shortlist := getattr(selector, "shortlist_", None):
        notes.append(
            f"There are too many features to search them all, so the search kept to the "
            f"{len(shortlist)} that a random forest ranked highest on the training rows."
        )
    if config.applies("k") and size < config.k:
        notes.append(f"Only {size} features could be chosen, not the {config.k} asked for.")
    folds = selector.cv if isinstance(getattr(selector, "cv", None), list) else ()
    if any(not np.isin(training.y[scored], training.y[fit]).all() for fit, scored in folds):
        notes.append(
            "A fold of the search was scored on a class that it had no rows to learn from, so "
            "the search's scores are low, and the subset may miss what that class needs."
        )
    if not getattr(selector, "confirmed_", True):
        notes.append("Boruta confirmed no feature, so its best-ranked ones were kept.")
    return notes
