"""Gathers what the C templates need."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ids_fs.data.cells import BLANKS
from ids_fs.data.encoding import LARGEST
from ids_fs.detector.estimator import Detector
from ids_fs.jobs.deploy.export import c_tables
from ids_fs.jobs.deploy.export.columns import NO_ANSWER, InputColumn, combining_marks, folds_into
from ids_fs.jobs.deploy.export.rendering import render
from ids_fs.jobs.deploy.export.trees import LIGHTGBM_ZERO, Ensemble

FILES = ("detector.c", "detector.h", "main.c")
_LONGEST_NUMBER = 512


class Spelling(NamedTuple):
    """A name under which a header may have a column."""

    column: int
    name: str
    exact: bool
    copy: int = 0
    """Which of several fields with this name, from 1; or 0 for the first that is still free."""


def c_files(
    detector: Detector, columns: Sequence[InputColumn], ensemble: Ensemble
) -> dict[str, bytes]:
    keys = [*BLANKS, *(key for column in columns for key in column.words)]
    encoded = sum(column.width for column in columns)
    masked = c_tables.fits_masks(ensemble)
    features = encoded + len(ensemble.zero_rules)
    weights = detector.decision_.weights
    context = {
        "columns": columns,
        "first_words": [0, *accumulate(len(column.words) for column in columns)],
        "first_numbers": [0, *accumulate(len(column.numbers) for column in columns)],
        "spellings": _spellings(columns),
        "blanks": sorted(BLANKS),
        "folds": folds_into(keys),
        "marks": combining_marks(keys),
        "key_bytes": _LONGEST_NUMBER + max(len(key.encode()) for key in keys),
        "largest": LARGEST,
        "zero": LIGHTGBM_ZERO,
        "encoded": encoded,
        "ensemble": ensemble,
        "masked": masked,
        "table": c_tables.masks_of(ensemble) if masked else c_tables.nodes_of(ensemble, features),
        "classes": list(map(str, detector.outputs_)),
        "weights": np.ones(len(detector.outputs_)) if weights is None else weights,
        "decision": detector.decision_,
        "no_answer": NO_ANSWER,
    }
    return {name: render(name, **context) for name in FILES}


def _spellings(columns: Sequence[InputColumn]) -> list[Spelling]:
    """In the order in which `Schema.find` tries them."""
    spellings = [
        Spelling(place, column.name, exact)
        for exact in (True, False)
        for place, column in enumerate(columns)
    ]
    for place, column in enumerate(columns):
        for alias in column.form.aliases:
            spellings += [Spelling(place, alias, True), Spelling(place, alias, False)]
        if repeated := re.fullmatch(r"(.+)\.([1-9]\d?)", column.name):  # See `unique_names`.
            spellings.append(Spelling(place, repeated[1], False, int(repeated[2]) + 1))
    return spellings
