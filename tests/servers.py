"""Real servers on loopback, for the tests of any folder."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

import pytest

BIN = Path(sys.executable).parent


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=180):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.1)
    return outcome


def answers(url):
    import requests

    with suppress(requests.RequestException):
        return requests.get(url, timeout=5).ok
    return False


class Server:
    """A command that serves `url`, with its child processes. It can be stopped and restarted."""

    def __init__(self, command, url, folder, *, health="/health", env=None):
        self.command, self.url, self.folder, self.health = command, url, folder, health
        self.env = {**os.environ, "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", **(env or {})}
        self.process = None

    def start(self):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=self.env,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        wait_until(lambda: self.process.poll() is not None or answers(self.url + self.health))
        assert self.process.poll() is None, log.read_text()
        return self

    def stop(self):
        if self.process is not None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()


def mlflow_server(backend_uri, folder, artifacts=None):
    """An `mlflow server` without logins that proxies artifacts; use it in a `with` block."""
    artifacts = artifacts or folder / "artifacts"
    port = free_port()
    command = [BIN / "mlflow", "server", "--port", str(port), "--workers", "1"]
    command += ["--backend-store-uri", backend_uri, "--artifacts-destination", artifacts]
    env = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    return Server(command, f"http://127.0.0.1:{port}", folder, env=env)


@pytest.fixture(scope="module")
def tracking_server(new_store, tmp_path_factory):
    """A running `Server` on an empty store. Set `MLFLOW_TRACKING_URI` to its `url`."""
    with mlflow_server(new_store(), tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.fixture
def s3(tmp_path, monkeypatch):
    """A client of a stand-in for S3, at which this process and its children are pointed."""
    import boto3
    from moto.server import ThreadedMotoServer

    port = free_port()
    endpoint = f"http://127.0.0.1:{port}"
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    settings = {
        "MLFLOW_S3_ENDPOINT_URL": endpoint,
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_ACCESS_KEY_ID": "dummy",
        "AWS_SECRET_ACCESS_KEY": "dummy",
        "AWS_DEFAULT_REGION": "us-east-1",
        "AWS_EC2_METADATA_DISABLED": "true",
        "AWS_CONFIG_FILE": str(tmp_path / "no-config"),
        "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path / "no-credentials"),
        "AWS_MAX_ATTEMPTS": "1",
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    server = ThreadedMotoServer("127.0.0.1", port, verbose=False)
    server.start()
    yield boto3.client("s3", endpoint_url=endpoint)
    server.stop()


class Postgres:
    """A PostgreSQL cluster whose superuser, `postgres`, has a password."""

    password = "pg-s3cret"

    def __init__(self, programs, folder):
        self.programs, self.folder, self.port = programs, folder, free_port()

    def url(self, database="postgres"):
        login = f"postgres:{self.password}"
        return f"postgresql+psycopg2://{login}@127.0.0.1:{self.port}/{database}"

    @property
    def env(self):
        """What lets `psql` reach the cluster as its superuser."""
        address = {"PGHOST": "127.0.0.1", "PGPORT": str(self.port)}
        return address | {"PGUSER": "postgres", "PGPASSWORD": self.password}

    def create_database(self, name):
        """Make an empty database, and give its URL."""
        subprocess.run([self.programs / "createdb", name], env=os.environ | self.env, check=True)
        return self.url(name)

    def control(self, program, *args):
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        if user:
            shutil.chown(self.folder, user)
        command = [self.programs / program, "-D", "data", *args]
        subprocess.run(command, user=user, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)


@pytest.fixture(scope="module")
def postgres():
    """A running `Postgres`."""
    found = shutil.which("pg_ctl") or max(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), default=None
    )
    assert found, "install PostgreSQL to run this test"
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other users.
        cluster = Postgres(Path(found).resolve().parent, Path(folder))
        (cluster.folder / "password").write_text(cluster.password)
        login = ["-U", "postgres", "--pwfile", "password", "-A", "scram-sha-256"]
        cluster.control("initdb", *login, "-E", "UTF8", "--no-sync")
        settings = f"-p {cluster.port} -h 127.0.0.1 -k {folder} -F"
        cluster.control("pg_ctl", "-l", "log", "-o", settings, "start")
        try:
            yield cluster
        finally:
            cluster.control("pg_ctl", "-m", "immediate", "stop")


@pytest.fixture(scope="module")
def mariadb(tmp_path_factory):
    """A running MariaDB server, whose `create_database` gives a `mysql` URL."""
    import pymysql

    program = shutil.which("mariadbd", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    assert program, "install MariaDB to run this test"
    folder, port = tmp_path_factory.mktemp("mariadb"), free_port()
    # Without grant tables any login is accepted, and the folder needs no preparation.
    settings = [f"--datadir={folder}", f"--port={port}", "--socket=socket", "--skip-grant-tables"]
    settings += ["--bind-address=127.0.0.1", f"--user={getpass.getuser()}"]
    settings += ["--character-set-server=utf8mb4", "--innodb-flush-log-at-trx-commit=0"]

    def connection():
        with suppress(pymysql.OperationalError):
            return pymysql.connect(host="127.0.0.1", port=port, user="me")

    with subprocess.Popen([program, "--no-defaults", *settings]) as server:
        try:
            with wait_until(connection, 60) as admin:

                def create_database(name):
                    admin.query(f"CREATE DATABASE {name}")
                    return f"mysql+pymysql://me@127.0.0.1:{port}/{name}"

                yield SimpleNamespace(create_database=create_database)
        finally:
            server.kill()
