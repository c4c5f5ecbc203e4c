"""How the final classifier is fitted."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter

from ids_fs.arrays import Floats, Ints
from ids_fs.config import RunConfig
from ids_fs.copies import distinct_rows
from ids_fs.detector.forest import grow_forest
from ids_fs.detector.methods import build_method, fitting, offer
from ids_fs.detector.prediction import Estimator
from ids_fs.errors import InputError
from ids_fs.registry import CLASSIFIERS, REMEDIES

EARLY_STOPPING_ROWS = 10_000
LIGHTGBM_COPIES = 8
"""The most copies that one of its rows stands for."""
_COUNTS_ROWS = {
    "bootstrap",
    "class_weight",
    "max_samples",
    "min_child_samples",
    "min_data_in_bin",
    "min_samples_leaf",
    "min_samples_split",
    "oob_score",
    "subsample",
}
"""Settings whose meaning would change if identical rows were merged."""
_LAYOUT = {"force_col_wise", "force_row_wise", "is_enable_sparse"}


def class_weighting(config: RunConfig) -> str | None:
    return REMEDIES[config.remedy].class_weight if config.remedy in REMEDIES else None


def takes_weights(classifier: Estimator) -> bool:
    last = classifier[-1] if isinstance(classifier, Pipeline) else classifier
    return bool(has_fit_parameter(last, "sample_weight"))


def fit_classifier(
    config: RunConfig,
    X: Floats,
    y: Ints,
    classes: Sequence[str] = (),
    weights: Floats | None = None,
    settings: Mapping[str, Any] | None = None,
) -> Estimator:
    """Fit the run's classifier. The class weights of its remedy replace the rows' `weights`."""
    classifier: Estimator = build_method(config, "classifier", classes)
    classifier.set_params(**settings or {})
    if class_weighting(config) == "balanced":
        weights = compute_sample_weight("balanced", y)
    elif weights is not None and not takes_weights(classifier):
        weights = None
    if class_weighting(config) == "balanced_subsample":
        offer(classifier, class_weight="balanced_subsample")
    with fitting(config.cores):
        if config.classifier in CLASSIFIERS:
            classifier = _fit_builtin(config, classifier, X, y, weights)
        else:
            _fit_foreign(classifier, X, y, weights)
    if hasattr(classifier, "_sample_weight"):  # A forest keeps eight bytes a training row.
        classifier._sample_weight = None
    # Threads would add up a forest's votes in any order.
    jobs = [name for name in classifier.get_params() if name.rpartition("__")[2] == "n_jobs"]
    return classifier.set_params(**dict.fromkeys(jobs, 1))


def fit_notes(estimator: Estimator) -> tuple[str, ...]:
    """Say if an iterative learner ran out of iterations."""
    if isinstance(estimator, Pipeline):
        learner = estimator[-1]
        if 0 < (getattr(learner, "max_iter", 0) or 0) <= np.max(getattr(learner, "n_iter_", 0)):
            return (
                f"The classifier had not converged after {learner.max_iter} iterations; "
                "max_iter in --classifier-params allows more.",
            )
    return ()


def _fit_foreign(classifier: Estimator, X: Floats, y: Ints, weights: Floats | None) -> None:
    """On every row, as its author would. It gets copies, which it is free to change."""
    step = f"{classifier.steps[-1][0]}__" if isinstance(classifier, Pipeline) else ""
    classifier.fit(
        X.copy(), y.copy(), **{} if weights is None else {f"{step}sample_weight": weights}
    )


def _fit_builtin(
    config: RunConfig, classifier: Estimator, X: Floats, y: Ints, weights: Floats | None
) -> Estimator:
    row, given = CLASSIFIERS[config.classifier], config.classifier_params
    if config.classifier == "mlp" and "early_stopping" not in given:
        # On few rows an epoch is a step or two, and stopping early would end before learning.
        classifier.early_stopping = len(y) >= EARLY_STOPPING_ROWS and 1 not in np.bincount(y)
    if given.get("bootstrap") is False and "max_samples" not in given:
        classifier.max_samples = None
    if config.classifier == "lightgbm" and config.cores == 1 and _LAYOUT.isdisjoint(given):
        # On one thread this gives the same model, and is quicker.
        classifier.set_params(force_row_wise=True, force_col_wise=False)
    merges = row.merges_copies and _COUNTS_ROWS.isdisjoint(given)
    if merges:
        first, inverse = distinct_rows(X, y)
        weights = np.bincount(inverse, weights).astype(np.float64)
        if config.classifier == "lightgbm":
            # Its bins and leaves count rows, not weights: a common value must stay common.
            parts = -(-np.bincount(inverse) // LIGHTGBM_COPIES)
            first, weights = first.repeat(parts), (weights / parts).repeat(parts)
            classifier.min_child_samples = classifier.min_child_samples * len(first) // len(y)
        X, y = X[first] if row.scaled else X.T.take(first, axis=1).T, y[first]
    try:
        if merges and config.classifier == "random_forest" and not classifier.class_weight:
            return grow_forest(classifier, X, y, np.asarray(weights))
        return _fit(classifier, X, y, weights, scaled=row.scaled)
    except Exception as error:  # Each library has its own error type for a bad setting.
        if not given or isinstance(error, MemoryError):
            raise
        reason = str(error).strip().rstrip(".")
        raise InputError(f"Change --classifier-params for {config.classifier}: {reason}.") from None


def _fit(
    classifier: Estimator, X: Floats, y: Ints, weights: Floats | None, *, scaled: bool
) -> Estimator:
    if not scaled:
        # Trees read one column at a time.
        return classifier.fit(np.asfortranarray(X), y, sample_weight=weights)
    # Byte and packet counts span many orders of magnitude; arcsinh is a logarithm that takes 0.
    steps = [("compress", FunctionTransformer(np.arcsinh)), ("scale", StandardScaler())]
    pipeline = Pipeline([*steps, ("classify", classifier)])
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # See fit_notes.
        # The MLP swallows Ctrl-C with a warning, and would be scored half trained.
        warnings.filterwarnings("error", "Training interrupted by user")
        try:
            return pipeline.fit(X, y, scale__sample_weight=weights, classify__sample_weight=weights)
        except UserWarning as warning:
            raise warning.__context__ or warning from None
