"""The stated limits of the input."""

from ids_fs.errors import InputError

MOST_COLUMNS = 5_000
MOST_ROWS = 10_000_000
MOST_CELLS = 400_000_000
MOST_BYTES = 4 * 2**30
MOST_CLASSES = 100


def check_shape(name: str, rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Remove some."
        )
    if rows > MOST_ROWS or rows * columns > MOST_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns:,} columns, and the limit is {MOST_ROWS:,} rows "
            f"or {MOST_CELLS:,} cells. Use a sample of it."
        )


def check_text(name: str, text: bytes, columns: int) -> None:
    """Before parsing. A cell takes a byte at least, so the lines of a short text need no count."""
    may_be_too_long = len(text) > min(MOST_CELLS, MOST_ROWS * columns)
    check_shape(name, count_lines(text) - 1 if may_be_too_long else 0, columns)


def count_lines(text: bytes) -> int:
    return text.count(b"\n") or text.count(b"\r")


def check_lines(name: str, lines: int) -> None:
    """While a file is read, when its header and its width are still unknown."""
    # Some lines are no rows, and on Windows each row may be followed by an empty line.
    if lines > 2 * MOST_ROWS + 1000:
        raise InputError(
            f"{name} has over {lines - 1:,} lines, and the limit is {MOST_ROWS:,} rows. "
            "Use a sample of it."
        )


def check_size(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} is larger than the limit of {MOST_BYTES / 2**30:g} GiB, unpacked. "
            "Use a sample of it."
        )
