"""Whether an attack that the detector was never trained on still raises an alert."""

import numpy as np
import pandas as pd

from ids_fs.arrays import Fold
from ids_fs.config import RunConfig
from ids_fs.data.dataset import Dataset
from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError
from ids_fs.evaluation.folds import fit_folds
from ids_fs.evaluation.scoring import predict_rows
from ids_fs.progress import Progress
from ids_fs.stats.metrics import wilson_interval


def attacks_to_leave_out(dataset: Dataset, holdout: Fold) -> list[str]:
    """Those with test rows."""
    benign = dataset.summary.benign_subclasses
    if not benign:
        raise InputError("--protocol zero_day needs a benign class. Name it with --benign.")
    if not dataset.subclasses[holdout[0]].isin(benign).any():
        raise InputError(
            "--protocol zero_day needs benign flows among the training rows, or every flow would "
            "raise an alert. Add some, or choose another --split."
        )
    trained, tested = (
        [
            name
            for name in dataset.subclasses[rows].remove_unused_categories().categories
            if name not in benign
        ]
        for rows in holdout
    )
    if len(trained) < 2 or not tested:
        raise InputError(
            "--protocol zero_day leaves out one attack at a time, so it needs two among the "
            "training rows and one among the test rows. Give --target the column that names them."
        )
    return tested


def leave_attacks_out(
    config: RunConfig,
    dataset: Dataset,
    holdout: Fold,
    attacks: list[str],
    fitted: Detector,
    progress: Progress,
) -> pd.DataFrame:
    """Select and fit anew without each attack, and score on the same test rows.

    The detector `fitted` on all training rows answers for the attacks that only test rows have.
    """
    (train, test), table = holdout, []
    others = {attack: train[dataset.subclasses[train] != attack] for attack in attacks}
    folds = {
        attack: (rows, test, None) for attack, rows in others.items() if len(rows) < len(train)
    }

    def report(done: int) -> None:
        progress("Leaving out each attack", done, len(folds))

    refitted = dict(zip(folds, fit_folds(config, dataset, [*folds.values()], report), strict=True))
    benign = dataset.subclasses[test].isin(dataset.summary.benign_subclasses)
    for attack in attacks:
        subset, predictions = refitted.get(attack) or (
            fitted.subset_,
            predict_rows(fitted, dataset, test),
        )
        alerts = ~predictions.predicted.isin(dataset.summary.benign)
        own = np.asarray(dataset.subclasses[test] == attack)
        blocks = np.unique(dataset.blocks[test[own]], return_counts=True)[1]
        detected = alerts[own].mean()
        low, high = wilson_interval(detected, blocks.sum() ** 2 / (blocks**2).sum())
        table.append(
            {
                "class": attack,
                "detection": detected,
                "detection_low": low,
                "detection_high": high,
                "support": int(own.sum()),
                "training_rows": len(train) - len(others[attack]),
                "false_alarm_rate": alerts[benign].mean() if benign.any() else np.nan,
                "usual_answer": pd.Series(predictions.predicted[own]).mode()[0],
                "n_features": len(subset.features),
            }
        )
    return pd.DataFrame(table)
