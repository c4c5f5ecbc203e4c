"""What our side of every case shares. A case runs in its input's folder."""

import json
import subprocess
import sys
import time
from pathlib import Path


def stopwatch(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def command(*words):
    """Seconds from the start of a Python process to its end."""
    return stopwatch(subprocess.run, [sys.executable, *words], check=True, capture_output=True)


def data_options():
    target = json.loads(Path("columns.json").read_text())["target"]
    return {"data": str(Path("flows.csv").resolve()), "target": target, "split": "random"}


def dataset_and_config(**options):
    from ids_fs import RunConfig
    from ids_fs.data.loading import load

    config = RunConfig(**data_options(), **options)
    return load(config), config
