"""Fits a detector anew in each of several folds, and asks it about the fold's test rows."""

from collections.abc import Callable, Sequence

from ids_fs.arrays import Ints
from ids_fs.config import RunConfig
from ids_fs.data.dataset import Dataset
from ids_fs.data.encoding.fitting import MOST_LEVELS
from ids_fs.detector.estimator import Detector
from ids_fs.detector.parallel import map_fits
from ids_fs.detector.subset import Subset
from ids_fs.detector.training import TrainingSet
from ids_fs.evaluation.scoring import FoldPredictions, predict_rows
from ids_fs.progress import Progress, silent


def fit_folds(
    config: RunConfig,
    dataset: Dataset,
    folds: Sequence[tuple[Ints, Ints, int | None]],
    report: Callable[[int], None],
    progress: Progress = silent,
) -> list[tuple[Subset, FoldPredictions]]:
    """Each fold's subset and predictions. Its classifier is not kept.

    A fold is its training rows, its test rows and its number among a run's outer folds, if any.
    `report` hears how many are done. Only a fold that runs alone tells `progress` of its stages.
    """

    def fit(
        share: RunConfig, fold: tuple[Ints, Ints, int | None]
    ) -> tuple[Subset, FoldPredictions]:
        train, test, number = fold
        training = TrainingSet.of(dataset, train, share, number)
        stages = progress if share.cores == config.cores else silent
        detector = Detector.of(share).fit_encoded(share, training, stages, summarised=False)
        return detector.subset_, predict_rows(detector, dataset, test, train)

    report(0)
    return map_fits(fit, config, folds, (len(dataset.X), _most_features(dataset)), report)


def _most_features(dataset: Dataset) -> int:
    return sum(
        min(dataset.X[name].nunique(dropna=False), MOST_LEVELS) if kind == "category" else 1
        for name, kind in dataset.summary.kinds.items()
    )
