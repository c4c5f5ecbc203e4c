"""The whole lines of a pipe, as soon as they arrive."""

from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Thread
from typing import IO

from ids_fs.data.reading.pieces import rows_end

_READ_BYTES = 2**16
_READS_AHEAD = 32
_QUOTE_SECONDS = 0.3
"""How long a line that ends inside a quoted cell waits for the rest of the cell."""
_LONGEST_LINE = 2**22


def arrivals(stream: IO[bytes]) -> Iterator[bytes]:
    """All the whole lines that have arrived, as soon as there is one."""
    reads: Queue[bytes] = Queue(_READS_AHEAD)
    Thread(target=_read_ahead, args=(stream, reads), daemon=True).start()
    text, ended = b"", False
    while not ended:
        in_quotes, parts = b"\n" in text, []
        with suppress(Empty):
            parts.append(reads.get(timeout=_QUOTE_SECONDS if in_quotes else None))
            parts += [reads.get_nowait() for _ in range(reads.qsize())]
        text, ended = b"".join([text, *parts]), b"" in parts
        end = len(text) if ended else rows_end(text, len(text))
        if in_quotes and not end:
            end = text.rfind(b"\n") + 1
        if end:
            yield text[:end]
        text = text[end:]
        if len(text) >= _LONGEST_LINE:
            text = b"\0"  # Frees the memory, and makes what is left of the line a bad one.


def _read_ahead(stream: IO[bytes], reads: Queue[bytes]) -> None:
    # A buffer would wait to fill up, and its lock would keep Python from ending.
    source = getattr(stream, "raw", stream)
    try:
        while data := source.read(_READ_BYTES):
            reads.put(data)
    finally:
        reads.put(b"")
