from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from ids_fs.config import DataOptions
from ids_fs.data import demo
from ids_fs.data.loading import load
from ids_fs.jobs.audit import conflicts as audit_conflicts
from ids_fs.jobs.audit import measures as audit
from ids_fs.jobs.audit import structure as audit_structure
from ids_fs.jobs.audit.findings import verdict
from ids_fs.jobs.audit.report import write_audit_artifacts
from tests.planted import INFORMATIVE, SHORTCUT_COLUMN


def examine(data, **options):
    options = DataOptions(data=data, jobs=1, **options)
    return audit.examine(options, load(options))


def found(result, kind):
    return set(result.shortcuts.query("kind == @kind")[["column", "class"]].itertuples(False, None))


def noisy_flows(sizes, seed=0):
    """Classes that overlap in one feature, and a port that says nothing."""
    rng = np.random.default_rng(seed)
    codes = np.repeat(np.arange(len(sizes)), list(sizes.values()))
    columns = {"size": rng.normal(codes), "dst_port": 1024 + rng.permutation(60000)[: len(codes)]}
    return pd.DataFrame(columns | {"label": np.array(list(sizes))[codes]})


def test_the_planted_shortcut_is_found_and_no_other_identifier():
    result = examine("demo")
    planted = (SHORTCUT_COLUMN, demo.SHORTCUT_CLASS)
    assert planted in found(result, "lifts") & found(result, "separates")
    assert set(result.shortcuts["column"]) <= {SHORTCUT_COLUMN, *INFORMATIVE}
    assert verdict(result).startswith("Only with care: dst_port must stay out")


def test_the_verdict_says_when_most_test_rows_look_like_a_training_row():
    flows = noisy_flows({"normal": 1500, "dos": 1500})
    flows.loc[flows.index % 5 > 0, "size"] = (flows["label"] == "dos") * 9.0
    result = examine(flows)
    assert 0.5 < result.metrics["unseen_macro_f1"] < 0.75 < result.classes["tree_recall"].min()
    assert "look exactly like a training row" in verdict(result)
    assert f"{result.metrics['unseen_macro_f1']:.3f}" in verdict(result)
    assert "look exactly" not in verdict(examine(noisy_flows({"normal": 200, "dos": 200})))


def test_a_kept_shortcut_is_still_found_and_spoils_the_verdict():
    result = examine(demo.make_demo(5000), keep=SHORTCUT_COLUMN)
    assert (SHORTCUT_COLUMN, demo.SHORTCUT_CLASS) in found(result, "lifts")
    assert verdict(result).startswith("Not with these options: dst_port gives away")


def test_keeping_an_honest_column_does_not_make_it_a_suspect():
    result = examine(demo.make_demo(2000), keep="duration")
    assert "duration" not in set(result.columns.query("identifier")["column"])


def test_a_subsample_finds_the_shortcut_while_counts_stay_whole(monkeypatch):
    flows = demo.make_demo()
    monkeypatch.setattr(audit, "SAMPLE_ROWS", 5000)
    result = examine(flows)
    assert result.metrics["sampled_rows"] <= 5000
    assert result.metrics["repeated_records"] == flows.duplicated().sum()
    assert (SHORTCUT_COLUMN, demo.SHORTCUT_CLASS) in found(result, "lifts")


@pytest.mark.parametrize("seed", range(4))
def test_shuffled_labels_give_no_shortcut(seed):
    flows = demo.make_demo(3000, seed)
    flows["type"] = np.random.default_rng(seed).permutation(flows["type"].to_numpy())
    assert examine(flows).shortcuts.empty


def test_neither_a_dominant_nor_a_tiny_class_raises_an_alarm():
    flows = noisy_flows({"normal": 3000, "dos": 60, "tiny": 12, "lone": 1})
    flows.loc[flows["label"] == "tiny", "dst_port"] = 23
    result = examine(flows)
    assert result.shortcuts.empty
    assert verdict(result) == "Only with care: 3 classes have too few test rows."


def test_noise_that_only_reshuffles_errors_is_no_shortcut():
    flows = noisy_flows({"normal": 6000, "dos": 3000})
    result = examine(flows.assign(size=np.arange(len(flows)) % 2))
    assert result.columns["gain"].max() > 0.05
    assert result.shortcuts.empty


def test_counts_agree_with_pandas():
    flows = noisy_flows({"normal": 500, "dos": 300}).round({"size": 1, "dst_port": -4})
    result = examine(flows, split="random")
    by_class = result.classes.set_index("class")
    in_conflict = flows.groupby("size")["label"].transform("nunique") > 1
    assert result.metrics["repeated_records"] == flows.duplicated(["size", "dst_port"]).sum()
    assert result.metrics["look_alikes"] == flows.duplicated("size").sum()
    assert by_class["distinct"].to_dict() == flows.groupby("label")["size"].nunique().to_dict()
    assert (
        by_class["records"].to_dict() == flows.drop_duplicates()["label"].value_counts().to_dict()
    )
    assert (
        by_class["conflicting_rows"].to_dict()
        == in_conflict.groupby(flows["label"]).sum().to_dict()
    )
    assert "of the test rows are copies of training rows" in verdict(result)


@pytest.mark.parametrize(
    ("columns", "options"),
    [(["size"], {}), (["dst_port"], {"keep": "dst_port"}), (["size", "dst_port"], {})],
)
def test_a_clean_file_is_trusted_with_or_without_identifiers(columns, options, tmp_path):
    flows = noisy_flows({"<script>": 100, "=1+1": 100})
    write_audit_artifacts(examine(flows[[*columns, "label"]], **options), tmp_path)
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "Yes: no shortcut" in page
    assert "<script" not in page
    assert "'=1+1" in (tmp_path / "classes.csv").read_text()


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 30), min_size=3, max_size=3), min_size=1, max_size=5))
def test_the_ceiling_is_the_best_worst_recall_of_any_labelling(counts):
    counts = np.array(counts)
    class_rows = counts.sum(axis=0) + 20
    best = max(
        ((20 + (counts * np.eye(3)[list(labels)]).sum(axis=0)) / class_rows).min()
        for labels in product(range(3), repeat=len(counts))
    )
    assert audit_conflicts.worst_recall_ceiling(counts, class_rows) == pytest.approx(best, abs=2e-4)


def test_a_program_that_is_cut_short_still_bounds_from_above(monkeypatch):
    counts = np.random.default_rng(0).integers(30, size=(12, 3))
    class_rows = counts.sum(axis=0)
    exact = audit_conflicts.worst_recall_ceiling(counts, class_rows)
    monkeypatch.setattr(audit_conflicts, "MAX_CHOICES", 6)
    best_accuracy = counts.max(axis=1).sum() / counts.sum()
    assert exact <= audit_conflicts.worst_recall_ceiling(counts, class_rows) <= best_accuracy + 1e-9


def test_the_majority_wins_a_conflict_and_ties_are_shared():
    patterns, codes = np.array([0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 0, 1, 1])
    conflicts = audit_conflicts.conflict_table(patterns, codes, 2)
    assert conflicts.tolist() == [[2, 1], [1, 1]]
    recalls = audit_conflicts.majority_recalls(conflicts, np.bincount(codes))
    assert recalls == pytest.approx([2.5 / 3, 1.5 / 3])


def test_structure_agrees_with_scikit_learn_on_the_rows_that_weights_stand_for():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(200, 15)) * np.arange(1, 16), rng.integers(1, 4, 200)
    X[:, 1] = 3 - 2 * X[:, 0]
    explained = PCA().fit(scale(np.repeat(X, weights, axis=0))).explained_variance_ratio_.cumsum()
    assert audit_structure.feature_structure(np.c_[X, np.ones(200)], weights) == {
        "encoded_features": 15,
        "correlated_pairs": 1,
        "variance_in_ten_components": pytest.approx(explained[9]),
        "components_for_90_percent": (explained < 0.9).sum() + 1,
    }
    assert audit_structure.class_structure(np.full(10, 7)) == pytest.approx(
        {"class_entropy": 1, "top_five_share": 0.5, "imbalance_ratio": 1}
    )


def test_the_structure_of_too_many_features_is_that_of_a_sample(monkeypatch):
    monkeypatch.setattr(audit_structure, "MOST_FEATURES", 10)
    X = np.arange(50.0)[:, None] * np.arange(1, 31)
    found = audit_structure.feature_structure(X, np.ones(50))
    assert (found["encoded_features"], found["sampled_features"]) == (30, 10)
    assert found["correlated_pairs"] == 45


@pytest.mark.integration
def test_ton_iot_has_its_repeats_and_the_xss_port_shortcut(real_data):
    result = examine("ton_iot")
    assert result.metrics["repeated_records"] == 20_569
    assert result.classes.set_index("class")["distinct"]["ransomware"] == 260
    assert result.metrics["worst_recall_ceiling"] == pytest.approx(0.93, abs=0.01)
    assert ("dst_port", "xss") in found(result, "lifts")
    assert ("dst_port", "mitm") not in found(result, "lifts")


@pytest.mark.integration
@pytest.mark.parametrize(
    ("folder", "target"),
    [
        ("unsw_nb15", "attack_cat"),
        ("cic_ids2017", None),
        ("edge_iiotset", None),
        ("iot23", "detailed-label"),
    ],
)
def test_real_files_are_audited_without_storing_an_address(real_data, folder, target, tmp_path):
    write_audit_artifacts(examine(real_data / folder, target=target), tmp_path)
    assert "Only with care" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not any(b"192.168." in file.read_bytes() for file in tmp_path.iterdir())


def test_too_few_groups_to_look_for_shortcuts_is_no_clean_bill():
    rng = np.random.default_rng(0)
    label = rng.choice(["normal", "dos"], 600)
    frame = pd.DataFrame(
        {"bytes": rng.random(600), "site": rng.integers(0, 9, 600), "label": label}
    )
    frame["dport"] = np.where(label == "dos", 80, 443)
    said = verdict(examine(frame, keep="dport", split="group:site"))
    assert said == "Only with care: shortcuts to dos and normal are unchecked."
