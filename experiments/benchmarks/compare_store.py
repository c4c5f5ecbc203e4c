"""Times `ids-fs compare` on 2,000 synthetic runs, beside the plain script that it replaces.

    python experiments/benchmarks/compare_store.py FOLDER [splits|seeds] [--server]

The store is made in FOLDER the first time. `splits` is 20 methods x 10 splits x 10 seeds (the
corrected t-test); `seeds` is 20 methods x 100 seeds on one split (the bootstrap). `--server` also
counts the requests that a loopback server gets.
"""

import json
import os
import re
import resource
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

from synthetic_runs import log, synthetic_run

from ids_fs.tracking.store import connect

DESIGNS = {"splits": (10, 10), "seeds": (1, 100)}
METHODS = [{"selector": "all"}] + [{"selector": "mi", "k": k} for k in range(1, 20)]
COMMANDS = {
    "plain script": [str(Path(__file__).with_name("compare_store_plain.py"))],
    "ids-fs compare": ["-m", "ids_fs", "compare", "--json"],
}


def fill(uri, splits, seeds):
    store = connect(uri)
    with TemporaryDirectory() as folder:
        for method, split_seed, seed in product(METHODS, range(splits), range(seeds)):
            log(store, synthetic_run(folder, **method, split_seed=split_seed, seed=seed))


def timed(name, uri):
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    environment = os.environ | {"MLFLOW_TRACKING_URI": uri}
    done = subprocess.run(
        [sys.executable, *COMMANDS[name]], env=environment, capture_output=True, check=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    runs = sum(len(method["run_ids"]) for method in json.loads(done.stdout)["methods"])
    print(f"{name}: {runs:,} runs in {time.perf_counter() - start:.1f} s ({cpu:.1f} s of CPU)")


def count_requests(uri, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, record = f"http://127.0.0.1:{port}", folder / "server.log"
    command = [
        "mlflow",
        "server",
        "--backend-store-uri",
        uri,
        "--port",
        str(port),
        "--workers",
        "1",
    ]
    settings = os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with record.open("w") as output:
        server = subprocess.Popen(
            [sys.executable, "-m", *command],
            cwd=folder,
            env=settings,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        while server.poll() is None and not answers(url):
            time.sleep(0.5)
        timed("ids-fs compare", url)
    finally:
        os.killpg(server.pid, 15)
        server.wait()
    for path, times in Counter(re.findall(r'"\w+ (/api/[^? ]+)', record.read_text())).most_common():
        print(f"{times:6} {path}")


def answers(url):
    with suppress(OSError), urlopen(f"{url}/health"):
        return True
    return False


def main(folder, design="splits", *flags):
    folder = Path(folder, design).resolve()
    uri = f"sqlite:///{folder / 'mlflow.db'}"
    if not (folder / "filled").exists():
        folder.mkdir(parents=True)
        fill(uri, *DESIGNS[design])
        (folder / "filled").touch()
    for name in COMMANDS:
        timed(name, uri)
    if "--server" in flags:
        count_requests(uri, folder)


if __name__ == "__main__":
    main(*sys.argv[1:])
