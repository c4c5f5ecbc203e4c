"""Reading, evaluating and whole commands, each beside its plain script."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import plain
from harness import command, data_options, dataset_and_config, stopwatch

ROOT = Path(__file__).parents[2]
SWEEP = {"trials": 3, "population": 10, "generations": 4}


def _flags(prefix="--{}={}", **options):
    return [prefix.format(*option) for option in (data_options() | options).items()]


def read():
    from ids_fs import FlowEncoder, load_dataset

    def work():
        flows = load_dataset(**data_options())
        return FlowEncoder.of(flows).fit_transform(flows.X)

    return min(stopwatch(work) for _ in range(3))


def plain_read():
    return min(stopwatch(plain.read_frames) for _ in range(3))


def evaluate(**options):
    """From the file to the scores, without tracking and reports."""
    from ids_fs.evaluation import protocols

    def work():
        dataset, config = dataset_and_config(selector="all", repeats=1, **options)
        protocols.evaluate(config, dataset, timed=False)

    return stopwatch(work)


def plain_evaluate(**options):
    return stopwatch(plain.run, **options)


def audit():
    from ids_fs.evaluation.audit import examine

    return stopwatch(lambda: examine(*reversed(dataset_and_config())))


def plain_audit():
    return stopwatch(plain.audit)


def run(interface):
    """The default search and forest, tracked in SQLite, from the start of a new process."""
    if interface == "python":
        return command("-c", f"import ids_fs; ids_fs.run('nsga2', **{data_options()})")
    if interface == "cli":
        return command("-m", "ids_fs", "run", "nsga2", *_flags())
    launch = ["-m", "mlflow", "run", ROOT, "-e", "nsga2", "--env-manager", "local"]
    return command(*launch, *_flags("-P{}={}"))


def plain_run(interface):
    """A process that reads, fits and scores, plus the lean baseline's time for the search."""
    picked = json.loads(Path("nsga2.json").read_text())["picked"]
    return command(plain.__file__, *picked) + float(Path("nsga2.seconds").read_text())


def sweep():
    Path("optuna.db").unlink(missing_ok=True)
    return command(
        "-m", "ids_fs", "sweep", "nsga2", *_flags(storage="sqlite:///optuna.db", **SWEEP)
    )


def plain_sweep():
    """Optuna around the lean baseline, on two thirds of the training rows, and a final run."""
    import optuna
    from sklearn.model_selection import StratifiedKFold

    def search(X, y, depth, density):
        scorer = plain.LeanScorer(X, y, StratifiedKFold(3).split(X, y), max_depth=depth)
        shape = (SWEEP["population"] * (SWEEP["generations"] + 1), X.shape[1])
        return scorer.macro_f1(np.random.default_rng(0).random(shape) < density).max()

    def work():
        _, X, y = plain.read()
        order = np.random.default_rng(0).permutation(len(y))
        train, part = order[: int(0.7 * len(y))], order[: int(0.7 * len(y) * 2 / 3)]
        optuna.logging.disable_default_handler()
        optuna.create_study(direction="maximize").optimize(
            lambda trial: search(X[part], y[part], 16, trial.suggest_float("density", 0.3, 0.7)),
            n_trials=SWEEP["trials"],
        )
        search(X[train], y[train], 16, 0.5)
        plain.fit_and_score(X, y, train, order[len(train) :])

    return stopwatch(work)


def predict(bare=False):
    """The logged model on 100,000 raw flows, or its bare classifier on their encoded features."""
    import mlflow.pyfunc

    import ids_fs

    outcome = ids_fs.run("random", k=12, **data_options())
    flows = pd.read_csv("flows.csv", low_memory=False).sample(100_000, replace=True, random_state=0)
    detector = outcome.result.detector
    model = mlflow.pyfunc.load_model(f"runs:/{outcome.run_id}/model")
    if bare:
        model = detector.estimator.set_params(n_jobs=plain.CORES)
        flows = detector.encoder.transform(flows)
    return min(stopwatch(model.predict, flows) for _ in range(3))


def start(words):
    return min(command(*words) for _ in range(5))
