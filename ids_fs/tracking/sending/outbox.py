"""Results on their way to the store. Each is on disk before any of it is sent."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import uuid4

from filelock import FileLock, Timeout
from platformdirs import user_state_path
from pydantic import BaseModel, Field, ValidationError

from ids_fs.errors import InputError
from ids_fs.platforms import WINDOWS
from ids_fs.tracking import schema


def now() -> int:
    return round(time.time() * 1000)


class Manifest(BaseModel):
    """All of a run but its artifacts. It holds no credentials."""

    format: Literal[1] = 1
    address: str
    experiment: str | None
    experiment_id: str = ""
    run_id: str = ""
    """Empty until the store has made the run."""
    started: int = Field(default_factory=now)
    ended: int = 0
    params: dict[str, str] = {}
    tags: dict[str, str] = {}
    metrics: list[tuple[str, float, int]] = []
    """Key, value and step."""
    dataset: dict[str, str] = {}


@dataclass(frozen=True)
class Entry:
    """One result's folder. It is whole once it has a manifest."""

    path: Path

    @property
    def artifacts(self) -> Path:
        return self.path / "artifacts"

    def model_apart(self) -> Path | None:
        """The model's folder, moved out of the artifacts since it is sent on its own."""
        written, apart = self.artifacts / schema.MODEL, self.path / schema.MODEL
        if written.exists():
            written.rename(apart)
        return apart if apart.exists() else None

    @property
    def committed(self) -> bool:
        return self._manifest.exists()

    def commit(self, manifest: Manifest) -> None:
        """Write the manifest, whole or not at all."""
        manifest.ended = manifest.ended or now()
        draft = self._manifest.with_suffix(".new")
        with draft.open("w", encoding="utf-8") as file:
            file.write(manifest.model_dump_json())
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._manifest)

    def read(self) -> Manifest:
        try:
            return Manifest.model_validate_json(self._manifest.read_bytes())
        except ValidationError:
            raise InputError(
                "Its manifest is damaged, or a later release wrote it. Upgrade, or delete it."
            ) from None

    def discard(self) -> None:
        self._manifest.unlink(missing_ok=True)  # First, so that half an entry is never sent.
        shutil.rmtree(self.path, ignore_errors=True)

    @contextmanager
    def locked(self, *, wait: bool = True) -> Iterator[None]:
        """Keep other processes away. The system frees the lock of a process that dies."""
        lock = self.path.with_suffix(".lock")
        try:
            with FileLock(lock, blocking=wait):
                yield
        finally:
            if not self.path.exists():
                with suppress(OSError):
                    lock.unlink()

    @property
    def _manifest(self) -> Path:
        return self.path / "manifest.json"


def folder() -> Path:
    return user_state_path("ids-fs") / "outbox"


@contextmanager
def new_entry() -> Iterator[Entry]:
    """An empty entry, which outlives the block only if it is committed."""
    try:
        folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        other = "" if WINDOWS else ", or set XDG_STATE_HOME to a folder that you can write to"
        raise InputError(
            f"Results are first written to {folder()}, which cannot be made ({error.strerror}). "
            f"Get the right to write there{other}."
        ) from None
    entry = Entry(folder() / uuid4().hex)
    with entry.locked():
        entry.artifacts.mkdir(parents=True)
        try:
            yield entry
        finally:
            if not entry.committed:
                entry.discard()


def entries() -> list[Entry]:
    return [Entry(path) for path in sorted(folder().glob("*")) if path.is_dir()]


@contextmanager
def claimed(entry: Entry) -> Iterator[Manifest | None]:
    """Lock an entry and give its manifest, or None if it is still being written or was sent.

    What a killed process left uncommitted is cleared away.
    """
    with ExitStack() as lock:
        manifest = None
        with suppress(Timeout):
            lock.enter_context(entry.locked(wait=entry.committed))
            if entry.committed:
                manifest = entry.read()
            else:
                entry.discard()
        yield manifest
