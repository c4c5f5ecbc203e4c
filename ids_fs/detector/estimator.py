"""The detector: raw flows in, classes out. Stored models carry this module and its imports.

What only `fit` needs is imported there, so that a stored model does without it.
"""

from collections.abc import Sequence
from time import perf_counter
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ids_fs.arrays import Floats, Ints
from ids_fs.data.encoding import FlowEncoder
from ids_fs.data.single_flow import SingleFlowEncoder
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.prediction import Estimator, own_answers, probabilities
from ids_fs.progress import Progress, silent
from ids_fs.references import file_modules, short_name

if TYPE_CHECKING:
    from ids_fs.config import RunConfig
    from ids_fs.detector.remedies import Recipe
    from ids_fs.detector.training import TrainingSet


class Detector(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An intrusion detector on raw flows: encode, select, remedy, classify and decide.

    It is what `ids_fs.run` fits in each fold, times and stores, and it needs no MLflow. As in a
    run, addresses, ports, times, ids and second labels are left out.

    Parameters
    ----------
    selector : str or estimator, default="nsga2"
        A built-in selector's name, `module:Name`, `file.py:Name`, or a scikit-learn selector.
    remedy : str or estimator, optional
        The same for the remedy for class imbalance. Any imbalanced-learn sampler will do. By
        default there is none, and the selector "auto" chooses one.
    classifier : str or estimator, optional
        The same for the classifier. By default it is a random forest, and "auto" chooses one.
    random_state : int, optional
        The seed of all three. By default it is the option `seed`, which is 42.
    n_jobs : int, optional
        The cores to use. By default it is the option `jobs`, which is all of them.
    **options
        Any option of `ids-fs run` that bears on fitting, such as `k`, `generations`, `max_cost`,
        `keep`, `drop` or `classifier_params`. `set_params`, and so a grid search, takes them too,
        and also a method's own settings, such as `classifier__max_depth`.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted, in the order of `predict_proba`'s columns.
    selected_ : tuple of str
        The chosen columns, or with `unit="encoded"` the chosen features.
    required_columns_ : tuple of str
        The raw columns that flows must have.
    encoder_ : FlowEncoder
        Turns those columns into the chosen features.
    estimator_ : estimator
        The fitted classifier. Its outputs stand for `outputs_`.
    outputs_ : ndarray of shape (n_classes,)
        The labels in the classifier's order.
    decision_ : Decision
        For each output, its decision weight in `weights` and whether it is `benign`; and the
        `alert_threshold` that `max_false_alarms` set. The weights are 1 unless the remedy tunes
        them, and None where a user's own classifier decides by itself.
    summary_ : dict or None
        How the training rows' values and answers are distributed, from which `ids_fs.evaluate`
        judges drift. It holds no rows, and is None for a detector that 0.1.0 stored.
    notes_ : tuple of str
        What a reader should know of the fit, such as a class that was too small for the remedy.

    See Also
    --------
    ids_fs.run : Fit a detector, score it on held-out rows and store it.
    ids_fs.FlowEncoder : The first step alone, for a pipeline of your own.

    Examples
    --------
    >>> from ids_fs import Detector, make_demo
    >>> flows = make_demo(rows=2000)  # synthetic
    >>> X, y = flows.drop(columns=["type", "label"]), flows["type"]
    >>> detector = Detector("mi", "class_weight", "decision_tree", k=6).fit(X[::2], y[::2])
    >>> len(detector.selected_)
    6
    >>> detector.score(X[1::2], y[1::2]) > 0.8
    True
    """

    summary_: dict[str, Any] | None

    def __init__(
        self,
        selector: Any = "nsga2",
        remedy: Any = None,
        classifier: Any = None,
        *,
        random_state: int | None = None,
        n_jobs: int | None = None,
        **options: Any,
    ) -> None:
        self.selector = selector
        self.remedy = remedy
        self.classifier = classifier
        self.random_state = random_state
        self.n_jobs = n_jobs
        self._options = options

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters, with the options that were given."""
        return {**super().get_params(deep), **self._options}

    def set_params(self, **params: Any) -> Self:
        """Change parameters, options, or a method's own settings."""
        own = super().get_params(deep=False)
        # Methods first, since their settings depend on what they are.
        for name, value in sorted(params.items(), key=lambda item: "__" in item[0]):
            head, nested, setting = name.partition("__")
            if head not in own:
                self._options = self._options | {name: value}
            elif nested and isinstance(getattr(self, head), str | None):
                from ids_fs.config.base import parse_settings

                settings = parse_settings(self._options.get(f"{head}_params", {}))
                self._options = self._options | {f"{head}_params": settings | {setting: value}}
            else:
                super().set_params(**{name: value})
        return self

    def fit(self, X: Any, y: ArrayLike, *, progress: Progress = silent) -> Self:
        """Learn the encoding, the subset, the remedy and the classifier.

        Parameters
        ----------
        X : DataFrame of shape (n_flows, n_columns)
            Raw flows: numbers, text and gaps. An array's columns are called `column_1` and so on.
        y : array-like of shape (n_flows,)
            Each flow's label.
        progress : callable, optional
            Called with a stage's name, its finished steps and its total steps.

        Returns
        -------
        Detector
        """
        from ids_fs.detector.inputs import config_of, labelled_rows

        config = config_of(self.get_params(deep=False))
        training, labels = labelled_rows(config, flows := _as_frame(X), y)
        self.n_features_in_ = flows.shape[1]
        self.fit_encoded(config, training, progress)
        return self._with_outputs(labels.loc[list(self.outputs_)].to_numpy())

    @classmethod
    def of(cls, config: "RunConfig") -> Self:
        """The unfitted detector of a run."""
        from ids_fs.detector.inputs import fitting_options

        return cls(**fitting_options(config))

    def fit_encoded(
        self,
        config: "RunConfig",
        training: "TrainingSet",
        progress: Progress = silent,
        *,
        summarised: bool = True,
    ) -> Self:
        """The part of `fit` that follows reading and encoding, where a run starts.

        A detector that is only scored, as a fold's is, need not be `summarised`.
        """
        from ids_fs.detector.checks import too_large
        from ids_fs.detector.decision.fitting import check_false_alarm_budget
        from ids_fs.detector.drift import summarise
        from ids_fs.detector.selection.choosing import choices
        from ids_fs.detector.storage import stored_bytes

        check_false_alarm_budget(config, training)
        for subset, recipe in choices(config, training, progress):
            self.fit_recipe(recipe, chosen := training.restrict(subset.support), progress)
            if summarised or config.max_model_bytes:  # The summary counts towards the size.
                self.summary_ = summarise(self, chosen.X) | {"fingerprints": chosen.fingerprints()}
            self.subset_, self.selected_ = subset, subset.features
            self.notes_: tuple[str, ...] = subset.notes + self.notes_
            if not config.max_model_bytes or stored_bytes(self) <= config.max_model_bytes:
                return self
        raise too_large(config, stored_bytes(self))

    def fit_recipe(
        self, recipe: "Recipe", training: "TrainingSet", progress: Progress = silent
    ) -> Self:
        """The part of `fit` that follows selection, on the chosen features."""
        from ids_fs.detector.decision.fitting import fit_with_decision

        stage, start = f"Fitting {short_name(recipe.config.classifier)}", perf_counter()
        progress(stage, 0, 1)
        training = training.without_absent_classes()
        fitted, decision, notes = fit_with_decision(recipe, training)
        self.fit_seconds_, self.notes_ = perf_counter() - start, (*notes, *fitted.notes)
        progress(stage, 1, 1)
        outputs = [training.classes[code] for code in fitted.codes]
        self.assemble(training.encoder, fitted.estimator, outputs, decision.take(fitted.codes))
        return self

    def assemble(
        self, encoder: FlowEncoder, estimator: Estimator, outputs: Sequence[str], decision: Decision
    ) -> Self:
        """Take parts that are already fitted."""
        self.encoder_, self.estimator_, self.decision_ = encoder, estimator, decision
        self.required_columns_ = tuple(encoder.required_columns_)
        self.summary_, self._single_flow = None, SingleFlowEncoder(encoder)
        return self._with_outputs(np.array(outputs, dtype=object))

    def predict(self, X: Any) -> NDArray[Any]:
        """Classify raw flows.

        Parameters
        ----------
        X : DataFrame
            Flows with at least the `required_columns_`.

        Returns
        -------
        ndarray of shape (n_flows,)
            Each flow's label.
        """
        answers = self._answers(self._encode(X))
        labels: NDArray[Any] = self.outputs_[answers]
        return labels

    def predict_proba(self, X: Any) -> Floats:
        """Each class's probability times its decision weight, scaled to add up to 1.

        A classifier without probabilities gives 1 to its answer.

        Parameters
        ----------
        X : DataFrame
            Flows with at least the `required_columns_`.

        Returns
        -------
        ndarray of shape (n_flows, n_classes)
            With a column for each of `classes_`.
        """
        return self.predict_proba_encoded(self._encode(X))

    def predict_proba_encoded(self, features: Floats) -> Floats:
        """The part of `predict_proba` that follows encoding."""
        scores = self._probabilities(features)
        return self.decision_.shares(scores)[:, np.argsort(self.outputs_)]

    def classify(self, X: Any) -> pd.DataFrame:
        """Classify raw flows, and say how sure each answer is.

        Parameters
        ----------
        X : DataFrame
            Flows with at least the `required_columns_`.

        Returns
        -------
        DataFrame
            A row a flow, in order: the `predicted` label; the `confidence`, which is that label's
            value in `predict_proba`; and the `attack_score` from 0 to 1, which is the sum of those
            values over the attack classes. It is NaN if no class is known to be benign.
        """
        return self.classify_encoded(self._encode(X))

    def classify_encoded(self, features: Floats) -> pd.DataFrame:
        """The part of `classify` that follows encoding."""
        scores = self._probabilities(features)
        answers = self._answers(features, scores)
        return pd.DataFrame(
            {
                "predicted": self.outputs_[answers],
                "confidence": self.decision_.shares(scores)[np.arange(len(answers)), answers],
                "attack_score": self.decision_.attack_scores(scores),
            }
        )

    def __getstate__(self) -> dict[str, Any]:
        # The user's files come first, so that their classes exist when the classifier is read.
        files = file_modules(self.estimator_) if hasattr(self, "estimator_") else []
        return {"_files": files} | dict(super().__getstate__())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags

    @property
    def _jobs(self) -> int:
        return int(self.n_jobs or self._options.get("jobs") or -1)

    def _with_outputs(self, outputs: NDArray[Any]) -> Self:
        self.outputs_, self.classes_ = outputs, np.sort(outputs)
        return self

    def _encode(self, X: Any) -> Floats:
        if not hasattr(self, "estimator_"):  # The check itself takes a tenth of a flow's time.
            check_is_fitted(self, "estimator_")
        if not hasattr(X, "columns") and np.ndim(X) == 2:  # Only their places name its columns.
            validate_data(self, X, reset=False, skip_check_array=True)
        flows = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
        if flows.columns.dtype.kind == "i":
            flows = flows.sort_index(axis="columns")
        return (self._single_flow if len(flows) == 1 else self.encoder_).transform(flows)

    def _probabilities(self, features: Floats) -> Floats:
        return probabilities(self.estimator_, features, len(self.outputs_), self._jobs)

    def _answers(self, features: Floats, scores: Floats | None = None) -> Ints:
        if self.decision_.weights is None:
            return own_answers(self.estimator_, features, self._jobs)
        return self.decision_.answers(self._probabilities(features) if scores is None else scores)


def _as_frame(X: Any) -> pd.DataFrame:
    flows = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X)
    unnamed = flows.columns.dtype.kind == "i"
    return flows.rename(columns=lambda place: f"column_{place + 1}") if unnamed else flows
