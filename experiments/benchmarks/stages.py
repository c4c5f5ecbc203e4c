"""Stages of the work, without tracking and reports, once the libraries are loaded."""

from statistics import median

import harness
import pandas as pd
import plain
from harness import data_options, dataset_and_config, stopwatch

BATCH_FLOWS = 100_000


def _warm_up():
    """Load what the plain script has loaded by its imports: the kernel and the libraries."""
    from ids_fs import RunConfig
    from ids_fs.data.demo import make_demo
    from ids_fs.data.loading import load
    from ids_fs.evaluation import protocols

    config = RunConfig(data=make_demo(rows=500), selector="all", remedy="undersample")
    protocols.evaluate(config, load(config), timed=False)


def _best_of_three(function, *arguments):
    return min(stopwatch(function, *arguments) for _ in range(3))


def read():
    from ids_fs import FlowEncoder, load_dataset

    def work():
        flows = load_dataset(**data_options())
        return FlowEncoder.of(flows).fit_transform(flows.X)

    return _best_of_three(work)


def plain_read():
    return _best_of_three(plain.read_and_identify)


def bare_read():
    return _best_of_three(plain.read_frames)


def evaluate(**options):
    from ids_fs.evaluation import protocols

    def work():
        dataset, config = dataset_and_config(selector="all", repeats=1, **options)
        protocols.evaluate(config, dataset, timed=False)

    _warm_up()
    return stopwatch(work)


def plain_evaluate(**options):
    import imblearn  # noqa: F401

    return stopwatch(plain.run, **options)


def audit():
    from ids_fs.jobs.audit.measures import examine

    _warm_up()
    return stopwatch(lambda: examine(*reversed(dataset_and_config())))


def plain_audit():
    return stopwatch(plain.audit)


def _run_and_batch():
    import ids_fs

    flows = pd.read_csv("flows.csv").sample(BATCH_FLOWS, replace=True, random_state=0)
    return ids_fs.run("mi", **data_options()), flows


def logged_model():
    import mlflow.pyfunc

    outcome, flows = _run_and_batch()
    return _best_of_three(mlflow.pyfunc.load_model(f"runs:/{outcome.run_id}/model").predict, flows)


def single_flows(classifier):
    """1,000 times the median call of the stored detector, so its seconds read as ms a flow."""
    import mlflow.pyfunc

    import ids_fs

    run_id = ids_fs.run("mi", classifier=classifier, **data_options()).run_id
    model = mlflow.pyfunc.load_model(f"runs:/{run_id}/model")
    sample = pd.read_csv("flows.csv").sample(2000, random_state=0)

    def seconds(predict, rows):
        return 1000 * median(stopwatch(predict, sample.iloc[[row]]) for row in rows)

    # No flow comes twice, since the detector remembers the words that it has seen.
    own = seconds(model.get_raw_model().predict, range(1000))
    return own, f"Through MLflow's wrapper: {seconds(model.predict, range(1000, 2000)):.2f} s. "


def bare_classifier():
    """The same forest on all cores, given the flows already encoded."""
    outcome, flows = _run_and_batch()
    detector = outcome.result.detector
    forest = detector.estimator_.set_params(n_jobs=harness.CORES)
    seconds = _best_of_three(forest.predict, detector.encoder_.transform(flows))
    return seconds, f"The limit is {1.5 * seconds + BATCH_FLOWS / 1e6:.2f} s."
