"""The whole detector as one ONNX model: the encoder, the classifier and the decision."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx.numpy_helper import from_array
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from ids_fs.arrays import Floats
from ids_fs.data.reading.names import unique_names
from ids_fs.detector.decision.rule import Decision
from ids_fs.detector.estimator import Detector
from ids_fs.detector.prediction import Estimator
from ids_fs.errors import InputError
from ids_fs.jobs.deploy.export.columns import NO_ANSWER, InputColumn
from ids_fs.jobs.deploy.export.onnx_encoding import add_encoder
from ids_fs.jobs.deploy.export.onnx_graph import OPSETS, Graph
from ids_fs.jobs.deploy.export.trees import LIGHTGBM_ZERO, Ensemble, Tree

FILE = "detector.onnx"
_OUTPUTS = {"predicted": object, "confidence": np.float64, "attack_score": np.float64}
_CONVERTED = (LogisticRegression, GaussianNB, MLPClassifier)


def onnx_model(
    detector: Detector, columns: Sequence[InputColumn], ensemble: Ensemble | None
) -> bytes:
    inputs = {column.name: column.onnx_type for column in columns}
    graph = Graph(inputs)
    features, unreadable = add_encoder(graph, columns)
    if ensemble:
        probabilities = _add_ensemble(graph, ensemble, features)
    else:
        width = sum(column.width for column in columns)
        probabilities = _add_converted(graph, detector.estimator_, features, width)
    best, *scores = _add_decision(graph, detector.decision_, probabilities)
    classes = np.array([*map(str, detector.outputs_), NO_ANSWER], object)
    if unreadable:
        best = graph.op("Where", unreadable, len(classes) - 1, best)
        scores = [graph.op("Where", unreadable, np.nan, score) for score in scores]
    names = unique_names([*inputs, *_OUTPUTS])[len(inputs) :]
    tensors = [graph.op("Gather", classes, best), *scores]
    outputs = list(zip(names, tensors, _OUTPUTS.values(), strict=True))
    return graph.serialise(inputs, outputs)


def _add_converted(graph: Graph, estimator: Estimator, features: str, width: int) -> str:
    """The probabilities of a classifier without trees, by scikit-learn's standard converter."""
    steps = [step for _, step in estimator.steps] if type(estimator) is Pipeline else [estimator]
    if type(steps[0]) is FunctionTransformer and steps[0].func is np.arcsinh:
        features, steps = graph.op("Asinh", features), steps[1:]
    *scalers, learner = steps
    if type(learner) not in _CONVERTED or any(type(s) is not StandardScaler for s in scalers):
        raise InputError(
            f"An export cannot reproduce this {type(estimator).__name__}: it knows only the "
            "kinds of classifier that are built in. Make the run again with one of those."
        )
    from skl2onnx import convert_sklearn
    from skl2onnx.common.data_types import DoubleTensorType

    model = convert_sklearn(
        Pipeline([(f"step{place}", step) for place, step in enumerate(steps)]),
        initial_types=[("features", DoubleTensorType([None, width]))],
        options={id(learner): {"zipmap": False}},
        target_opset=OPSETS[""],
        # These work in float32, and answer with whichever class its rounding favours.
        black_op={"LinearClassifier", "Normalizer", "Scaler"},
    )
    return graph.include(model, graph.cast(features, np.float64))[1]


def _add_ensemble(graph: Graph, ensemble: Ensemble, features: str) -> str:
    """The probabilities of trees.

    The standard converters add up trees in float32, which breaks ties between classes and moves
    scores across the alert threshold. So this writes ONNX's own operator, in double precision.
    """
    copies = []
    for feature, substitute in ensemble.zero_rules:
        original = graph.op("Gather", features, [feature], axis=1)
        is_zero = graph.op("LessOrEqual", graph.op("Abs", original), np.float32(LIGHTGBM_ZERO))
        copies.append(graph.op("Where", is_zero, np.float32(substitute), original))
    features = graph.cast(graph.op("Concat", features, *copies, axis=1), np.float64)
    trees = ensemble.trees
    if ensemble.link == "mean":
        return graph.op("Div", _add_votes(graph, trees, features), float(len(trees)))
    values, targets = [tree.values[:, 0] for tree in trees], [tree.first_score for tree in trees]
    sums = _add_trees(graph, features, trees, values, targets)
    if ensemble.link == "softmax":
        return graph.op("Softmax", sums, axis=1)
    odds = graph.op("Exp", graph.op("Mul", sums, -ensemble.slope))
    second = graph.op("Reciprocal", graph.op("Add", odds, 1.0))
    return graph.op("Concat", graph.op("Sub", 1.0, second), second, axis=1)


def _add_votes(graph: Graph, trees: Sequence[Tree], features: str) -> str:
    """A leaf of the operator holds one number. Here that is a row in a table of votes."""
    known: dict[bytes, int] = {}
    rows = [
        np.array([known.setdefault(votes.tobytes(), len(known)) for votes in tree.values], float)
        for tree in trees
    ]
    table = graph.constant(np.frombuffer(b"".join(known)).reshape(len(known), -1))
    found = graph.cast(_add_trees(graph, features, trees, rows, range(len(trees))), np.int32)
    total = graph.constant(0.0)
    for place in range(len(trees)):
        votes = graph.op("Gather", table, graph.op("Gather", found, place, axis=1))
        total = graph.op("Add", total, votes)
    return total


def _add_trees(
    graph: Graph,
    features: str,
    trees: Sequence[Tree],
    values: Sequence[Floats],
    targets: Sequence[int],
) -> str:
    """For each target, the sum of the leaf values of its trees."""
    columns, thresholds, children, are_leaves, roots = [], [], [], [], []
    splits = leaves = 0
    for tree in trees:
        # A lone leaf is written as a split with that leaf on both sides.
        below = tree.children if tree.splits else np.zeros((1, 2), int)
        columns.append(tree.features if tree.splits else [0])
        thresholds.append(tree.thresholds if tree.splits else [0])
        are_leaves.append(below >= tree.splits)
        children.append(below + np.where(are_leaves[-1], leaves - tree.splits, splits))
        roots.append(splits)
        splits, leaves = splits + len(below), leaves + len(tree.values)
    sides: dict[str, Any] = {}
    for side, name in enumerate(("true", "false")):
        sides[f"nodes_{name}nodeids"] = np.vstack(children)[:, side].tolist()
        sides[f"nodes_{name}leafs"] = np.vstack(are_leaves)[:, side].astype(int).tolist()
    return graph.op(
        "TreeEnsemble",
        features,
        domain="ai.onnx.ml",
        n_targets=max(targets) + 1,
        tree_roots=roots,
        nodes_featureids=np.concatenate(columns).astype(int).tolist(),
        nodes_splits=from_array(np.concatenate(thresholds).astype(np.float64)),
        nodes_modes=from_array(np.zeros(splits, np.uint8)),  # True if at most the threshold.
        leaf_targetids=np.repeat(targets, list(map(len, values))).tolist(),
        leaf_weights=from_array(np.concatenate(values)),
        **sides,
    )


def _add_decision(graph: Graph, decision: Decision, probabilities: str) -> tuple[str, str, str]:
    """The answer's position, its confidence and the attack score, as `Decision` gives them."""
    weighted = probabilities
    if decision.weights is not None:
        weighted = graph.op("Mul", probabilities, decision.weights.astype(np.float64))

    def sum_of(side: Any) -> str:
        """From the first class to the last: a reduction may add in any order."""
        sums = graph.op("CumSum", graph.op("Where", side, weighted, 0.0), 1)
        return graph.op("Gather", sums, -1, axis=1)

    attacks = sum_of(~decision.benign)
    total = graph.op("Add", attacks, sum_of(decision.benign))
    attack_score = graph.op("Div", attacks if decision.benign.any() else np.nan, total)
    best = graph.op("ArgMax", weighted, axis=1, keepdims=0)
    if decision.alert_threshold is not None:
        benign_only = graph.op("Where", decision.benign, weighted, -1.0)
        best_benign = graph.op("ArgMax", benign_only, axis=1, keepdims=0)
        is_alert = graph.op("Greater", attack_score, float(decision.alert_threshold))
        best = graph.op("Where", is_alert, best, best_benign)
    chosen = graph.op("GatherElements", weighted, graph.op("Unsqueeze", best, [1]), axis=1)
    return best, graph.op("Div", graph.op("Reshape", chosen, [-1]), total), attack_score
