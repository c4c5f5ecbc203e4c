import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import f1_score, recall_score

from ids_fs.data.loading import load_dataset
from ids_fs.detector.decision import fitting, thresholds
from ids_fs.detector.remedies import Recipe
from ids_fs.detector.training import TrainingSet
from ids_fs.stats.metrics import steering_classes
from tests.detector.made_up import blobs, flows, quick


def posteriors(counts, gap=2.0):
    """The exact class probabilities of synthetic rows."""
    X, y = blobs(counts, gap)
    centres = gap * np.arange(len(counts))
    return softmax(np.log(counts) - (X[:, :1] - centres) ** 2 / 2, axis=1), y


def tune_weights(probabilities, y, recall_weight, seed, false_alarm_weight=0):
    """Class 0 is benign."""
    counts = np.bincount(y, minlength=probabilities.shape[1])
    benign, steering = np.arange(len(counts)) == 0, steering_classes(counts)
    objective = thresholds.DecisionObjective(recall_weight, false_alarm_weight, benign, steering)
    return thresholds.tune_weights(probabilities, y, objective, seed)


def out_of_fold(config, counts, gap, folds):
    dataset = load_dataset(flows(dict(zip("abc", counts, strict=False)), gap), target="label")
    training = TrainingSet.of(dataset, np.arange(sum(counts)), config)
    _, probabilities, rows = fitting.fit_with_folds(Recipe(config), training, folds)
    return probabilities, training.y[rows]


def scores(probabilities, y, weights):
    predicted = (probabilities * weights).argmax(axis=1)
    return f1_score(y, predicted, average="macro"), recall_score(y, predicted, average=None).min()


@pytest.mark.parametrize("max_rows", [thresholds.MAX_ROWS, 1000])
def test_weights_come_close_to_an_exhaustive_search(max_rows, monkeypatch):
    monkeypatch.setattr(thresholds, "MAX_ROWS", max_rows)
    probabilities, y = posteriors([3000, 1000, 150])
    grid = np.exp(np.arange(0, 4, 0.5))

    def objective(weights):
        return np.dot(scores(probabilities, y, weights), [1, 0.3])

    best = max(objective([1, second, third]) for second in grid[:4] for third in grid)
    assert objective(tune_weights(probabilities, y, 0.3, seed=0)) > best - 0.01
    assert best > objective([1, 1, 1]) + 0.03


def test_recall_weight_trades_macro_f1_for_worst_class_recall():
    probabilities, y = posteriors([5000, 150])
    thrifty, eager = (
        scores(probabilities, y, tune_weights(probabilities, y, w, 0)) for w in (0, 2)
    )
    assert eager[0] < thrifty[0]
    assert eager[1] > thrifty[1] + 0.2


def test_a_large_block_of_look_alikes_is_kept_off_the_boundary(monkeypatch):
    # Rare rows can be won one by one, right up to the odds at which 2,000 common rows flip.
    block = -1.0
    log_odds = np.r_[[block] * 2000, [-6] * 2000, np.linspace(block + 0.1, 1, 200)]
    probabilities = softmax(np.column_stack([np.zeros_like(log_odds), log_odds]), axis=1)
    y = np.repeat([0, 1], [4000, 200])

    def clearance():
        common, rare = np.log(tune_weights(probabilities, y, 0.3, seed=0))
        return -(block + rare - common)

    assert thresholds.MARGIN <= clearance() < 1
    monkeypatch.setattr(thresholds, "MARGIN", 0)
    assert clearance() < 0.15


def test_a_hopeless_tiny_class_does_not_blind_the_tuner():
    probabilities, y = posteriors([5000, 150])
    with_tiny = np.pad(probabilities, ((0, 0), (0, 1)))
    weights = tune_weights(with_tiny, np.r_[2, y[1:]], 2, seed=0)
    assert weights[2] == 1
    assert scores(probabilities, y, weights[:2])[1] > 0.75


def test_weights_stay_at_one_when_nothing_can_be_gained():
    y = np.repeat([0, 1, 2], 50)
    assert tune_weights(np.eye(3)[y], y, 0.3, seed=0).tolist() == [1, 1, 1]
    assert tune_weights(np.empty((0, 3)), y[:0], 0.3, seed=0).tolist() == [1, 1, 1]


def test_out_of_fold_probabilities_come_from_a_model_that_never_saw_the_row():
    even, odd = np.arange(0, 400, 2), np.arange(1, 400, 2)
    probabilities, truth = out_of_fold(quick(), [200, 200], 0, [(even, odd), (odd, even)])
    assert len(truth) == 400
    assert (probabilities.argmax(axis=1) == truth).mean() == pytest.approx(0.5, abs=0.1)


def test_folds_that_lack_a_class_still_line_up():
    y = np.repeat([0, 1, 2], 40)
    rows = np.arange(120)
    no_middle, one_class = rows[y != 1][::2], rows[y == 0]
    folds = [(no_middle, rows[1::2]), (one_class, rows[y > 0])]
    probabilities, truth = out_of_fold(quick("logistic_regression"), [40] * 3, 20, folds)
    assert np.bincount(truth).tolist() == [20, 0, 20]
    assert (probabilities.argmax(axis=1) == truth).all()


def test_false_alarms_count_against_the_weights():
    probabilities, y = posteriors([2000, 1000], gap=1)

    def false_alarms(weight):
        weights = tune_weights(probabilities, y, 0.3, 0, weight)
        return (probabilities * weights).argmax(axis=1)[y == 0].mean()

    assert false_alarms(0.5) < false_alarms(0) - 0.05
