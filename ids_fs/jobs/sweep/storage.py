"""The trials' database, and locks on it that end when their process does.

Optuna has no locks, yet only one process may make the tables, add the last trial or run the winner.
"""

import hashlib
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from optuna.exceptions import StorageInternalError
from optuna.storages import RDBStorage
from sqlalchemy import URL, Engine, NullPool, create_engine, inspect, make_url, text
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from ids_fs.errors import InputError
from ids_fs.tracking.connection.address import Address, parse_address

CONNECT_SECONDS = 5
SQLITE_BUSY_SECONDS = 60
POLL_SECONDS = 0.2

_GET_LOCK = "SELECT GET_LOCK(CONCAT('ids-fs-', :key), 0)"  # MariaDB takes only text as a name.
_SESSION_LOCKS = {
    "postgresql": "SELECT pg_try_advisory_lock(:key)",
    "mysql": _GET_LOCK,
    "mariadb": _GET_LOCK,
}
_KEEPALIVES = (
    "SELECT set_config('tcp_keepalives_idle', '30', false), "
    "set_config('tcp_keepalives_interval', '10', false), "
    "set_config('tcp_keepalives_count', '3', false)"
)
"""With these, PostgreSQL notices within a minute that a lock's machine has vanished."""


class Storage:
    """Optuna's tables, and named locks: files beside a SQLite database, or a server's own."""

    def __init__(self, url: URL, address: str) -> None:
        self.address = address
        self._engine = _engine(url)
        self._try_lock = self._try_file if self._engine.name == "sqlite" else self._try_server
        with self.lock("tables"):
            self.trials = _open_tables(url, self._engine, address)

    @contextmanager
    def lock(self, name: str) -> Iterator[None]:
        """Wait for a lock. Polling, unlike a blocked query, lets Ctrl-C through."""
        while True:
            with self._try_lock(name) as acquired:
                if acquired:
                    yield
                    return
            time.sleep(POLL_SECONDS)

    def is_locked(self, name: str) -> bool:
        with self._try_lock(name) as acquired:
            return not acquired

    def close(self) -> None:
        self.trials.engine.dispose()

    @contextmanager
    def _try_file(self, name: str) -> Iterator[bool]:
        lock = FileLock(f"{self._engine.url.database}.locks/{_key(name)}")
        with suppress(Timeout):
            lock.acquire(blocking=False)
        try:
            yield lock.is_locked
        finally:
            lock.release()

    @contextmanager
    def _try_server(self, name: str) -> Iterator[bool]:
        key = _key(f"{self._engine.url.database}/{name}")  # MySQL's locks span its databases.
        with self._engine.connect() as connection:
            if self._engine.name == "postgresql":
                connection.execute(text(_KEEPALIVES))
            yield bool(connection.scalar(text(_SESSION_LOCKS[self._engine.name]), {"key": key}))


@contextmanager
def open_storage(written: str) -> Iterator[Storage]:
    """Connect, and make the tables if they are new. No error in the block shows a password."""
    address = parse_address(written, "--storage")
    url = _parse(address)
    shown = str(url) if url.get_backend_name() == "sqlite" else address.shown
    try:
        with closing(Storage(url, shown)) as storage:
            yield storage
    except (SQLAlchemyError, StorageInternalError) as error:
        raise InputError(
            f"The sweep's storage at {shown} failed: {_reason(error)}. Start it, or "
            "correct --storage; the same command then goes on from the finished trials."
        ) from None


def _parse(address: Address) -> URL:
    try:
        url = make_url(address.with_login)
    except (ArgumentError, ValueError):
        url = URL.create("unknown")
    backend = url.get_backend_name()
    if backend == "sqlite" and url.database not in (None, "", ":memory:"):
        return url.set(database=str(Path(str(url.database)).expanduser().resolve()))
    if backend not in _SESSION_LOCKS:
        raise InputError(
            "--storage must be the URL of a SQLite file (sqlite:///sweeps.db), or of a PostgreSQL "
            "or MySQL database."
        )
    return url


def _connect_args(url: URL) -> dict[str, int]:
    if url.get_backend_name() == "sqlite":
        return {"timeout": SQLITE_BUSY_SECONDS}
    return {"connect_timeout": CONNECT_SECONDS}


def _engine(url: URL) -> Engine:
    try:
        if url.get_backend_name() == "sqlite":
            Path(f"{url.database}.locks").mkdir(parents=True, exist_ok=True)
        # Without a pool, closing a connection ends its session, and so frees its lock.
        return create_engine(
            url, poolclass=NullPool, isolation_level="AUTOCOMMIT", connect_args=_connect_args(url)
        )
    except ImportError as error:
        raise InputError(f"--storage needs the database driver {error.name}. Install it.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {url.database}: {error.strerror}.") from None


def _open_tables(url: URL, engine: Engine, address: str) -> RDBStorage:
    tables = inspect(engine).get_table_names()
    if "alembic_version" in tables and "studies" not in tables:
        raise InputError(
            f"{address} belongs to another program, such as MLflow, and Optuna cannot share it. "
            "Give --storage a database of its own."
        )
    # Optuna treats the URL as a format string.
    template = url.render_as_string(hide_password=False).replace("{", "{{").replace("}", "}}")
    try:
        return RDBStorage(template, {"connect_args": _connect_args(url), "pool_pre_ping": True})
    except RuntimeError:
        raise InputError(
            f"Another release of Optuna made {address}. Upgrade Optuna, run `optuna storage "
            "upgrade`, or give another --storage."
        ) from None


def _reason(error: BaseException) -> str:
    """The driver's own first line, which holds neither the URL nor the statement."""
    while error.__cause__:
        error = error.__cause__
    return str(error).partition("\n")[0].rstrip(".")


def _key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:7])
