import numpy as np
import pytest
from sklearn.metrics import f1_score
from statsmodels.stats.contingency_tables import mcnemar

from ids_fs.stats.bootstrap import Bootstrap, bootstrap_test
from ids_fs.stats.metrics import accuracy, macro_f1, worst_class_recall

TRUE = np.repeat([0, 1, 2], [600, 300, 100])


def answers(recall, seed, true=TRUE):
    return (true + (np.random.default_rng(seed).random(len(true)) > recall)) % 3


def estimate(a, b, score, true=TRUE, blocks=None):
    blocks = np.arange(len(true)) if blocks is None else blocks
    bootstrap = Bootstrap(true, blocks, a + b, 3)
    pair = (bootstrap.rescore(runs, [score]) for runs in (a, b))
    return bootstrap_test(*pair, score, paired_seeds=False)


def test_the_difference_is_that_of_the_mean_scores():
    a, b = [answers(0.9, 0), answers(0.8, 1)], [answers(0.7, 2)]
    scores = [f1_score(TRUE, run, average="macro") for run in a + b]
    assert estimate(a, b, macro_f1).difference == pytest.approx(np.mean(scores[:2]) - scores[2])


def test_merged_patterns_give_the_noise_of_resampling_each_block():
    rng = np.random.default_rng(0)
    blocks = np.repeat(np.arange(len(TRUE)), rng.integers(1, 6, len(TRUE)))
    true, predicted = TRUE[blocks], answers(0.8, 0)[blocks]
    ours = Bootstrap(true, blocks, [predicted], 3).rescore([predicted], [accuracy])
    hits, sizes = np.bincount(blocks, true == predicted), np.bincount(blocks)
    strata = [np.flatnonzero(code == TRUE) for code in range(3)]
    draws = np.hstack([rng.choice(stratum, (2000, len(stratum))) for stratum in strata])
    plain = hits[draws].sum(1) / sizes[draws].sum(1)
    assert ours.replicates[accuracy].mean() == pytest.approx(plain.mean(), abs=0.002)
    assert ours.replicates[accuracy].std() == pytest.approx(plain.std(), rel=0.1)


def test_on_accuracy_it_agrees_with_mcnemar():
    a, b = answers(0.86, 0), answers(0.8, 1)
    table = np.bincount(2 * (a == TRUE) + (b == TRUE)).reshape(2, 2)
    expected = mcnemar(table, exact=False, correction=False).statistic
    assert estimate([a], [b], accuracy).t == pytest.approx(np.sqrt(expected), rel=0.12)


def test_the_order_of_the_runs_changes_nothing():
    runs = [answers(0.8, seed) for seed in range(4)]
    forward, backward = (Bootstrap(TRUE, np.arange(1000), o, 3) for o in (runs, runs[::-1]))
    scores = [b.rescore(runs[:1], [macro_f1]).replicates[macro_f1] for b in (forward, backward)]
    assert np.array_equal(*scores)


def test_a_clear_gain_survives_any_holm_family():
    assert estimate([answers(0.98, 0)], [answers(0.6, 1)], macro_f1).p < 1e-9


def test_copies_of_one_record_are_one_piece_of_evidence():
    wrong = np.where(np.arange(1000) >= 940, 0, TRUE)
    assert estimate([TRUE], [wrong], worst_class_recall).p < 1e-6
    blocks = np.minimum(np.arange(1000), 940)
    assert estimate([TRUE], [wrong], worst_class_recall, blocks=blocks).p > 0.2


@pytest.mark.parametrize("score", [macro_f1, worst_class_recall])
def test_a_class_of_one_row_proves_nothing(score):
    true = np.repeat([0, 1, 2], [500, 499, 1])
    assert estimate([true], [np.minimum(true, 1)], score, true).p > 0.2


def test_a_rare_class_that_both_miss_is_not_proof_of_equality():
    true = np.repeat([0, 1, 2], [500, 495, 5])
    a, b = (np.where(true == 2, 0, answers(0.95, seed, true)) for seed in (0, 1))
    result = estimate([a], [b], worst_class_recall, true)
    assert result.p == 1
    assert result.interval[1] > 0.2


def test_equal_predictions_differ_by_nothing():
    result = estimate([answers(0.8, 0)], [answers(0.8, 0)], worst_class_recall)
    assert (result.p, result.interval) == (1, (0, 0))


def test_one_lucky_seed_among_several_is_no_gain():
    a = [answers(recall, seed) for seed, recall in enumerate((0.99, 0.8, 0.78))]
    b = [answers(0.8, seed) for seed in (3, 4, 5)]
    assert estimate(a, b, macro_f1).p > 0.2
