"""Columns of cells, and what each cell means. No cell's meaning depends on its neighbours.

A raw column holds the cells as a file or a DataFrame gave them. A clean column is either float64,
with NaN for missing cells, or categorical text with one spelling for each value. Work on text is
done once for each distinct cell.
"""

from ids_fs.data.cells.arrow import (
    Arrow,
    Column,
    as_text,
    chunks,
    compact,
    count,
    distinct,
    holds_text,
    is_string,
    matches,
    plain_numbers,
    spread,
    stack_texts,
    text_bytes,
    to_arrow,
)
from ids_fs.data.cells.columns import (
    as_numbers,
    clean,
    comparable,
    is_blank,
    is_plain,
    is_text,
    merge_spellings,
    raw_blanks,
    stack,
)
from ids_fs.data.cells.meaning import BLANKS, FULL_WIDTH, interpret, keys_of, tidy

__all__ = [
    "BLANKS",
    "FULL_WIDTH",
    "Arrow",
    "Column",
    "as_numbers",
    "as_text",
    "chunks",
    "clean",
    "compact",
    "comparable",
    "count",
    "distinct",
    "holds_text",
    "interpret",
    "is_blank",
    "is_plain",
    "is_string",
    "is_text",
    "keys_of",
    "matches",
    "merge_spellings",
    "plain_numbers",
    "raw_blanks",
    "spread",
    "stack",
    "stack_texts",
    "text_bytes",
    "tidy",
    "to_arrow",
]
