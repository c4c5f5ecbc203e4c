"""Columns that give a class away, found with decision trees that are scored out of sample."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats, Fold, Ints, Mask
from ids_fs.progress import Progress
from ids_fs.search.learners import confusions, kernel_learners
from ids_fs.stats import metrics

TREE_DEPTH = 24
MIN_SEPARATION = 0.9
"""The Matthews correlation, of one class against the rest, at which a column separates it."""
MIN_GAIN = 0.02
STANDARD_ERRORS = 4
"""How far a gain must stand from chance. It is strict, since every pair is tried."""
_TREES_A_STEP = 8


@dataclass(frozen=True, eq=False)
class AuditRows:
    """The rows that the trees see."""

    rows: Ints
    """Their positions in the dataset."""
    X: Floats
    columns: tuple[str, ...]
    """The candidate column behind each encoded feature."""
    identifiers: pd.DataFrame
    """Those that are left out, and the columns that the user kept despite their role."""
    y: Ints
    blocks: Ints
    class_weights: Floats
    """How many rows of the dataset a row of each class stands for."""
    folds: list[Fold]


def probe_columns(
    sample: AuditRows, classes: tuple[str, ...], seed: int, cores: int, progress: Progress
) -> tuple[Floats, pd.DataFrame]:
    """Each class's recall with all candidates, and a row for each column and class.

    The rows hold `column`, `class`, `identifier`, `judged`, `separation` and `separates`; for
    identifiers also `recall` with that one added back, its `gain`, and `lifts`.
    """
    identifiers = list(sample.identifiers.columns)
    ordinary = [i for i, name in enumerate(sample.columns) if name not in identifiers]
    ranks = _ranks(sample.identifiers)
    # Any new column shifts a tree's recalls a little. A shuffled copy shows by how much.
    X = np.hstack([sample.X[:, ordinary], ranks, np.random.default_rng(seed).permutation(ranks)])
    columns = [*(sample.columns[i] for i in ordinary), *identifiers]
    names = list(dict.fromkeys(columns))
    owners = np.r_[pd.factorize(pd.Index(columns))[0], len(names) + np.arange(len(identifiers))]
    alone = [np.flatnonzero(owners == owner) for owner in range(len(names))]
    candidates = np.arange(len(ordinary))
    added = [np.append(candidates, extra) for extra in range(len(ordinary), X.shape[1])]
    counts = _pooled_confusions(X, owners, sample, [*alone, candidates, *added], cores, progress)
    separation = _separation(counts[: len(alone)])
    recalls = metrics.recalls(counts[len(alone) :])
    without, (real, shuffled) = recalls[0], np.split(recalls[1:], 2)

    n_blocks, independent = _evidence(sample, len(classes))
    judged = np.broadcast_to(n_blocks >= metrics.MIN_CLASS_ROWS, separation.shape)
    lifts = _beats(real, np.maximum(without, shuffled), independent)
    table = _long(names, classes, judged=judged, separation=separation).join(
        _long(identifiers, classes, recall=real, gain=real - without, lifts=lifts)
    )
    return without, table.assign(
        identifier=table["recall"].notna(),
        separates=table["judged"] & (table["separation"] >= MIN_SEPARATION),
        lifts=table["judged"] & table["lifts"].eq(True),
    ).reset_index()


def tree_macro_f1(sample: AuditRows, fold: Fold, cores: int) -> float | None:
    """A tree's score with all candidates, over the classes that have enough scored rows."""
    scored = np.bincount(sample.y[fold[1]], minlength=len(sample.class_weights))
    if not (enough := scored >= metrics.MIN_CLASS_ROWS).any():
        return None
    owners, weights = pd.factorize(pd.Index(sample.columns))[0], sample.class_weights
    trees = kernel_learners(sample.X, sample.y, owners, [fold], [weights], TREE_DEPTH, cores)
    counts = confusions(trees, [np.arange(len(owners))], cores)[0, 0]
    return float(metrics.macro_f1(counts * weights[:, None], enough))


def _ranks(identifiers: pd.DataFrame) -> Floats:
    """Each value's place in its column, which keeps near addresses, ports and times together."""
    ranks = np.empty(identifiers.shape, np.float32)
    for position, (_, values) in enumerate(identifiers.items()):
        comparable = values if values.dtype.kind == "f" else values.astype("str")
        ranks[:, position] = pd.factorize(comparable, sort=True)[0]
    return ranks


def _pooled_confusions(
    X: Floats, owners: Ints, sample: AuditRows, subsets: list[Ints], cores: int, progress: Progress
) -> Floats:
    folds, weights = sample.folds, sample.class_weights
    trees = kernel_learners(X, sample.y, owners, folds, [weights] * len(folds), TREE_DEPTH, cores)
    counts = []
    for start in range(0, len(subsets), _TREES_A_STEP):
        counts += list(confusions(trees, subsets[start : start + _TREES_A_STEP], cores).sum(axis=1))
        progress("Looking for shortcuts", len(counts), len(subsets))
    weighted: Floats = np.array(counts) * weights[:, None]
    return weighted


def _evidence(sample: AuditRows, n_classes: int) -> tuple[Ints, Floats]:
    """Each class's scored blocks, and the independent rows that they are worth (Kish)."""
    scored = np.concatenate([rows for _, rows in sample.folds])
    cells, sizes = np.unique(
        sample.blocks[scored].astype(np.int64) * n_classes + sample.y[scored], return_counts=True
    )
    blocks, rows, squares = (
        np.bincount(cells % n_classes, sizes**power, n_classes) for power in range(3)
    )
    return blocks, rows**2 / np.maximum(squares, 1)


def _separation(counts: Floats) -> Floats:
    """Matthews' correlation of each class against the rest: 0 is chance, whatever its size."""
    hits = np.diagonal(counts, axis1=-2, axis2=-1)
    missed, false_alarms = counts.sum(-1) - hits, counts.sum(-2) - hits
    rest = counts.sum((-2, -1))[:, None] - hits - missed - false_alarms
    cells = np.stack([hits, missed, false_alarms, rest], axis=-1)
    return metrics.mcc(cells.reshape(*hits.shape, 2, 2))


def _beats(recall: Floats, rival: Floats, rows: Floats) -> Mask:
    """A test of two proportions, which errs on the safe side for two trees on the same rows."""
    pooled = (recall + rival) / 2
    error = np.sqrt(2 * pooled * (1 - pooled) / np.maximum(rows, 1))
    beats: Mask = recall - rival >= np.maximum(MIN_GAIN, STANDARD_ERRORS * error)
    return beats


def _long(columns: list[str], classes: tuple[str, ...], **grids: Floats | Mask) -> pd.DataFrame:
    index = pd.MultiIndex.from_product([columns, classes], names=["column", "class"])
    return pd.DataFrame({name: grid.ravel() for name, grid in grids.items()}, index)
