"""Says which classes a run could not judge, and why."""

from collections.abc import Sequence

import numpy as np

from ids_fs.arrays import Fold, Ints
from ids_fs.data.dataset import Dataset
from ids_fs.stats.metrics import MIN_CLASS_ROWS

_NO_BENIGN_CLASS = (
    "No class is known to be benign, so there is no false-alarm rate. To get one, name the "
    "classes of normal traffic with --benign."
)


def class_notes(dataset: Dataset, folds: Sequence[Fold]) -> tuple[str, ...]:
    """A sentence for each way in which the outer split fails some classes."""
    classes = np.array(dataset.summary.classes, dtype=object)

    def count(rows: Ints) -> Ints:
        return np.bincount(dataset.codes[rows], minlength=len(classes))

    trained = np.array([count(train) > 0 for train, _ in folds])
    tested = np.array([count(test) > 0 for _, test in folds])
    support = count(np.flatnonzero(np.bincount(np.concatenate([test for _, test in folds]))))
    unlearned = (tested & ~trained).any(axis=0)
    where = " in at least one fold" if len(folds) > 1 else ""
    problems = {
        "Could not be judged, having no test rows, and left out of the scores": support == 0,
        f"Could not be learned, having test rows but no training rows{where}, "
        "where recall counts as 0": unlearned,
        "Judged only in the folds that hold their rows": (support > 0) & ~tested.all(axis=0),
        f"Judged on under {MIN_CLASS_ROWS} test rows, so their recall is rough": (
            (support > 0) & (support < MIN_CLASS_ROWS) & ~unlearned
        ),
    }
    notes = tuple(
        f"{problem}: {', '.join(classes[affected])}."
        for problem, affected in problems.items()
        if affected.any()
    )
    return notes if dataset.summary.benign else (*notes, _NO_BENIGN_CLASS)
