"""From a file, folder or glob to the unpacked bytes of each table in it."""

import bz2
import glob
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import IO, Any

from ids_fs.data.reading import limits
from ids_fs.data.reading.names import listing
from ids_fs.data.reading.parsing import workbook
from ids_fs.errors import InputError

_FORMATS = (
    "csv|tsv|tab|txt|data?|log|labell?ed|binetflow|arff|parquet|pq|json|jsonl|ndjson|xlsx|zip|tar|"
    "tgz|txz"
)
_TABLE = re.compile(rf"(?!readme|licen[cs]e).*\.({_FORMATS})(\.(gz|xz|bz2))?", re.IGNORECASE)
_NO_FLOWS = re.compile(r"(readme|licen[cs]e).*|.*\.(md|pdf|ya?ml|py|pcap(ng)?)", re.IGNORECASE)
_SUFFIXES = re.compile(rf"(\.({_FORMATS}|gz|xz|bz2|pcap(ng)?))+$", re.IGNORECASE)
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ": lzma.open,
    b"BZh": bz2.open,
}
_DAMAGE = (EOFError, lzma.LZMAError, zlib.error, zipfile.BadZipFile, tarfile.TarError)
_CHUNK = 2**24
_LARGE = 2**27
"""A file of this size has its lines counted as it is read."""
_MOST_HELD = 2**31
"""Past this size, a file is measured to its end before more of it is kept in memory."""


@dataclass(frozen=True)
class Origin:
    """Where a table comes from."""

    name: str
    """As messages call it: `flows.csv`, or `flows.zip/monday/flows.csv`."""
    path: PurePath
    """The file's path, continued through any archive."""
    is_sheet: bool = False

    @property
    def stem(self) -> str:
        return _SUFFIXES.sub("", self.path.name)

    @property
    def folder(self) -> str:
        return _SUFFIXES.sub("", self.path.parent.name)


def identity(path: Path) -> object:
    """What all the paths and links of one file share."""
    with suppress(OSError):
        if (status := path.stat()).st_ino:
            return status.st_dev, status.st_ino
    return path.resolve()


def expand(source: str) -> list[Path]:
    """The files that a path or a glob stands for, each once, in the order of their names."""
    path = Path(source).expanduser()
    found = [path] if path.exists() else map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
    files: set[Path] = set()
    for entry in found:
        if not entry.is_dir():
            files.add(entry)
            continue
        tables = {f for f in entry.rglob("*") if f.is_file() and _is_table(f.relative_to(entry))}
        if not tables and entry == path:
            raise InputError(f"The folder {source} holds no CSV, TSV, Parquet or Zeek file.")
        files |= tables
    unique: dict[object, Path] = {}
    for file in sorted(files, key=lambda file: file.parts):  # Windows would ignore the case.
        unique.setdefault(identity(file), file)
    return list(unique.values())


def passed_over(source: str) -> list[str]:
    """A note on the files of a folder that may hold flows, but are not named as tables are."""
    folder = Path(source).expanduser()
    inside = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    others = [
        str(path)
        for path in (sorted(inside) if folder.is_dir() else ())
        if not (_is_hidden(path) or _is_table(path) or _NO_FLOWS.fullmatch(path.name))
    ]
    note = f"Did not read {listing(others, 5)}. To read every file, give a glob such as 'folder/*'."
    return [note] if others else []


def contents(path: Path) -> Iterator[tuple[Origin, bytes]]:
    """The origin and the bytes of each table in a file."""
    with opened(path) as (origin, file):
        limits.check_size(path.name, path.stat().st_size)
        for part, stream in unpack(origin, file):
            read = _read_plain if isinstance(stream, io.FileIO) else _read
            yield part, read(part.name, stream)


@contextmanager
def opened(path: Path) -> Iterator[tuple[Origin, IO[bytes]]]:
    """A file, ready for `unpack`. A failure to read it within the block is explained."""
    try:
        with path.open("rb", buffering=0) as file:
            # A pipe has no size, and cannot go back to its start.
            stream = file if path.is_file() else io.BytesIO(_read(path.name, file))
            yield Origin(path.name, path.parent.resolve() / path.name), stream
    except _DAMAGE as error:
        raise InputError(f"{path} is cut short or damaged ({error}). Copy it again.") from None
    except (OSError, RuntimeError) as error:
        raise InputError(f"Cannot read {path}: {error}.") from None


def _is_table(path: PurePath) -> bool:
    return not _is_hidden(path) and bool(_TABLE.fullmatch(path.name))


def _is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX", "~$")) for part in path.parts)


def unpack(origin: Origin, stream: IO[bytes]) -> Iterator[tuple[Origin, IO[bytes]]]:
    """Each table in a file, as a stream that must be read before the next is asked for."""
    start = stream.read(262)
    stream.seek(0)
    decompress = next((d for magic, d in _DECOMPRESSORS.items() if start.startswith(magic)), None)
    if decompress:
        yield from unpack(origin, decompress(stream))
    elif start.startswith(b"PK\x03\x04"):
        yield from _unzip(origin, stream)
    elif start.endswith(b"ustar"):
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            sizes = {member.name: member.size for member in tar if member.isfile()}
            yield from _members(origin, sizes, tar.extractfile)
    else:
        yield origin, stream


def _unzip(origin: Origin, stream: IO[bytes]) -> Iterator[tuple[Origin, IO[bytes]]]:
    with zipfile.ZipFile(stream) as zipped:
        sizes = {m.filename: m.file_size for m in zipped.infolist() if not m.is_dir()}
        if "xl/workbook.xml" in sizes:
            limits.check_size(origin.name, sum(sizes.values()))
            for sheet, text in workbook.sheets_as_csv(origin.name, stream):
                yield Origin(f"{origin.name}/{sheet}", origin.path, is_sheet=True), io.BytesIO(text)
        elif {"[Content_Types].xml", "mimetype"} & set(sizes):
            raise InputError(f"{origin.name} is an office document. Save it as .xlsx or CSV.")
        else:
            yield from _members(origin, sizes, zipped.open)


def _members(
    archive: Origin, sizes: dict[str, int], open_member: Callable[[str], Any]
) -> Iterator[tuple[Origin, IO[bytes]]]:
    tables = sorted(name for name in sizes if len(sizes) == 1 or _is_table(PurePath(name)))
    if not tables:
        raise InputError(f"The archive {archive.name} holds no CSV, TSV, Parquet or Zeek file.")
    limits.check_size(archive.name, sum(sizes[name] for name in tables))
    for name in tables:
        yield from unpack(Origin(f"{archive.name}/{name}", archive.path / name), open_member(name))


def _read_plain(name: str, file: IO[bytes]) -> bytes:
    content = file.read()
    if len(content) > _LARGE:
        # Rows that are short enough to pass the limit show in the file's first part.
        limits.check_lines(name, limits.count_lines(content[:_LARGE]))
    return content


def _read(name: str, stream: IO[bytes]) -> bytes:
    """The content of a stream of unknown size, refused as soon as it passes a limit."""
    content = io.BytesIO()
    size = lines = 0
    while chunk := stream.read(_CHUNK):
        size += len(chunk)
        lines += limits.count_lines(chunk) if size > _LARGE else 0
        limits.check_size(name, size)
        limits.check_lines(name, lines)
        if size > _MOST_HELD and stream.seekable():
            content.truncate(0)
        else:
            content.write(chunk)
    if content.tell() < size:
        stream.seek(0)
        return stream.read(size)
    return content.getvalue()
