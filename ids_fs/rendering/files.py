"""Writes artifacts, with the same bytes on every platform."""

import json
import os
import shutil
import stat
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
import yaml

from ids_fs.errors import InputError
from ids_fs.rendering.latex import to_latex
from ids_fs.rendering.tables import ReportTable, escape_markdown, to_csv, to_markdown
from ids_fs.tracking.redaction import redact

_MACHINE_OPTIONS = ("jobs", "experiment")


@contextmanager
def whole_file(path: Path, *, growing: bool = False) -> Iterator[Path]:
    """Write a file whole or not at all: the block fills a draft, which then takes its place.

    A `growing` file is read while it is written, and so gets no draft.
    """
    try:
        if path.exists() and not path.is_file():  # A pipe or a device cannot be replaced.
            yield path
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        if growing:
            yield target
            return
        draft = target.with_name(f".ids-fs-{uuid4().hex}{path.suffix}")
        try:
            if replacing := target.exists():
                draft.touch(stat.S_IMODE(target.stat().st_mode))
            yield draft
            if replacing:
                with draft.open("ab") as written:
                    os.fsync(written.fileno())  # Some disks report only now that they are full.
                if target.exists():
                    shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. Make room, or choose another place."
        ) from None


def write_files(folder: Path, files: Mapping[str, Any]) -> None:
    """Write bytes and text as they are, a mapping as JSON, and a table as CSV or Parquet."""
    for name, content in files.items():
        with whole_file(folder / name) as draft:
            draft.write_bytes(_encode(name, content))


def write_table(folder: Path, name: str, table: ReportTable) -> None:
    """Write a table's exact numbers as CSV, and as it is read in Markdown and LaTeX."""
    markdown = to_markdown(table.shown) + (f"\n{escape_markdown(table.note)}\n" * bool(table.note))
    latex = to_latex(table.shown, table.note, grouped=table.grouped)
    forms = {"csv": table.exact, "md": markdown, "tex": latex}
    write_files(folder, {f"{name}.{suffix}": content for suffix, content in forms.items()})


def _encode(name: str, content: bytes | str | Mapping[str, Any] | pd.DataFrame) -> bytes:
    if isinstance(content, pd.DataFrame):
        if name.endswith(".parquet"):
            return content.to_parquet(index=False, compression="zstd")
        content = to_csv(content)
    elif isinstance(content, Mapping):
        content = json.dumps(dict(content), indent=2, ensure_ascii=False) + "\n"
    return content.encode() if isinstance(content, str) else content


def config_yaml(options: Mapping[str, Any]) -> str:
    """The options that repeat a job on any machine, without the login of any URL."""
    kept = {
        name: redact(value) if isinstance(value, str) else value
        for name, value in options.items()
        if name not in _MACHINE_OPTIONS
    }
    return yaml.safe_dump(kept, sort_keys=False, allow_unicode=True)


def copy_files(folder: Path, output: Path, clear: Callable[[Path], None] | None = None) -> None:
    """Copy a folder's files. Nothing in `output` is replaced, or `clear`ed, until all have room."""
    with ExitStack() as drafts:
        for file in filter(Path.is_file, folder.rglob("*")):
            shutil.copyfile(
                file, drafts.enter_context(whole_file(output / file.relative_to(folder)))
            )
        if clear:
            clear(output)
