"""What a study found, and how it was started."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from ids_fs.config.base import flag
from ids_fs.data.dataset import DataSummary
from ids_fs.jobs.compare.result import Comparison
from ids_fs.jobs.study.axes import as_text
from ids_fs.jobs.study.file import PlannedComparison, Study
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.platforms import command_line
from ids_fs.rendering.page import count
from ids_fs.tracking import schema
from ids_fs.tracking.reader import RunRecord
from ids_fs.tracking.redaction import redact
from ids_fs.tracking.store import Store


@dataclass(frozen=True)
class Invocation:
    file: str
    overrides: Mapping[str, Any]
    machine: str
    seconds: float

    @property
    def command(self) -> str:
        words = ["ids-fs", "study", self.file]
        for name, value in self.overrides.items():
            if isinstance(value, bool):
                words.append(flag(name if value else f"no_{name}"))
            else:
                words += [flag(name), as_text(value)]
        return redact(command_line(*words))


@dataclass(frozen=True, eq=False)
class StudyComparison:
    """One of a study's comparisons, as it came out."""

    planned: PlannedComparison
    result: Comparison
    table: pd.DataFrame
    """See `report.tables.beside_published`."""
    run_pictures: Mapping[str, tuple[str, bytes]]
    """By `STEP/PICTURE`: the run's name, and the image."""

    @property
    def metrics(self) -> list[str]:
        return list(self.table["metric"].unique())


@dataclass(frozen=True, eq=False)
class StudyReport:
    study: Study
    invocation: Invocation
    data: Sequence[DataSummary]
    stored: Mapping[PlannedRun, RunRecord]
    reused: Collection[str]
    failures: Mapping[str, str]
    """The reason, by the run's name."""
    comparisons: Sequence[StudyComparison]
    store: Store

    @cached_property
    def records(self) -> list[RunRecord]:
        """Each stored run once, though several steps may share it."""
        return list(dict.fromkeys(self.stored.values()))

    @property
    def run_ids(self) -> list[str]:
        return [record.run_id for record in self.records]

    @property
    def synthetic(self) -> bool:
        return any(data.synthetic for data in self.data)

    @property
    def counts(self) -> dict[str, float]:
        records = self.records
        return {
            "runs": len(records),
            "computed": len(records) - len(self.reused),
            "reused": len(self.reused),
            "failed": len(self.failures),
            "seconds": self.invocation.seconds,
            "core_seconds": sum(float(run.tags.get(schema.CORE_SECONDS_TAG, 0)) for run in records),
        }

    @property
    def tally(self) -> str:
        failed = f", {len(self.failures)} failed" if self.failures else ""
        computed = count(int(self.counts["computed"]), "run")
        return f"{computed} computed, {len(self.reused)} reused{failed}"
