"""What the sides of all cases share. A side runs in its input's folder."""

import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import NamedTuple

CORES = os.cpu_count()


class Measurement(NamedTuple):
    seconds: float
    megabytes: int
    note: str


def measure(function, options, folder, checkout=None):
    """Call a side, which returns its seconds, alone or with a note.

    With a `checkout`, the side and its commands import ids_fs from there, and use their own store.
    """
    os.chdir(folder)
    if checkout:
        sys.path.insert(0, str(checkout))
        os.environ["PYTHONPATH"] = str(checkout)
    store = folder / ("released.db" if checkout else "mlflow.db")
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{store}"
    try:
        outcome = resolve_name(function)(**options)
    finally:  # The workers of joblib would keep this process waiting for five minutes.
        resolve_name("joblib.externals.loky:get_reusable_executor")().shutdown(kill_workers=True)
    seconds, note = outcome if isinstance(outcome, tuple) else (outcome, "")
    users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(who).ru_maxrss for who in users)
    return Measurement(seconds, peak // 1024, note)


def stopwatch(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def command(*words, status=0):
    """Seconds from the start of a Python process to its end."""
    started = time.perf_counter()
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    if done.returncode != status:
        raise RuntimeError(done.stderr)
    return time.perf_counter() - started


def about_input():
    return json.loads(Path("about.json").read_text())


def data_options():
    file = str(Path("flows.csv").resolve())
    return {"data": file, "target": about_input()["target"], "split": "random"}


def run_options():
    return data_options() | {"classifier_params": f"n_estimators={about_input()['trees']}"}


def dataset_and_config(**options):
    from ids_fs import RunConfig
    from ids_fs.data.loading import load

    config = RunConfig(**run_options(), **options)
    return load(config), config
