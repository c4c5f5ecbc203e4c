"""A comparison, as tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from ids_fs.jobs.compare.metrics import by_class_name, metric_name
from ids_fs.jobs.compare.pairing import Group
from ids_fs.tracking import schema

SKIPPED_COLUMNS = ("run_id", "reason")


def marked(name: str, optimistic: bool) -> str:
    """A method's name as it must be shown."""
    return f"{name} (optimistic)" if optimistic else name


@dataclass(frozen=True, eq=False)
class Section:
    """Methods that met on the same data, protocol and splits."""

    title: str
    group: Group
    metrics: tuple[str, ...]
    """The metrics that were tested."""
    classes: dict[str, str]
    """Each tested class's name, by its recall's key."""
    margin: float
    scores: pd.DataFrame
    """`method`, `metric`, `value`: a value a fold or split, or on a single split a value a seed."""
    means: pd.DataFrame
    """`method`, `metric`, and the `mean` and `std` of those values."""
    tests: pd.DataFrame
    """The one test of each method against the baseline on each metric, and its `outcome`."""
    rank_tests: pd.DataFrame
    """Wilcoxon's tests across seeds, which decide nothing."""
    friedman: pd.DataFrame
    stability: pd.DataFrame
    frequency: pd.DataFrame
    """Methods down, features across: the share of a method's subsets that hold a feature."""
    recalls: pd.DataFrame
    """Methods down, classes across."""
    recall_changes: pd.DataFrame
    """The same, less the baseline's on shared splits."""
    fronts: dict[str, pd.DataFrame]
    """Training scores of a typical front of each wrapper."""
    hypervolumes: dict[str, float]
    """Of those fronts, with whatever the pick added to them after the search."""
    sizes: pd.DataFrame
    """Where methods differ in size: `series`, `n_features`, and each `mean` with its interval."""
    notes: tuple[str, ...]

    @property
    def dataset(self) -> str:
        return self.group.first.tags[schema.DATASET_TAG]

    @property
    def synthetic(self) -> bool:
        return self.dataset == "demo"

    @property
    def only_ranked(self) -> pd.DataFrame:
        """The rows of `tests` that only Wilcoxon's test fits, in the terms of `rank_tests`."""
        ranked = self.tests[self.tests["test"] == "wilcoxon"]
        pairs = ranked["folds"].where(ranked["folds"] > 1, ranked["seeds_a"])
        return ranked.assign(pairs=pairs, rank_biserial=ranked["effect_size"])

    @property
    def optimistic(self) -> frozenset[str]:
        return frozenset(filter(self.group.optimism, self.group.methods))

    def label(self, method: str) -> str:
        return marked(method, self.group.is_optimistic(method))

    def name(self, metric: str) -> str:
        return metric_name(by_class_name(metric, self.classes))

    def wide(self, statistic: str = "mean") -> pd.DataFrame:
        """`mean` or `std`, with methods down and metrics across."""
        table = self.means.pivot(index="method", columns="metric", values=statistic)
        return table.reindex(list(self.group.methods)).rename_axis(columns=None)

    @property
    def methods(self) -> pd.DataFrame:
        """A row a method: its runs, whether it is optimistic, and each metric's mean."""
        return pd.DataFrame(self._identities()).join(self.wide(), on="name")

    def method_records(self) -> list[dict[str, Any]]:
        stability = {row.pop("method"): row for row in _records(self.stability)}
        metrics: dict[str, dict[str, Any]] = {name: {} for name in self.group.methods}
        for row in _records(self.means):
            metrics[row.pop("method")][row.pop("metric")] = row
        return [
            row | {"metrics": metrics[row["name"]], "stability": stability.get(row["name"])}
            for row in self._identities()
        ]

    def _identities(self) -> list[dict[str, Any]]:
        return [
            {
                "name": name,
                "run_ids": [run.run_id for run in runs],
                "optimistic": self.group.optimism(name),
            }
            for name, runs in self.group.methods.items()
        ]


@dataclass(frozen=True, eq=False)
class Summary:
    """Methods that met on several datasets. Each dataset weighs the same."""

    title: str
    sections: dict[str, Section]
    """By dataset: those on which all of `methods` ran."""
    methods: list[str]
    """The baseline comes first, if it ran on all those datasets."""
    optimistic: frozenset[str]
    metrics: tuple[str, ...]
    """The metrics that the sections tested."""
    scores: pd.DataFrame
    """`dataset`, `method`, `metric`, `value`, also for the datasets and methods left out."""
    means: pd.DataFrame
    """`method`, `metric`, `datasets`, `mean`, and `mean_rank` for a tested, held-out metric."""
    tests: pd.DataFrame
    """For each ranked metric: Friedman's `statistic` and `p`, and the `critical_difference`."""
    notes: tuple[str, ...]

    @property
    def first(self) -> Section:
        """A section that stands for all in protocol and margin."""
        return next(iter(self.sections.values()))

    @property
    def synthetic(self) -> bool:
        return any(section.synthetic for section in self.sections.values())

    def label(self, method: str) -> str:
        return marked(method, method in self.optimistic)

    def name(self, metric: str) -> str:
        classes = {key: name for s in self.sections.values() for key, name in s.classes.items()}
        return metric_name(by_class_name(metric, classes))

    def wide(self, statistic: str) -> pd.DataFrame:
        """`mean` or `mean_rank`, with methods down and metrics across."""
        table = self.means.pivot(index="method", columns="metric", values=statistic)
        return table.reindex(self.methods)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Its tables hold the rows of all sections, told apart by the column `section`."""

    sections: tuple[Section, ...]
    skipped: pd.DataFrame
    """`run_id`, and the `reason` why it is in no section."""
    summaries: tuple[Summary, ...]

    @property
    def methods(self) -> pd.DataFrame:
        """A row a method: `name`, `run_ids`, `optimistic`, and each metric's mean."""
        return _stacked(self.sections, "methods")

    @property
    def tests(self) -> pd.DataFrame:
        """`metric`, `a`, `b`, `test`, `difference` (a - b), its interval, `p`, `outcome`."""
        return _stacked(self.sections, "tests")

    @property
    def rank_tests(self) -> pd.DataFrame:
        """Wilcoxon-Holm across seeds. It is blind to the test rows' noise, and decides nothing."""
        return _stacked(self.sections, "rank_tests")

    @property
    def friedman(self) -> pd.DataFrame:
        """Friedman's test across seeds, with Kendall's W."""
        return _stacked(self.sections, "friedman")

    @property
    def stability(self) -> pd.DataFrame:
        """`method`, `subsets`, `nogueira` and its interval, `jaccard` and the recurring `core`."""
        return _stacked(self.sections, "stability")

    @property
    def summary(self) -> pd.DataFrame:
        """Over several datasets: `method`, `metric`, `datasets`, `mean` and `mean_rank`."""
        return _stacked(self.summaries, "means")

    @property
    def summary_tests(self) -> pd.DataFrame:
        """Friedman's test over the datasets, and Nemenyi's `critical_difference`."""
        return _stacked(self.summaries, "tests")

    @property
    def summary_scores(self) -> pd.DataFrame:
        """`dataset`, `method`, `metric` and `value`: what the summary was made from."""
        return _stacked(self.summaries, "scores")

    def summary_records(self) -> dict[str, Any]:
        return {
            "summary": _records(self.summary),
            "summary_tests": _records(self.summary_tests),
            "summary_scores": _records(self.summary_scores),
            "summary_notes": {summary.title: list(summary.notes) for summary in self.summaries},
        }

    def to_dict(self) -> dict[str, Any]:
        """Plain data for JSON, in which whatever is undefined is null."""
        return {
            "methods": [
                row | {"section": section.title}
                for section in self.sections
                for row in section.method_records()
            ],
            "tests": _records(self.tests),
            "rank_tests": _records(self.rank_tests),
            "friedman": _records(self.friedman),
            **self.summary_records(),
            "skipped": _records(self.skipped),
        }


def _stacked(parts: Sequence[Section | Summary], table: str) -> pd.DataFrame:
    tables = [getattr(part, table).assign(section=part.title) for part in parts]
    filled: list[pd.DataFrame] = (
        [table for table in tables if len(table)] or tables or [pd.DataFrame()]
    )
    return pd.concat(filled, ignore_index=True)


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    rows: list[Any] = table.astype(object).where(table.notna(), None).to_dict("records")
    for row in rows:
        if "ci_low" in row:
            ends = [row.pop("ci_low"), row.pop("ci_high")]
            row["ci"] = None if None in ends else ends
    return rows
