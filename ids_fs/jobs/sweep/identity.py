"""What makes two commands the same sweep."""

from collections.abc import Mapping
from typing import Any

from optuna.distributions import distribution_to_json

from ids_fs.config.base import digest_of
from ids_fs.config.data import FILE_OPTIONS
from ids_fs.config.run import BOOKKEEPING
from ids_fs.data.dataset import Dataset
from ids_fs.jobs.sweep.objective import Objective
from ids_fs.jobs.sweep.space import Space


def identity(
    space: Space, objective: Objective, dataset: Dataset, split_hash: str
) -> dict[str, Any]:
    """All that must be equal for trials to belong to one sweep."""
    # Paths differ between machines; what the files hold is part of the identity instead.
    left_out = (*BOOKKEEPING, *FILE_OPTIONS)
    kept = dataset.summary.files_digest if dataset.overridden else ""
    return {
        **{name: value for name, value in space.base.resolved().items() if name not in left_out},
        "data": dataset.summary.digest,
        "split rows": split_hash,
        "columns": digest_of([dict(dataset.summary.kinds), dataset.missing]),
        "costs": digest_of([dict(dataset.tiers), dict(dataset.tier_costs)]),
        "space": {name: distribution_to_json(d) for name, d in space.distributions.items()},
        "evaluations": space.evaluations,
        "size_weight": objective.size_weight,
        **({"code": space.base.code_digest} if space.base.code_digest else {}),
        **({"kept columns": kept} if kept else {}),
    }


def released_identity(identity: Mapping[str, Any], dataset: Dataset) -> dict[str, Any]:
    """The same sweep's identity in 0.1.0, which left times and kept row numbers out of it."""
    former = {name: value for name, value in identity.items() if name != "kept columns"}
    return former | {"data": dataset.summary.released_digest}
