"""The remedies that change the training rows."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.detector.classifiers import thread_limits
from ids_fs.stats.metrics import MIN_CLASS_ROWS, steering_classes

NEIGHBOURS = 5
MAX_SMOTE_ROWS = 200_000
"""No class is filled beyond this, so that a large file with many classes still fits in memory."""


def smote(X: Floats, y: Ints, discrete: Mask, seed: int, cores: int) -> tuple[Floats, Ints]:
    """Fill each class up to the largest with rows between its members and their neighbours."""
    counts = np.bincount(y)
    missing = np.maximum(min(counts.max(), MAX_SMOTE_ROWS) - counts, 0)

    def fill(code: int) -> Floats:
        return _synthesise(X[y == code], int(missing[code]), discrete, seed + code)

    with thread_limits(1), ThreadPoolExecutor(cores) as pool:
        new_rows = list(pool.map(fill, np.flatnonzero(missing).tolist()))
    new_codes = np.repeat(np.arange(len(counts)), missing)
    return np.concatenate([X, *new_rows]), np.concatenate([y, new_codes])


def smote_notes(counts: Ints, classes: Sequence[str]) -> tuple[str, ...]:
    """Say where SMOTE departed from its usual way."""
    notes = []
    for name, count in zip(classes, counts, strict=True):
        if count == 1 < counts.max():
            notes.append(f"SMOTE copied the only training row of {name}, which has no neighbour.")
        elif count <= NEIGHBOURS and count < counts.max():
            notes.append(
                f"{name} has {count} training rows, so SMOTE used {count - 1} of them as each "
                f"row's neighbours, not {NEIGHBOURS}."
            )
    if counts.max() > MAX_SMOTE_ROWS:
        notes.append(f"SMOTE filled classes up to {MAX_SMOTE_ROWS:,} rows, not to the largest.")
    return tuple(notes)


def undersample(X: Floats, y: Ints, seed: int) -> tuple[Floats, Ints]:
    """Cut each class down to the smallest that is not tiny."""
    from imblearn.under_sampling import RandomUnderSampler

    counts = np.bincount(y)
    size = _undersampled_size(counts)
    sizes = dict.fromkeys(np.flatnonzero(counts > size).tolist(), size)
    X, y = RandomUnderSampler(sampling_strategy=sizes, random_state=seed).fit_resample(X, y)
    return X, y


def undersample_notes(counts: Ints, classes: Sequence[str]) -> tuple[str, ...]:
    """Say which classes were too small to set the size."""
    size = _undersampled_size(counts)
    tiny = ", ".join(name for name, count in zip(classes, counts, strict=True) if count < size)
    note = f"Undersampling kept {size:,} rows a class. Too small to set that size: {tiny}."
    return (note,) if tiny else ()


def _undersampled_size(counts: Ints) -> int:
    # A tiny class must not set the size even when just one class is large.
    return max(int(counts[steering_classes(counts)].min()), min(MIN_CLASS_ROWS, int(counts.max())))


def _synthesise(members: Floats, n_new: int, discrete: Mask, seed: int) -> Floats:
    from imblearn.over_sampling import SMOTE

    if len(members) == 1:
        return np.repeat(members, n_new, axis=0)
    sampler = SMOTE(
        sampling_strategy={0: len(members) + n_new},
        k_neighbors=min(NEIGHBOURS, len(members) - 1),
        random_state=seed,
    )
    # The sampler insists on a second class; float64 keeps the gaps between huge values finite.
    X = np.concatenate([members, members[:1]], dtype=np.float64)
    y = np.append(np.zeros(len(members), dtype=int), 1)
    with thread_limits(1):  # Which of two equally near neighbours wins depends on the threads.
        new_rows: Floats = sampler.fit_resample(X, y)[0][len(X) :]
    # A new row lies equally far along in every feature, so rounding gives it all the categories
    # and flags of its nearer parent.
    new_rows[:, discrete] = new_rows[:, discrete].round()
    return new_rows.astype(np.float32)
