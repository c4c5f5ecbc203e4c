"""Whole commands, from the start of their process, with tracking and reports."""

import json
import subprocess
import sys
import time
from pathlib import Path

import joblib
import numpy as np
import plain
from harness import about_input, command, data_options, run_options, stopwatch

HERE = Path(__file__).parent
SWEEP = {"trials": 3, "population": 10, "generations": 4}
RECIPE_METRICS = ("macro_f1", "worst_class_recall", "false_alarm_rate", "fit_seconds")


def _flags(form="--{}={}", **options):
    return [form.format(*option) for option in (run_options() | options).items()]


def run(interface):
    if interface == "python":
        return command("-c", f"import ids_fs; ids_fs.run('nsga2', **{run_options()})")
    if interface == "cli":
        return command("-m", "ids_fs", "run", "nsga2", *_flags())
    launch = ["-m", "mlflow", "run", HERE.parents[1], "-e", "nsga2", "--env-manager", "local"]
    return command(*launch, *_flags("-P{}={}"))


def plain_run(interface):
    """A process that reads, fits and scores, plus the lean baseline's time for the search."""
    picked = json.loads(Path("nsga2.json").read_text())["picked"]
    return command(plain.__file__, *picked) + float(Path("nsga2.seconds").read_text())


def recipe():
    """The search, LightGBM and thresholds, on the default split. Its note gives the scores."""
    words = ["-m", "ids_fs", "run", "nsga2", "--classifier=lightgbm", "--remedy=thresholds"]
    words += ["--data=flows.csv", f"--target={about_input()['target']}", "--json"]
    command(*words, "--generations=1", "--search-rows=500", "--protocol=train")  # Compile first.
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *words], check=True, capture_output=True)
    seconds, metrics = time.perf_counter() - started, json.loads(done.stdout)["metrics"]
    return seconds, f"({', '.join(f'{name} {metrics[name]:.4f}' for name in RECIPE_METRICS)}) "


def search(selector):
    """The seconds that the default search reports. The better of two, since one may compile."""
    words = [sys.executable, "-m", "ids_fs", "run", selector, "--protocol=train", "--json"]
    runs = [subprocess.run([*words, *_flags()], check=True, capture_output=True) for _ in range(2)]
    return min(json.loads(done.stdout)["metrics"]["selection_seconds"] for done in runs)


def _best_of_three(*words):
    return min(command(*words) for _ in range(3))


def tracking():
    return command("-m", "ids_fs", "run", "all", *_flags())


def plain_tracking():
    """Our own evaluation of the same run, with nothing timed, drawn or stored."""
    script = (
        "from ids_fs import RunConfig; from ids_fs.data.loading import load; "
        "from ids_fs.evaluation.protocols import evaluate; "
        f"config = RunConfig(selector='all', **{run_options()}); "
        "evaluate(config, load(config), timed=False)"
    )
    return command("-c", script)


def added_by_tracking():
    """Each side is the best of three, since a difference has the noise of both."""
    whole, bare = np.min([(tracking(), plain_tracking()) for _ in range(3)], axis=0)
    return whole - bare, f"{whole:.2f} s less {bare:.2f} s. "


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


def predict(classifier=None):
    options = {"classifier": classifier} | data_options() if classifier else run_options()
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    fit = [sys.executable, "-m", "ids_fs", "run", "all", "--json", *flags]
    run_id = json.loads(subprocess.run(fit, check=True, capture_output=True).stdout)["run_id"]
    return _best_of_three("-m", "ids_fs", "predict", run_id, "flows.csv", "--output=predicted.csv")


def plain_predict():
    _, X, y = plain.read()
    train = np.random.default_rng(0).random(len(y)) < 0.7
    joblib.dump(plain.forest().fit(X[train], y[train]), "forest.joblib")
    script = (
        f"import sys; sys.path.append({str(HERE)!r}); import joblib, pandas, plain; "
        "predicted = joblib.load('forest.joblib').predict(plain.read()[1]); "
        "pandas.Series(predicted).to_csv('predicted.csv')"
    )
    return _best_of_three("-c", script)


def compare():
    return command("-m", "ids_fs", "compare", "--json")


def plain_compare():
    return command(HERE / "plain_compare.py")


def start(option, status):
    return min(command("-m", "ids_fs", "run", option, status=status) for _ in range(5))


def plain_start(option, status):
    return _best_of_three("-c", "import pandas, sklearn.tree")
