"""A comparison through a loopback server, with a count of the requests that it gets."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from urllib.request import urlopen

import commands


def compare():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    url, log = f"http://127.0.0.1:{port}", Path("server.log")
    store = ["--backend-store-uri", os.environ["MLFLOW_TRACKING_URI"]]
    serve = [sys.executable, "-m", "mlflow", "server", *store, f"--port={port}", "--workers=1"]
    os.environ |= {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "MLFLOW_TRACKING_URI": url}
    with log.open("w") as output:
        server = subprocess.Popen(serve, stdout=output, stderr=output, start_new_session=True)
    try:
        while server.poll() is None and not _answers(url):
            time.sleep(0.5)
        seconds = commands.compare()
    finally:
        os.killpg(server.pid, signal.SIGTERM)
        server.wait()
    paths = Counter(re.findall(r'"\w+ /api/[\d.]+/([^? ]+)', log.read_text()))
    return seconds, f"{paths.total()} requests: {dict(paths)}."


def _answers(url):
    with suppress(OSError), urlopen(f"{url}/health"):
        return True
    return False
