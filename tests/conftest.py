import os
import platform
import shutil
import signal
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings

from tests.servers import mariadb, postgres, s3, tracking_server  # noqa: F401

# The developer's own store, login and experiment must never be touched.
for name in [name for name in os.environ if name.startswith("MLFLOW_")]:
    del os.environ[name]
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
# Tests share the cores, and OpenMP threads that spin while they wait slow LightGBM twentyfold.
os.environ["OMP_WAIT_POLICY"] = "passive"

# A shell's background job ignores Ctrl-C, and so would every process that a test starts.
signal.signal(signal.SIGINT, signal.default_int_handler)

if (sys.platform, platform.machine()) == ("darwin", "x86_64"):  # It has no ONNX Runtime.
    collect_ignore = ["jobs/deploy/export"]

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real benchmark files."""
    if not os.environ.get("IDS_FS_DATA"):
        pytest.skip("IDS_FS_DATA is not set")
    return Path(os.environ["IDS_FS_DATA"]).resolve()


@pytest.fixture(scope="session", autouse=True)
def user_folders(tmp_path_factory):
    """Keep the cache and the outbox out of the developer's home."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        # Matplotlib would rebuild its font list for each new cache folder.
        fonts = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "matplotlib")
        patch.setenv("MPLCONFIGDIR", os.environ.get("MPLCONFIGDIR", str(fonts)))
        patch.setenv("XDG_CACHE_HOME", str(home / "cache"))
        patch.setenv("XDG_STATE_HOME", str(home / "state"))
        yield


@pytest.fixture(autouse=True)
def own_environment(user_folders, tmp_path_factory):
    """Give each test its own outbox, and undo what it does to the environment."""
    before = dict(os.environ)
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
    yield
    os.environ.clear()
    os.environ.update(before)


@pytest.fixture(scope="session")
def new_store(tmp_path_factory):
    """Makes an empty SQLite store in milliseconds, by copying one; gives its URI."""
    from ids_fs.tracking.connection.sqlite import create_if_missing

    template = tmp_path_factory.mktemp("template") / "mlflow.db"
    create_if_missing(template)

    def copy():
        database = tmp_path_factory.mktemp("store") / "mlflow.db"
        shutil.copy(template, database)
        with closing(sqlite3.connect(database)) as connection, connection:
            location = (database.parent / "mlruns" / "0").as_uri()
            connection.execute("UPDATE experiments SET artifact_location = ?", [location])
        return f"sqlite:///{database}"

    return copy


@pytest.fixture
def store(new_store, monkeypatch):
    """An empty store, which `MLFLOW_TRACKING_URI` names for this process and its children."""
    from ids_fs.tracking.store import connect

    monkeypatch.setenv("MLFLOW_TRACKING_URI", new_store())
    return connect()


@pytest.fixture(scope="session")
def flows_file(tmp_path_factory):
    """A small labelled CSV file of synthetic flows."""
    from ids_fs.data.demo import make_demo

    file = tmp_path_factory.mktemp("flows") / "flows.csv"
    make_demo(rows=1500, seed=0).to_csv(file, index=False)
    return file
