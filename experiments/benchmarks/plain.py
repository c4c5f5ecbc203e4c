"""The scripts that a competent user would write on the same libraries and cores.

Run as a program in an input's folder, it fits and scores the forest on the given columns.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from harness import CORES, about_input
from joblib import parallel_config
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import classification_report, f1_score, recall_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict, train_test_split
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

TRAIN_CV_ROWS = 200_000

parallel_config(backend="threading")  # Worker processes would take seconds to start.


def read_frames(chosen=None):
    columns = about_input()
    raw = pd.read_csv("flows.csv")
    X = raw[chosen or columns["candidates"]]
    X = X.assign(**{name: X[name] != "-" for name in columns["text"] if name in X})
    return raw, pd.get_dummies(X), raw[columns["target"]]


def read(chosen=None):
    raw, X, y = read_frames(chosen)
    return raw, X.to_numpy(np.float32), pd.factorize(y)[0]


def read_and_identify():
    """As `load_dataset` and `FlowEncoder`: finite features, each record's number, a fingerprint."""
    raw, X, y = read_frames()
    hashes = pd.util.hash_pandas_object(raw.drop(columns=y.name), index=False)
    return X.fillna(X.median()).to_numpy(np.float32), pd.factorize(hashes)[0], hashes.sum()


def forest(**settings):
    trees = about_input()["trees"]
    return RandomForestClassifier(trees, max_depth=28, n_jobs=CORES, random_state=42, **settings)


def training_scores(X, y):
    """What every run logs of its subset: a class-weighted tree on three folds, and redundancy."""
    if len(y) > TRAIN_CV_ROWS:
        X, _, y, _ = train_test_split(X, y, train_size=TRAIN_CV_ROWS, stratify=y, random_state=0)
    scorer = LeanScorer(X, y, StratifiedKFold(3).split(X, y), class_weight="balanced")
    varying = X[:, np.ptp(X, axis=0) > 0]
    return scorer.macro_f1([slice(None)]), np.abs(np.corrcoef(varying.T)).mean()


def fit_and_score(X, y, train, test, remedy="none"):
    X_fit, y_fit = X[train], y[train]
    training_scores(X_fit, y_fit)
    if remedy in ("smote", "undersample"):
        from imblearn import over_sampling, under_sampling

        sampler = over_sampling.SMOTE if remedy == "smote" else under_sampling.RandomUnderSampler
        X_fit, y_fit = sampler(random_state=42).fit_resample(X_fit, y_fit)
    weights = {"class_weight": "balanced", "balanced_subsample": "balanced_subsample"}.get(remedy)
    factors = thresholds(X_fit, y_fit) if remedy == "thresholds" else 1
    model = forest(class_weight=weights).fit(X_fit, y_fit)
    predicted = (model.predict_proba(X[test]) * factors).argmax(1)
    return classification_report(y[test], predicted, zero_division=0)


def thresholds(X, y):
    """One sweep of a coarse grid over each class's weight."""
    probabilities = cross_val_predict(forest(), X, y, cv=3, method="predict_proba")

    def merit(weights):
        predicted = (probabilities * weights).argmax(1)
        worst = recall_score(y, predicted, average=None).min()
        return f1_score(y, predicted, average="macro") + 0.3 * worst

    weights = np.ones(y.max() + 1)
    for unit in np.eye(len(weights)):
        weights = max((weights * 2.0 ** (unit * step) for step in range(-2, 5)), key=merit)
    return weights


def run(chosen=None, remedy="none", protocol="holdout"):
    _, X, y = read(chosen)
    rows = np.arange(len(y))
    if protocol == "cv":
        for fold in StratifiedKFold(5, shuffle=True, random_state=42).split(X, y):
            fit_and_score(X, y, *fold)
        return training_scores(X, y), forest().fit(X, y)
    train, test = train_test_split(rows, test_size=0.3, stratify=y, random_state=42)
    if protocol == "train":
        return training_scores(X[train], y[train])
    return fit_and_score(X, y, train, test, remedy)


class LeanScorer:
    """The lean baseline: scikit-learn's trees on pre-split float32 arrays, in a thread pool."""

    def __init__(self, X, y, folds, **tree):
        self.folds = [(self._training(X[a], y[a]), X[b], y[b]) for a, b in folds]
        self.tree, self.n_classes = tree, y.max() + 1

    def macro_f1(self, supports):
        tasks = [(support, fold) for support in supports for fold in self.folds]
        with ThreadPoolExecutor(CORES) as pool:
            scores = list(pool.map(self._one, *zip(*tasks, strict=True)))
        return np.reshape(scores, (len(supports), -1)).mean(1)

    def _training(self, X, y):
        return np.asfortranarray(X), y

    def _fit(self, tree, support, X, y):
        return tree.fit(X[:, support], y)

    def _one(self, support, fold):
        training, X_scored, y_scored = fold
        tree = self._fit(DecisionTreeClassifier(random_state=0, **self.tree), support, *training)
        cells = y_scored * self.n_classes + tree.predict(X_scored[:, support])
        counts = np.bincount(cells, minlength=self.n_classes**2).reshape(self.n_classes, -1)
        return np.mean(2 * counts.diagonal() / np.maximum(1, counts.sum(0) + counts.sum(1)))


class MergedScorer(LeanScorer):
    """The harder baseline: rows that are equal in a subset become one row with their weight.

    Each column is hashed once a fold, so that merging costs little beside the tree.
    """

    def __init__(self, X, y, folds, columns, class_weight=None, **tree):
        self.owners, self.class_weight = pd.factorize(pd.Index(columns))[0], class_weight
        super().__init__(X, y, folds, **tree)

    def _training(self, X, y):
        X, hashes = np.asfortranarray(X), np.zeros((self.owners.max() + 1, len(y)), np.uint64)
        for feature, (owner, values) in enumerate(zip(self.owners, X.T, strict=True)):
            hashes[owner] += pd.util.hash_array(values.view(np.uint32) + np.uint64(feature << 32))
        return X, y, compute_sample_weight(self.class_weight, y), hashes

    def _fit(self, tree, support, X, y, weights, hashes):
        keys = sum((hashes[owner] for owner in set(self.owners[support])), y.astype(np.uint64))
        numbers, distinct = pd.factorize(keys)
        rows = np.empty(len(distinct), np.intp)
        rows[numbers] = np.arange(len(y))
        merged = X.T[support].take(rows, axis=1).T
        return tree.fit(merged, y[rows], sample_weight=np.bincount(numbers, weights))


def audit():
    """Copies, conflicts, one tree for each column alone, and one for each identifier added back."""
    raw, X, y = read()
    columns = about_input()
    raw.duplicated().sum()
    raw.groupby(columns["candidates"], dropna=False)[columns["target"]].nunique()
    codes = {name: pd.factorize(raw[name], sort=True)[0] for name in raw}
    others = raw.columns.difference([*columns["candidates"], columns["target"]])
    tree = DecisionTreeClassifier()
    for name in columns["candidates"]:
        cross_val_predict(tree, codes[name][:, None], y, cv=3, n_jobs=CORES)
    for extra in [[], *([codes[name]] for name in others)]:
        cross_val_predict(tree, np.column_stack([X, *extra]), y, cv=3, n_jobs=CORES)
    np.linalg.eigvalsh(np.cov(X.T))


if __name__ == "__main__":
    print(run(sys.argv[1:]))
