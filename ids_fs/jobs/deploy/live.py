"""Answers a stream's lines as they arrive, and outlives the bad ones."""

import logging
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import IO

import pyarrow as pa

from ids_fs.data import stream
from ids_fs.data.reading.arrivals import arrivals
from ids_fs.errors import InputError
from ids_fs.jobs.deploy.answering import Answerer

logger = logging.getLogger(__name__)

WINDOW_FLOWS, WINDOW_SECONDS = 1000, 5
"""Drift is judged afresh each time that both of these have passed."""
_MOST_BAD_LINES = 500
"""A stream is refused if this many bad lines come before the first flow."""
_SHOWN_BAD_LINES = 5


class LiveAnswerer:
    def __init__(self, answerer: Answerer, layouts: Sequence[Sequence[str]]) -> None:
        self._answerer = answerer
        self._sorter = stream.LineSorter(answerer.schema, layouts, self._skip)
        self._first_cause = ""
        self.bad_lines = 0

    def answers(self, source: IO[bytes]) -> Iterator[pa.Table]:
        answerer, window_start = self._answerer, monotonic()
        for text in arrivals(source):
            for lines in self._sorter.sort(text):
                if lines.layout and lines.layout.header:
                    answerer.find_passed(lines.layout.header, stream.NAME, required=True)
                yield from self._answer(lines)
            is_old = monotonic() - window_start >= WINDOW_SECONDS
            if is_old and answerer.window.flows >= WINDOW_FLOWS:
                answerer.judge_drift()
                window_start = monotonic()
        self._require_a_flow(most_bad_lines=1)

    def _answer(self, lines: stream.Lines) -> list[pa.Table]:
        """Lines that are refused together are halved, until the bad ones stand alone."""
        warned_of = set(self._answerer.cells.unread)
        try:
            answers = self._answerer.answer_table(lines.table())
        except InputError as error:
            if len(lines.texts) > 1:
                return [answers for half in lines.halves() for answers in self._answer(half)]
            self._skip(lines.texts[0], str(error))
            return []
        for name, found in self._answerer.cells.unread.items():
            if name not in warned_of:  # The count comes at the end, which may be weeks away.
                logger.warning(
                    "%r in %r is no number, and counts as missing.", found.example[:40], name
                )
        return [answers]

    def _skip(self, line: bytes, cause: str) -> None:
        self.bad_lines += 1
        self._first_cause = self._first_cause or cause
        if self.bad_lines <= _SHOWN_BAD_LINES:
            logger.warning("Skipped the line %r. %s", line[:60].decode(errors="replace"), cause)
        elif self.bad_lines == 10 ** (len(str(self.bad_lines)) - 1):
            logger.warning("Skipped %d bad lines so far. The last: %s", self.bad_lines, cause)
        self._require_a_flow(_MOST_BAD_LINES)

    def _require_a_flow(self, most_bad_lines: int) -> None:
        if self.bad_lines >= most_bad_lines and not self._answerer.flows:
            raise InputError(
                f"None of {self.bad_lines:,} line(s) is a flow that the model can read. The "
                f"first: {self._first_cause}"
            )
