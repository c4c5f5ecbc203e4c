"""Keeps a SQLite store working after its folder, with `mlruns/`, was moved or copied.

MLflow stores where artifacts are as absolute paths. They are corrected in the database itself, so
that MLflow's UI and its model addresses follow too.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from ids_fs.tracking.connection.sqlite import (
    ARTIFACTS,
    BUSY_SECONDS,
    OWN_ARTIFACTS,
    is_lasting_fault,
    local_folder,
)

_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


@dataclass(frozen=True)
class _Location:
    """A stored location under an `mlruns/` that is not the one beside the database."""

    table: str
    column: str
    row: int
    root: Path
    """The folder that held that `mlruns/`."""
    inner: Path
    """The path from `root`."""


def follow_move(database: Path) -> None:
    """Point the store's locations at the folder that it is in now, all or none of them."""
    here = database.parent
    with closing(sqlite3.connect(database, timeout=BUSY_SECONDS)) as connection:
        foreign = list(_foreign_locations(connection, here))
        roots = {location.root for location in foreign if _shows_a_move(location, here)}
        moved = [each for each in foreign if each.root in roots and _follows(each, here)]
        try:
            with connection:
                for each in moved:
                    connection.execute(
                        f"UPDATE {each.table} SET {each.column} = ? WHERE rowid = ?",
                        [(here / each.inner).as_uri(), each.row],
                    )
        except sqlite3.OperationalError as error:
            # A read-only store gets no new runs, and is read through `beside`.
            if not is_lasting_fault(error):
                raise


def beside(database: Path, folder: Path) -> Path:
    """The copy of an artifact folder that came along with the database, or else the folder."""
    parts = _split(folder)
    return copy if parts and (copy := database.parent / parts[1]).is_dir() else folder


def _foreign_locations(connection: sqlite3.Connection, here: Path) -> Iterator[_Location]:
    own = f"{(here / ARTIFACTS).as_uri()}/"
    for table, column in _COLUMNS:
        query = f"SELECT rowid, {column} FROM {table} WHERE instr({column}, ?) != 1"
        for row, stored in connection.execute(query, [own]).fetchall():
            folder = local_folder(stored)
            if folder and (parts := _split(folder)) and parts[0] != here:
                yield _Location(table, column, row, *parts)


def _split(folder: Path) -> tuple[Path, Path] | None:
    root = next((parent.parent for parent in folder.parents if parent.name == ARTIFACTS), None)
    return (root, folder.relative_to(root)) if root else None


def _shows_a_move(location: _Location, here: Path) -> bool:
    """An experiment may keep its artifacts elsewhere on purpose, unless ids-fs chose the place."""
    if location.root.resolve() == here.resolve():
        return False
    if location.table == "experiments":
        return location.inner == OWN_ARTIFACTS
    return (here / location.inner).exists()


def _follows(location: _Location, here: Path) -> bool:
    """Files that were left behind, since only the database moved, are still read there."""
    left_behind = (location.root / location.inner).exists() and not (here / location.inner).exists()
    return location.table == "experiments" or not left_behind
