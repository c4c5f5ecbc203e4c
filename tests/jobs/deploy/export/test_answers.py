"""Both exports give the detector's class, for each kind of classifier."""

from dataclasses import replace

import numpy as np
import onnx
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lightgbm import LGBMClassifier
from sklearn.ensemble import RandomForestClassifier

import ids_fs
from ids_fs.detector.decision.rule import Decision
from ids_fs.registry import CLASSIFIERS
from tests.jobs.deploy.export.programs import (
    AARCH64,
    STRICT,
    build,
    classes_from_c,
    classes_from_onnx,
    fitted,
    needs_compiler,
    session_of,
    training_flows,
)

pytestmark = needs_compiler
SMALL = {
    "random_forest": {"n_estimators": 10},
    "extra_trees": {"n_estimators": 4, "max_leaf_nodes": 40},
    "hist_gradient_boosting": {"max_iter": 4},
    "lightgbm": {"n_estimators": 5},
    "mlp": {"hidden_layer_sizes": (8, 4), "max_iter": 20},
}
WITHOUT_TREES = ("logistic_regression", "naive_bayes", "mlp")


def builtin(name, classes=4, **options):
    return fitted(name, classes, classifier_params=SMALL.get(name, {}), **options)


def booster(classes=4, **settings):
    return fitted(LGBMClassifier(n_estimators=4, verbose=-1, **settings), classes)


def with_decision(detector, **changes):
    detector.decision_ = replace(detector.decision_, **changes)
    return detector


def tied_forest():
    """Twelve classes and ten trees, so that votes tie, and many scores equal the threshold."""
    flows, _ = training_flows()
    encoder, random = ids_fs.FlowEncoder().fit(flows), np.random.default_rng(0)
    labels = np.where(random.random(len(flows)) < 0.3, 0, random.integers(1, 12, len(flows)))
    forest = RandomForestClassifier(10, random_state=0).fit(encoder.transform(flows), labels)
    decision = Decision(np.ones(12), np.arange(12) < 2, 0.7)
    return ids_fs.Detector().assemble(encoder, forest, list("abcdefghijkl"), decision)


CASES = {name: lambda name=name: builtin(name) for name in CLASSIFIERS} | {
    f"{name} of two classes": lambda name=name: builtin(name, 2)
    for name in ("random_forest", "hist_gradient_boosting", "lightgbm", *WITHOUT_TREES)
}
CASES |= {
    "weights and budget": lambda: builtin("lightgbm", remedy="thresholds", max_false_alarms=0.05),
    "ties": tied_forest,
    "zero is missing": lambda: booster(zero_as_missing=True),
    "64 leaves": lambda: booster(2, num_leaves=64, min_child_samples=1, sigmoid=0.7),
    "100 leaves": lambda: booster(num_leaves=100, min_child_samples=1),
    "no splits": lambda: booster(min_child_samples=800),
    "no benign class": lambda: with_decision(builtin("decision_tree"), benign=np.zeros(4, bool)),
}


def on_thresholds():
    """Flows with a number on, or next to, each point halfway between two of a column's."""
    flows, _ = training_flows()
    moved = [flows]
    for name in ("duration", "bytes", "skew"):
        values = np.unique(flows[name].dropna().astype("f4")).astype(float)
        middles = np.resize((values[1:] + values[:-1]) / 2, len(flows))
        beside = (np.nextafter(middles.astype("f4"), np.float32(side)) for side in ("inf", "-inf"))
        moved += [flows.assign(**{name: numbers.astype(float)}) for numbers in (middles, *beside)]
    zero = float(np.float32(1e-35))
    moved += [flows[:200].assign(skew=tiny, bytes=tiny) for tiny in (zero, -zero, -2 * zero)]
    return pd.concat(moved, ignore_index=True)


NUMBERS = st.floats(allow_infinity=False) | st.floats(-1, 30) | st.just(np.nan)
PROTOCOLS = st.sampled_from(["tcp", "UDP", "icmp ", "-", "", None, "sctp", "17", 'a"\tb'])
FLOWS = st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS, PROTOCOLS), min_size=1, max_size=12)


@pytest.mark.parametrize("case", CASES)
def test_the_exports_give_the_detectors_class(case, tmp_path):
    detector = CASES[case]()
    ids_fs.export(detector, "onnx", tmp_path)
    onnx.checker.check_model(tmp_path / "detector.onnx", full_check=True)
    session, program = session_of(tmp_path), None
    if not case.startswith(WITHOUT_TREES):
        assert ids_fs.export(detector, "c", tmp_path).check.complete
        program = build(tmp_path, "-O0", *STRICT)

    def compare(flows):
        expected = detector.predict(flows).tolist()
        assert classes_from_onnx(session, flows) == expected
        assert program is None or classes_from_c([program], flows) == expected

    @settings(max_examples=8)
    @given(FLOWS)
    def compare_any(rows):
        compare(pd.DataFrame(rows, columns=training_flows()[0].columns))

    compare(on_thresholds())
    compare_any()


def test_a_score_on_the_threshold_is_the_same_alone_and_among_other_flows():
    decision, random = tied_forest().decision_, np.random.default_rng(0)
    votes = random.multinomial(10, np.ones(12) / 12, 300) / 10
    alone = [decision.attack_scores(row[None])[0] for row in votes]
    assert decision.attack_scores(votes).tolist() == alone


def test_large_numbers_that_float32_would_merge_stay_apart(tmp_path):
    flows = pd.DataFrame({"flags": 2**31 + np.tile(np.arange(8), 20), "size": np.arange(160) % 3})
    labels = np.where(flows["flags"] % 2, "normal", "attack")
    detector = ids_fs.Detector("all", classifier="decision_tree").fit(flows, labels)
    for format in ("c", "onnx"):
        ids_fs.export(detector, format, tmp_path)
    assert classes_from_c([build(tmp_path)], flows) == list(labels)
    assert classes_from_onnx(session_of(tmp_path), flows) == list(labels)


@pytest.mark.integration
@pytest.mark.parametrize("case", ["weights and budget", "ties", "64 leaves", "zero is missing"])
def test_the_c_export_gives_the_same_classes_on_aarch64(case, tmp_path):
    detector = CASES[case]()
    ids_fs.export(detector, "c", tmp_path)
    # Without -std=c99, so that the compiler is free to fuse multiplications and additions.
    program, flows = build(tmp_path, compiler=AARCH64), on_thresholds()
    assert classes_from_c(["qemu-aarch64", program], flows) == detector.predict(flows).tolist()
