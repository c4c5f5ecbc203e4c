import numpy as np
import pytest
from pymoo.indicators.hv import HV
from sklearn.metrics import f1_score
from sklearn.tree import DecisionTreeClassifier

from ids_fs.data import splits
from ids_fs.data.demo import make_demo
from ids_fs.data.loading import load
from ids_fs.detector.selection.choosing import select
from ids_fs.detector.selection.rescoring import score_subsets
from ids_fs.detector.training import TrainingSet
from ids_fs.jobs.sweep.objective import JUDGED_SHARE, Objective
from ids_fs.jobs.sweep.options import SweepConfig
from ids_fs.jobs.sweep.space import space_of
from ids_fs.progress import silent

FLOWS = make_demo(3000)


class Bench:
    """An objective, and beside it the same rows for use by hand."""

    def __init__(self, **options):
        config = SweepConfig(data=FLOWS, jobs=1, **options)
        self.space = space_of(config)
        base, dataset = self.space.base, load(self.space.base)
        train, _ = splits.outer_holdout(dataset, base)
        self.objective = Objective(self.space, dataset, train, config.size_weight)
        searched, judged = splits.inner_holdout(dataset, base, train, JUDGED_SHARE, base.seed)
        self.training = TrainingSet.of(dataset, train[searched], base)
        self.X = self.training.encoder.transform(dataset.X.iloc[train[judged]])
        self.y = dataset.codes[train[judged]]

    def run(self, should_prune=lambda *_: False, **params):
        return self.objective(self.space.options(self.space.papers | params), should_prune, silent)


def test_nsga2_is_worth_its_fronts_hypervolume_on_unseen_rows_under_a_deep_tree():
    bench = Bench(population=8, generations=3)
    subset = select(bench.space.base.replace(tree_depth=3, pick="best_f1"), bench.training)
    front = list(subset.search.front["features"])
    deep = bench.space.base.replace(tree_depth=0)
    scores = score_subsets(deep, bench.training, front, bench.X, bench.y)
    scores["left_out"] = [1 - len(names) / len(subset.candidates) for names in front]
    expected = HV(ref_point=np.zeros(3))(-scores.to_numpy())
    assert expected > 0
    assert bench.run(tree_depth=3).value == pytest.approx(expected)


def test_a_swarm_is_worth_what_scikit_learns_tree_scores_on_unseen_rows():
    bench = Bench(selector="gwo", k=8, evaluations=60)
    support = select(bench.space.base.replace(generations=6), bench.training).support
    tree = DecisionTreeClassifier(class_weight="balanced", random_state=0)
    tree.fit(bench.training.X[:, support], bench.training.y)
    expected = f1_score(bench.y, tree.predict(bench.X[:, support]), average="macro")
    outcome = bench.run()
    assert outcome.value == outcome.metrics["macro_f1"] == pytest.approx(expected, abs=0.05)


def test_size_counts_where_k_is_tuned():
    outcome = Bench(selector="bat", evaluations=20, size_weight=0.01).run(k=7)
    assert outcome.value == pytest.approx(outcome.metrics["macro_f1"] - 0.07)


def test_checkpoints_fall_on_the_same_evaluations_for_any_population():
    bench = Bench(selector="gwo", evaluations=90)
    for population in (5, 15):
        seen = {}
        outcome = bench.run(seen.__setitem__, population=population)
        assert list(seen) == [30, 60]
        assert outcome.metrics["evaluations"] <= 90


def test_a_checkpoint_is_judged_as_a_search_that_ended_there_would_be():
    seen = {}
    Bench(population=8, evaluations=48).run(seen.__setitem__, tree_depth=3)
    assert seen[32] == Bench(population=8, evaluations=32).run(tree_depth=3).value


def test_a_pruned_trial_stops_at_its_checkpoint():
    outcome = Bench(selector="gwo", evaluations=90).run(lambda *_: True)
    assert outcome.pruned
    assert outcome.metrics["evaluations"] <= 30
