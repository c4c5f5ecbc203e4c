"""Creates a SQLite store so that neither a crash nor a second process can break it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit
from urllib.request import url2pathname

from filelock import FileLock
from mlflow import MlflowClient
from sqlalchemy import make_url

from ids_fs.platforms import WINDOWS

BUSY_SECONDS = 60
"""How long to wait for another process's lock."""
ARTIFACTS = "mlruns"
OWN_ARTIFACTS = Path(ARTIFACTS, "ids-fs")
"""From the database's folder, where the experiments that ids-fs makes keep their artifacts."""


def local_folder(location: str) -> Path | None:
    """The folder that an artifact location names, if it is a path on this machine."""
    address = urlsplit(location)
    if address.scheme == "file":
        server = f"//{address.netloc}" if WINDOWS and address.netloc else ""
        return Path(url2pathname(server + address.path))
    return None if address.scheme and not Path(location).drive else Path(location)


def database_file(uri: str) -> Path | None:
    """The file behind a SQLite store's URI; None for any other store."""
    database = make_url(uri).database if uri.startswith("sqlite:///") else None
    return Path(database).absolute() if database else None


def uri_of(database: Path, like: str = "sqlite://") -> str:
    """A file's URI, escaped as SQLAlchemy expects, with the settings of the URI it is `like`."""
    uri = make_url(like).set(database=database.as_posix()).render_as_string()
    return uri.replace("%3A", ":")  # Keeps a Windows drive readable.


def create_if_missing(database: Path) -> None:
    """Build the store aside and move it into place, one process at a time."""
    if _exists(database):
        return
    database.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{database}.lock"):
        if not _exists(database):
            draft = database.with_name(f"{database.name}.new")
            draft.unlink(missing_ok=True)
            _build(draft)
            draft.replace(database)


def is_lasting_fault(error: BaseException) -> bool:
    """Whether SQLite says that it cannot write, rather than that it is busy."""
    codes = ("SQLITE_READONLY", "SQLITE_FULL", "SQLITE_CANTOPEN", "SQLITE_IOERR")
    return getattr(error, "sqlite_errorname", "").startswith(codes)


def _exists(database: Path) -> bool:
    return database.exists() and database.stat().st_size > 0


def _build(target: Path) -> None:
    # MLflow keeps its file open for good, so the store is a copy of that file.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built = Path(folder, "mlflow.db")
        MlflowClient(uri_of(built)).search_experiments(max_results=1)
        with closing(sqlite3.connect(built)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)
