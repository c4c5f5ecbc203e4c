"""Look-alike rows with different labels, and the recall that they leave within reach."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, milp

from ids_fs.arrays import Floats, Ints
from ids_fs.stats.metrics import steering_classes

WHOLE_PATTERNS = 16
"""How many patterns the ceiling's program assigns whole. Splitting the rest keeps it fast."""


def conflict_table(patterns: Ints, codes: Ints, n_classes: int) -> Ints:
    """Rows of each class (across) for each pattern that has several labels (down)."""
    counts = sparse.coo_array(
        (np.ones(len(codes), np.int64), (patterns, codes)), (patterns.max() + 1, n_classes)
    ).tocsr()
    table: Ints = counts[np.diff(counts.indptr) > 1].toarray()
    return table


def majority_recalls(conflicts: Ints, class_rows: Ints) -> Floats:
    """Each class's recall if every pattern gets its most common label; ties are shared."""
    winners = conflicts == conflicts.max(axis=1, keepdims=True)
    lost = conflicts * (1 - winners / winners.sum(axis=1, keepdims=True))
    recalls: Floats = 1 - lost.sum(axis=0) / class_rows
    return recalls


def worst_recall_ceiling(conflicts: Ints, class_rows: Ints) -> float:
    """No detector's worst-class recall on these rows exceeds this, among classes of fair size.

    A detector gives all rows of a pattern one label. The best choice of labels is an integer
    program, which can only gain from being allowed to split its lesser patterns.
    """
    judged = steering_classes(class_rows)
    conflicts, class_rows = conflicts[:, judged], class_rows[judged]
    conflicts = conflicts[np.count_nonzero(conflicts, axis=1) > 1]
    if not len(conflicts):
        return 1.0
    # Patterns with the same counts are interchangeable, so they become one with copies.
    merged = pd.DataFrame(conflicts).value_counts()
    shares, copies = merged.index.to_frame().to_numpy() / class_rows, merged.to_numpy()
    safe = 1 - copies @ shares
    whole = np.argsort(-np.sort(shares)[:, -2], kind="stable")[:WHOLE_PATTERNS]

    # The unknowns: how many copies of each pattern get each of its labels, then the worst recall.
    pattern, label = np.nonzero(shares)
    choice, n_choices = np.arange(len(pattern)), len(pattern)
    given = sparse.coo_array((np.ones(n_choices), (pattern, choice)), (len(copies), n_choices + 1))
    won = sparse.coo_array((shares[pattern, label], (label, choice)), (len(safe), n_choices))
    solution = milp(
        np.append(np.zeros(n_choices), -1),
        integrality=np.append(np.isin(pattern, whole), False),
        bounds=Bounds(0, np.append(copies[pattern], 1)),
        constraints=[
            LinearConstraint(given, ub=copies),
            LinearConstraint(sparse.hstack([-won, np.ones((len(safe), 1))]), ub=safe),
        ],
    )
    return float(-solution.mip_dual_bound)
