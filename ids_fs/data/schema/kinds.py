"""Whether a column holds numbers, categories or free text."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.schema.formats import Kind

MOST_CATEGORIES = 300
"""Text with more distinct values than this is free text."""

_OCTET = r"(25[0-5]|2[0-4]\d|[01]?\d?\d)"
_IPV4 = rf"{_OCTET}(\.{_OCTET}){{3}}\b"
_IPV6 = r"([0-9a-f]{1,4}:){7}[0-9a-f]{1,4}|([0-9a-f]{1,4}(:[0-9a-f]{1,4})*)?::([0-9a-f]{1,4}\b|$)"
_MAC = r"[0-9a-f]{2}([:-][0-9a-f]{2}){5}|[0-9a-f]{4}(\.[0-9a-f]{4}){2}"
ADDRESS = rf"(^|[^\w./])({_IPV4}|{_IPV6}|{_MAC})"
_TOP_LEVEL = "com|net|org|edu|gov|mil|int|arpa|local|lan|home|example|test|[a-z]{2}"
_HOST = rf"[a-z0-9_-]{{2}}\.({_TOP_LEVEL})$"
_PHRASE = r"\S+ \S+ \S+ \S+ \S+|.{65}|^[0-9a-f]{24,}$"
_PRIVATE = rf"{ADDRESS}|{_IPV4}|{_HOST}|{_PHRASE}|://|^/\w|\w@\w|\w=\S|^[a-z][\w-]+/\d+\.\d"
_TCP_FLAGS = r"^([c.][e.])?[u.][a.][p.][r.][s.][f.]$"


def is_private(keys: Arrow) -> Mask:
    """Which keys name a host, a person or a resource, or are prose or payload."""
    private = cells.matches(keys, _PRIVATE)
    # `...ap.sf` has the form of a host name.
    return private & ~cells.matches(keys, _TCP_FLAGS) if private.any() else private


@dataclass(frozen=True, eq=False)
class Values:
    """The distinct cells of a column that are not blank, and how often each occurs."""

    keys: Arrow
    numbers: Floats
    counts: Ints

    @classmethod
    def of(cls, column: "Arrow | Column") -> "Values":
        codes, texts = cells.distinct(column)
        keys, numbers = cells.interpret(texts)
        counts = cells.count(codes, len(keys))[1:]
        used = (counts > 0) & np.asarray(keys.is_valid())
        return cls(keys.filter(used), numbers[used], counts[used])

    @cached_property
    def is_word(self) -> Mask:
        return np.isnan(self.numbers)

    @property
    def words(self) -> int:
        """The number of cells that are not numbers."""
        return int(self.counts[self.is_word].sum())

    def share(self, test: str | Callable[[Arrow], Mask]) -> float:
        """The share of those cells that match a pattern or pass a test, judged on a sample."""
        step = max(1, len(self.keys) // 5000)
        sample = np.flatnonzero(self.is_word)[::step]
        counts = self.counts[sample]
        keys = self.keys.take(sample)
        found = cells.matches(keys, test) if isinstance(test, str) else test(keys)
        return float(counts[found].sum() / max(counts.sum(), 1))

    def are_numbers(self) -> bool:
        """Whether these are numbers with some stray text. Words beside a lone `0` are words."""
        n_words = int(self.is_word.sum())
        n_numbers = len(self.keys) - n_words
        stray = self.words / max(self.counts.sum(), 1)
        if n_numbers < 2:
            return self.words == 0 or (self.words <= 3 and stray < 0.1)
        return bool(
            stray <= 0.1 or (stray <= 0.5 and n_numbers > n_words) or n_numbers > 20 * n_words
        )

    def are_free_text(self) -> bool:
        n_words = int(self.is_word.sum())
        varied = n_words > MOST_CATEGORIES or (n_words > 20 and n_words > self.words / 2)
        return varied or self.share(is_private) > 0.3


def infer_kind(column: Column) -> Kind:
    """The kind of a clean column, from its values alone."""
    if not cells.is_text(column):
        return "numeric"
    values = Values.of(column)
    if values.are_numbers():
        return "numeric"
    return "presence" if values.are_free_text() else "category"
