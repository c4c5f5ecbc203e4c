import numpy as np
import pytest

from ids_fs import InputError, RunConfig
from ids_fs.data.loading import load
from ids_fs.data.splits.folds import outer_holdout
from ids_fs.detector.selection.building import build_selector
from ids_fs.detector.selection.choosing import select
from ids_fs.detector.selection.rescoring import training_scores
from ids_fs.detector.training import TrainingSet
from ids_fs.evaluation.protocols import evaluate
from ids_fs.registry import SELECTORS
from tests.planted import INFORMATIVE


@pytest.fixture(scope="module")
def training():
    config = RunConfig()
    dataset = load(config)
    return TrainingSet.of(dataset, outer_holdout(dataset, config)[0], config)


def chosen(training, **options):
    return select(RunConfig(jobs=1, **options), training)


@pytest.mark.parametrize(
    "options",
    [
        {"selector": "nsga2"},
        {"selector": "gwo"},
        {"selector": "bat"},
        {"selector": "mi"},
        {"selector": "lightgbm", "selector_trees": 30},
        {"selector": "boruta", "selector_trees": 15},
    ],
    ids=lambda options: options["selector"],
)
def test_recovers_the_planted_columns(training, options):
    subset = chosen(training, **options)
    assert set(INFORMATIVE) <= set(subset.features)
    assert len(subset.features) <= 12
    assert training_scores(RunConfig(jobs=1), training, subset)["train_cv/macro_f1"] > 0.85


@pytest.mark.parametrize("selector", [name for name, row in SELECTORS.items() if row.estimator])
def test_options_and_estimators_have_the_same_defaults(training, selector):
    built = build_selector(RunConfig(selector=selector), training)
    from_the_run = {"cv", "feature_groups", "budget", "n_jobs", "random_state"}
    for name, default in type(built)().get_params().items():
        assert name in from_the_run or getattr(built, name) == default


@pytest.mark.parametrize("selector", ["all", "mi", "random", "gwo"])
def test_a_cost_cap_of_zero_leaves_header_columns(training, selector):
    subset = chosen(training, selector=selector, max_cost=0)
    assert set(np.array(training.budget(None).tiers)[subset.support]) == {"header"}
    assert subset.metrics["acquisition_cost"] == 0


def test_the_unit_decides_whether_levels_come_singly(training):
    whole = chosen(training, selector="fixed", features="PROTO")
    single = chosen(training, selector="fixed", features="proto_tcp", unit="encoded")
    assert whole.features == ("proto",)
    assert whole.support.sum() > single.support.sum() == 1


def test_a_remedy_balances_the_search(training):
    weights = [
        build_selector(RunConfig(**options), training).class_weight
        for options in ({}, {"remedy": "smote"}, {"remedy": "smote", "search_weights": "none"})
    ]
    assert weights == [None, "balanced", None]


def test_the_papers_split_is_one_of_sixty_and_forty(training):
    ((fit, scored),) = build_selector(RunConfig(search_split="paper"), training).cv
    assert len(scored) / (len(fit) + len(scored)) == pytest.approx(0.4, abs=0.01)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "src_byte"}, "Did you mean 'src_bytes'"),
        ({"features": "dns_qtype", "max_cost": 0}, "above --max-cost"),
    ],
)
def test_a_wrong_fixed_subset_is_explained(options, message):
    config = RunConfig(selector="fixed", **options)
    with pytest.raises(InputError, match=message):
        evaluate(config, load(config))
