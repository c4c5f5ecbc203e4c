import pytest

from ids_fs.config import RunConfig
from ids_fs.data.loading import load
from ids_fs.evaluation.protocols import evaluate

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("real_data")]

HEADER_COLUMNS = {
    "selector": "fixed",
    "features": "duration,src_bytes,dst_bytes,missed_bytes,src_pkts,src_ip_bytes,dst_pkts,"
    "dst_ip_bytes,proto,conn_state",
}


def on_ton_iot(**options):
    config = RunConfig(data="ton_iot", split="random", jobs=1, **options)
    return evaluate(config, load(config)).metrics


@pytest.mark.parametrize(
    ("remedy", "macro_f1", "worst"),
    [("none", 0.945, 0.776), ("smote", 0.942, 0.903), ("undersample", 0.916, 0.894)],
)
def test_the_forest_matches_the_frontier_paper(remedy, macro_f1, worst):
    metrics = on_ton_iot(selector="all", drop="conn_state", remedy=remedy)
    assert metrics["macro_f1"] == pytest.approx(macro_f1, abs=0.005)
    assert metrics["worst_class_recall"] == pytest.approx(worst, abs=0.02)


def test_lightgbm_with_thresholds_catches_every_class_from_header_columns():
    metrics = on_ton_iot(**HEADER_COLUMNS, classifier="lightgbm", remedy="thresholds")
    assert metrics["macro_f1"] >= 0.945
    assert metrics["worst_class_recall"] >= 0.92
    assert metrics["recall/mitm"] >= 0.93


def test_the_small_detector_is_small_and_good():
    settings = "n_estimators=14,learning_rate=0.3,num_leaves=28,max_delta_step=2"
    metrics = on_ton_iot(
        **HEADER_COLUMNS,
        classifier="lightgbm",
        recall_weight=0.2,
        classifier_params=settings,
        remedy="thresholds",
    )
    assert metrics["model_bytes"] < 500_000
    assert metrics["macro_f1"] >= 0.94
    assert metrics["worst_class_recall"] >= 0.90
