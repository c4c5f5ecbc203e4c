import signal
import threading
import time

import pandas as pd
import pytest

from ids_fs.data.loading import load
from ids_fs.detector import parallel
from ids_fs.detector.parallel import map_fits, map_threads
from ids_fs.evaluation.protocols import evaluate
from tests.detector.made_up import evaluated, flows, quick

SEARCH = {"selector": "nsga2", "population": 4, "generations": 1}


def shares(config, n_items, shape=(100, 3)):
    return map_fits(lambda share, _: share.cores, config, range(n_items), shape)


@pytest.mark.parametrize(
    ("classifier", "jobs", "expected"),
    [
        ("random_forest", 2, [1, 1, 1, 1, 2]),
        ("random_forest", 8, [2, 2, 2, 2, 2]),
        ("lightgbm", 16, [1, 1, 1, 1]),
        ("lightgbm", 16, [16, 16]),
        ("sklearn.tree:DecisionTreeClassifier", 2, [2, 2]),
    ],
)
def test_the_cores_are_shared_out(classifier, jobs, expected):
    assert shares(quick(classifier, jobs=jobs), len(expected)) == expected


def test_large_fits_run_one_at_a_time():
    assert shares(quick(jobs=4), 4, (int(parallel.MEMORY / 1000), 100)) == [4] * 4


def test_many_small_fits_share_out_a_large_machine():
    assert shares(quick(jobs=64, **SEARCH), 48) == [4] * 48


def test_a_users_own_sampler_stays_in_the_calling_thread():
    config = quick(remedy="imblearn.under_sampling:RandomUnderSampler", jobs=2)
    threads = map_fits(lambda *_: threading.current_thread(), config, range(4), (100, 3))
    assert set(threads) == {threading.current_thread()}


@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_ctrl_c_or_an_error_ends_the_work_of_every_thread(error):
    both, finished, before = threading.Barrier(2, timeout=60), [], set(threading.enumerate())

    def work(item):
        if item < 2:
            both.wait()
        if item == 0 and error is KeyboardInterrupt:
            signal.raise_signal(signal.SIGINT)
        elif item == 0:
            raise error
        for _ in range(3000):
            time.sleep(0.01)
        finished.append(item)

    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(error):
            map_threads(work, range(4), 2)
    finally:
        signal.signal(signal.SIGINT, usual)
    assert finished == []
    assert set(threading.enumerate()) <= before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "options",
    [
        {"protocol": "cv", "folds": 3, "repeats": 1, "classifier": "random_forest", **SEARCH},
        {"protocol": "zero_day", "classifier": "lightgbm", "remedy": "thresholds"},
        {"classifier": "mlp", "remedy": "thresholds", "max_false_alarms": 0.1},
    ],
    ids=["cv", "zero_day", "decision"],
)
def test_results_do_not_depend_on_the_cores(options):
    one, two = (evaluated(flows(gap=1.5), jobs=jobs, **options) for jobs in (1, 2))
    assert [s.features for s in one.fold_subsets] == [s.features for s in two.fold_subsets]
    for table in ("predictions", "folds"):
        pair = getattr(one.held_out, table), getattr(two.held_out, table)
        pd.testing.assert_frame_equal(*pair, check_exact=True)


def test_folds_side_by_side_are_counted_in_order_and_keep_their_stages_to_themselves():
    config = quick(data=flows(), target="label", protocol="cv", folds=4, repeats=1, jobs=2)
    heard = []
    evaluate(config, load(config), lambda stage, done, _: heard.append((stage[:5], done)))
    assert heard == [*(("Outer", n) for n in range(5)), ("Fitti", 0), ("Fitti", 1), ("Outer", 5)]
