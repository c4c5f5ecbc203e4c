"""Runs the configured selector on a training set, and describes the subset."""

import time
from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np

from ids_fs.arrays import Mask
from ids_fs.config import RunConfig
from ids_fs.config.base import did_you_mean
from ids_fs.detector.rescoring import training_scores
from ids_fs.detector.selector_table import budget_of, build_selector, candidates_of
from ids_fs.detector.subset import SearchRecord, Subset
from ids_fs.detector.training import TrainingSet
from ids_fs.errors import InputError
from ids_fs.progress import Progress, silent
from ids_fs.selectors.candidates import Candidates
from ids_fs.selectors.wrapper import WrapperSelector


def select(config: RunConfig, training: TrainingSet, progress: Progress = silent) -> Subset:
    candidates = candidates_of(config, training)
    budget = candidates.budget(budget_of(config, training))
    selector = build_selector(config, training)
    notes: list[str] = []
    started = time.perf_counter()
    if selector is not None:
        _fit(selector, config, training, progress)
        chosen = np.isin(candidates.names, selector.selected_)
    elif config.selector == "fixed":
        chosen, notes = _fixed(config, training, candidates)
        if config.max_cost is not None and budget.cost(chosen) > config.max_cost:
            raise InputError(
                f"These features cost {budget.cost(chosen):g}, above --max-cost "
                f"{config.max_cost:g}. Raise the cap, or give other features."
            )
    else:
        costs = [budget.tier_costs[tier] for tier in budget.tiers]
        chosen = budget.take(np.argsort(costs, kind="stable"))
    metrics = {
        "selection_seconds": time.perf_counter() - started,
        "n_features": int(chosen.sum()),
        "feature_reduction": 1 - float(chosen.mean()),
        "acquisition_cost": budget.cost(chosen),
        **training_scores(config, training, candidates, chosen),
    }
    search = _record(selector) if isinstance(selector, WrapperSelector) else None
    if search:
        searched = int((search.archive["stage"] == "search").sum())
        metrics["search/evaluations"] = searched
        metrics["search/pick_evaluations"] = len(search.archive) - searched
    notes += _notes(config, training, selector, int(chosen.sum()))
    names, support = candidates.named(chosen), candidates.support(chosen)
    columns = tuple(dict.fromkeys(compress(training.columns, support)))
    return Subset(names, columns, candidates.names, support, metrics, search, tuple(notes))


def _fit(selector: Any, config: RunConfig, training: TrainingSet, progress: Progress) -> None:
    stage = f"Selecting with {config.selector}"
    total = config.setting("generations") or 0
    if config.selector == "nsga2":  # Each search scores a first population before its generations.
        total = (total + 1) * config.restarts
    total += 1

    def report(standing: Mapping[str, float]) -> None:
        progress(stage, int(standing["generation"]) + 1, total)

    progress(stage, 0, total)
    options = {"callback": report} if isinstance(selector, WrapperSelector) else {}
    selector.fit(training.X, training.y, **options)
    progress(stage, total, total)


def _fixed(
    config: RunConfig, training: TrainingSet, candidates: Candidates
) -> tuple[Mask, list[str]]:
    """A subset may name what these training rows lack; a typed one, only if other rows have it."""
    known = {name.casefold(): name for name in candidates.names}
    known |= {name: name for name in candidates.names}
    found = {name: known.get(name) or known.get(name.casefold()) for name in config.features}
    absent = [name for name, match in found.items() if match is None]
    if absent and (not config.from_run or len(absent) == len(found)):
        elsewhere = {name.casefold() for name in training.dataset_candidates()}
        if unknown := [name for name in absent if name.casefold() not in elsewhere]:
            raise InputError(
                f"{unknown[0]!r} is not a candidate under --unit {config.unit}."
                f"{did_you_mean(unknown[0], list(candidates.names))} A column that its role "
                "leaves out needs --keep; `ids-fs audit` lists the candidates."
            )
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
    if config.applies("k") and size < config.k:
        notes.append(f"Only {size} features could be chosen, not the {config.k} asked for.")
    if any(not np.isin(training.y[b], training.y[a]).all() for a, b in getattr(selector, "cv", ())):
        notes.append(
            "A fold of the search was scored on a class that it had no rows to learn from, so "
            "the search's scores are low, and the subset may miss what that class needs."
        )
    if not getattr(selector, "confirmed_", True):
        notes.append("Boruta confirmed no feature, so its best-ranked ones were kept.")
    return notes
