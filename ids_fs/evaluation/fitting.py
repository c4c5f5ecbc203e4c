"""Fits a detector on some rows of a dataset. No other row is looked at."""

from dataclasses import dataclass
from functools import partial
from time import perf_counter

from ids_fs.arrays import Ints, Mask
from ids_fs.config import RunConfig
from ids_fs.data import splits
from ids_fs.data.dataset import Dataset
from ids_fs.data.encoding import FlowEncoder
from ids_fs.detector.model import Model, fit_model
from ids_fs.detector.pipeline import Detector
from ids_fs.detector.selection import select
from ids_fs.detector.subset import Subset
from ids_fs.detector.training import TrainingSet, training_set
from ids_fs.progress import Progress


@dataclass(frozen=True, eq=False)
class Selection:
    """Some training rows, encoded, and the subset that was chosen on them."""

    config: RunConfig
    dataset: Dataset
    rows: Ints
    encoder: FlowEncoder
    training: TrainingSet
    subset: Subset

    def fit(self, support: Mask, part: Ints | slice = slice(None)) -> Model:
        """Fit the remedy and the classifier on some encoded features, and a part of the rows."""
        X = self.training.X[part]
        return fit_model(
            self.config,
            X if support.all() else X.compress(support, axis=1),
            self.training.y[part],
            discrete=self.training.discrete[support],
            folds=partial(splits.inner_folds, self.dataset, self.config, self.rows[part]),
            classes=self.dataset.summary.classes,
        )


@dataclass(frozen=True, eq=False)
class Fitted:
    detector: Detector
    model: Model
    seconds: float

    def predict(self, dataset: Dataset, rows: Ints, cores: int) -> Ints:
        """The class codes that the detector gives to some rows."""
        flows = dataset.X[list(self.detector.required_columns)].iloc[rows]
        return self.model.predict(self.detector.encoder.transform(flows), cores)


def choose(config: RunConfig, dataset: Dataset, rows: Ints, progress: Progress) -> Selection:
    """Encode the training rows and run the selector."""
    encoder, training = training_set(dataset, rows, config)
    return Selection(config, dataset, rows, encoder, training, select(config, training, progress))


def fit_detector(selection: Selection, progress: Progress) -> Fitted:
    """Fit the remedy and the classifier on the chosen subset."""
    stage = f"Fitting {selection.config.classifier}"
    progress(stage, 0, 1)
    start = perf_counter()
    model = selection.fit(selection.subset.support)
    seconds = perf_counter() - start
    progress(stage, 1, 1)
    detector = Detector(
        encoder=selection.encoder.restrict(selection.subset.support),
        estimator=model.estimator,
        classes=tuple(selection.dataset.summary.classes[code] for code in model.codes),
        weights=model.weights,
    )
    return Fitted(detector, model, seconds)
