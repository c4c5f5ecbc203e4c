"""Answers flows a piece at a time, and keeps count of what only all the pieces together show."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.arrays import Ints
from ids_fs.config.base import did_you_mean
from ids_fs.data import cells
from ids_fs.data.cells import Arrow
from ids_fs.data.flows import as_flows, conform
from ids_fs.data.reading.names import listing, match_names, unique_names
from ids_fs.data.reading.table import Table, empty_rows
from ids_fs.data.schema.unreadable import CellTally
from ids_fs.detector import drift
from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError

logger = logging.getLogger(__name__)


class Answerer:
    """Gives tables of `row`, `predicted`, `confidence`, `attack_score` and the passed columns."""

    def __init__(self, detector: Detector, passed: Sequence[str], alerts: bool) -> None:
        if alerts and not detector.decision_.benign.any():
            raise InputError(
                "--alerts needs a benign class, and this model knows none. Make its run again "
                "with --benign."
            )
        self.detector, self.schema = detector, detector.encoder_.schema_
        self.counts = Counter[str]()
        """How often each class was the answer."""
        names = unique_names(["row", "predicted", "confidence", "attack_score", *passed])
        kinds = [pa.int64(), pa.string(), pa.float64(), pa.float64(), *[pa.string()] * len(passed)]
        self.columns = pa.schema(zip(names, kinds, strict=True))
        self._passed, self._never_passed, self._alerts = list(passed), list(passed), alerts
        self.cells = CellTally()
        self._empty_rows = 0
        self._notes: dict[str, None] = {}
        self.window = drift.DriftCounter(detector)
        """The flows since drift was last judged."""
        self._is_far = False

    @property
    def flows(self) -> int:
        return self.counts.total()

    def answer_frame(self, flows: pd.DataFrame) -> pa.Table:
        columns = {str(name): column for name, column in flows.items()}
        passed = self._take_passed(columns, "the DataFrame", required=True)
        return self._answer(flows, np.arange(len(flows)), passed)

    def answer_table(self, table: Table) -> pa.Table:
        """A piece that is refused leaves every count as it was."""
        passed = self._take_passed(table.columns, table.name, not table.omits_unset)
        flows = as_flows(conform([table], self.schema), self.schema)
        answers = self._answer(flows, table.positions, passed)
        self._empty_rows += int(empty_rows(table).sum())
        self._notes |= dict.fromkeys(table.notes)
        return answers

    def finish(self) -> None:
        """Warn of what the pieces have shown."""
        notes = [*self._notes, *self.cells.notes()]
        if self.detector.summary_ is None:
            notes.append(drift.NO_SUMMARY)
        if self._empty_rows:
            notes.append(f"{self._empty_rows:,} row(s) have no values, and count as blank flows.")
        if self._never_passed and self.flows:
            notes.append(f"No flow had {listing(self._never_passed)}, which --pass names.")
        for note in notes:
            logger.warning(note)
        self.judge_drift()

    def _answer(self, flows: pd.DataFrame, positions: Ints, passed: dict[str, Arrow]) -> pa.Table:
        columns, unread = self.schema.convert(flows)
        self.cells.add(columns, unread)
        features = self.detector.encoder_.encode(columns, len(flows))
        answers = self.detector.classify_encoded(features)
        predicted = answers["predicted"].array
        self.window.add(features, predicted)
        counts = answers["predicted"].value_counts()
        self.counts.update({str(name): int(count) for name, count in counts.items()})
        self._never_passed = [name for name in self._never_passed if name not in passed]
        given = [passed.get(name, pa.nulls(len(flows))) for name in self._passed]
        values = [
            pa.array(positions),
            *map(cells.to_arrow, (c for _, c in answers.items())),
            *given,
        ]
        table = pa.table(values, self.columns.names).cast(self.columns)
        benign = self.detector.outputs_[self.detector.decision_.benign]
        return (
            table.filter(~answers["predicted"].isin(benign).to_numpy()) if self._alerts else table
        )

    def find_passed(self, available: Sequence[str], where: str, required: bool) -> dict[str, str]:
        found = match_names(self._passed, available)
        for name in self._passed if required else ():
            if name not in found:
                hint = did_you_mean(name, list(available)) or f" It has {listing(available, 50)}."
                raise InputError(f"--pass names {name!r}, which is not a column of {where}.{hint}")
        return found

    def _take_passed(self, columns: dict[str, Any], where: str, required: bool) -> dict[str, Arrow]:
        found = self.find_passed(list(columns), where, required)
        return {name: cells.as_text(cells.to_arrow(columns[own])) for name, own in found.items()}

    def judge_drift(self) -> None:
        """Warn when the flows drift far, but not again for as long as they stay so."""
        found = sorted(self.window.drift(), key=lambda each: -each.score)
        far = [f"{each.column} {each.score:.2f}" for each in found if each.exceeds(drift.FAR)]
        if far and not self._is_far:
            logger.warning(
                "The latest %s flows have drifted far from the model's training rows (%s), so its "
                "answers may be wrong. `ids-fs evaluate` says more.",
                f"{self.window.flows:,}",
                ", ".join(far[:5]),
            )
        self._is_far = bool(far)
        self.window = drift.DriftCounter(self.detector)
