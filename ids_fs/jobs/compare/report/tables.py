"""A section's tables as people read them, on the page, in the terminal and in a paper."""

from typing import Any

import pandas as pd

from ids_fs.jobs.compare.metrics import COSTS, FALSE_ALARMS, HYPERVOLUME, metric_text
from ids_fs.jobs.compare.report.verdict import TEST_NAMES, outcome_words, p_value, signed
from ids_fs.jobs.compare.result import Section
from ids_fs.rendering.page import joined
from ids_fs.rendering.tables import ReportTable, cell
from ids_fs.stats.metrics import HEADLINE
from ids_fs.stats.significance import ALPHA

_MOST_IN_CORE = 12
SIGNIFICANT = f"* Differs from the baseline, with p < {ALPHA} after Holm's correction."


def headline_metrics(section: Section) -> list[str]:
    """Macro-F1 and worst-class recall: held out if they were, and otherwise in training."""
    prefix = "train_cv/" if section.group.protocol == "train" else ""
    return [prefix + metric for metric in HEADLINE]


def significant(section: Section) -> set[tuple[str, str]]:
    """Each method and metric for which the verdict is a difference from the baseline."""
    tests = section.tests[section.tests["outcome"].str.startswith(("higher", "lower"))]
    return set(zip(tests["a"], tests["metric"], strict=True))


def methods(section: Section) -> pd.DataFrame:
    mean, std, marked = section.wide(), section.wide("std"), significant(section)
    columns = {"Runs": [len(runs) for runs in section.group.methods.values()]}
    table = pd.DataFrame(columns, index=mean.index)
    shown = [*headline_metrics(section), *section.metrics, FALSE_ALARMS]
    for metric in dict.fromkeys(metric for metric in shown if metric in mean):
        table[section.name(metric)] = [
            " ± ".join(filter(None, (metric_text(metric, of[metric][name]) for of in (mean, std))))
            + "*" * ((name, metric) in marked)
            for name in mean.index
        ]
    in_training = section.group.protocol == "train"
    for metric in ("n_features", *[HYPERVOLUME] * in_training):
        if metric in mean:
            table[section.name(metric)] = [metric_text(metric, value) for value in mean[metric]]
    return _by_method(section, table)


def tests(section: Section) -> pd.DataFrame:
    rows, marked = section.tests, significant(section)
    stars = ["*" * (pair in marked) for pair in zip(rows["a"], rows["metric"], strict=True)]
    return _against_baseline(section, rows).assign(
        **{
            "Difference": rows["difference"].map(signed).astype(str)
            + pd.Series(stars, rows.index, str),
            "95% interval": _intervals(rows, "ci_low", "ci_high"),
            "Test": rows["test"].map(TEST_NAMES),
            "Holm p": rows["p_adjusted"].map(p_value),
            "Outcome": rows["metric"].combine(rows["outcome"], outcome_words),
        }
    )


def uncorrected(section: Section) -> pd.DataFrame:
    """The corrected t-test beside the tests that take folds for independent."""
    rows = section.tests[section.tests["test"] == "corrected_t"]
    return _against_baseline(section, rows).assign(
        **{
            "Cohen's d": rows["effect_size"].map(lambda d: cell(d, 2)),
            "t": rows["t"].map(lambda t: cell(t, 2)),
            "Corrected p": rows["p"].map(p_value),
            "Naive p": rows["p_naive"].map(p_value),
            "Wilcoxon p": rows["p_wilcoxon"].map(p_value),
            "Bootstrap interval": _intervals(rows, "naive_low", "naive_high"),
        }
    )


def rank_tests(section: Section) -> pd.DataFrame:
    rows = _wilcoxons(section)
    return _against_baseline(section, rows).assign(
        **{
            "Pairs": rows["pairs"],
            "Rank-biserial": rows["rank_biserial"],
            "p": rows["p"].map(p_value),
            "Holm p": rows["p_adjusted"].map(p_value),
        }
    )


def friedman(section: Section) -> pd.DataFrame:
    rows = section.friedman
    return pd.DataFrame(
        {
            "Metric": rows["metric"].map(section.name),
            "Methods": rows["methods"],
            "Paired runs": rows["pairs"],
            "Friedman chi-square": rows["statistic"],
            "p": rows["p"].map(p_value),
            "Kendall's W": rows["kendall_w"],
        }
    )


def stability(section: Section) -> pd.DataFrame:
    rows = section.stability.set_index("method")
    ends = zip(rows["ci_low"], rows["ci_high"], strict=True)
    columns = {
        "Subsets": rows["subsets"],
        "Nogueira": rows["nogueira"],
        "95% interval": [
            "too few" if pd.isna(low) else f"{cell(low, 2)} to {cell(high, 2)}"
            for low, high in ends
        ],
        "Jaccard": rows["jaccard"],
        "In every subset": rows["core"].map(lambda core: joined(core, _MOST_IN_CORE) or "none"),
    }
    return _by_method(section, pd.DataFrame(columns))


def costs(section: Section) -> pd.DataFrame:
    mean = section.wide()
    columns = {
        section.name(metric): [metric_text(metric, value) for value in mean[metric]]
        for metric in COSTS
        if metric in mean
    }
    return _by_method(section, pd.DataFrame(columns, index=mean.index))


def sizes(section: Section) -> pd.DataFrame:
    rows = section.sizes
    scores = (
        [metric_text(metric, value) for value in values]
        for metric, *values in rows[["metric", "mean", "ci_low", "ci_high"]].to_numpy()
    )
    texts = pd.DataFrame(scores, columns=["mean", "low", "high"], dtype=str)
    return pd.DataFrame(
        {
            "Metric": rows["metric"].map(section.name),
            "Method": rows["method"].map(section.label),
            "Features": [metric_text("n_features", size) for size in rows["n_features"]],
            "Mean": texts["mean"],
            "95% interval": (texts["low"] + " to " + texts["high"]).replace(" to ", ""),
        }
    )


def for_export(section: Section) -> dict[str, ReportTable]:
    """Each table that has rows, by file name."""
    spread = section.wide("std").add_suffix("_std").dropna(axis=1, how="all")
    exact_costs = _by_method(section, section.wide().filter(list(COSTS)))
    corrected = section.tests.query("test == 'corrected_t'")
    note = SIGNIFICANT if significant(section) else ""
    tables = {
        "methods": ReportTable(methods(section), section.methods.join(spread, on="name"), note),
        "tests": _tests_table(section, note),
        "uncorrected": ReportTable(uncorrected(section), corrected, grouped=True),
        "rank_tests": ReportTable(rank_tests(section), _wilcoxons(section), grouped=True),
        "sizes": ReportTable(sizes(section), section.sizes, grouped=True),
        "friedman": ReportTable(friedman(section), section.friedman),
        "stability": ReportTable(stability(section), section.stability),
        "costs": ReportTable(costs(section), exact_costs),
    }
    chosen = section.frequency.sum().sort_values(ascending=False, kind="stable")
    for name, corner, shown in (
        ("recalls", "Class", section.recalls),
        (
            "recall_changes",
            "Class",
            section.recall_changes.map(lambda v: "" if pd.isna(v) else f"{v:+z.3f}"),
        ),
        ("frequency", "Feature", section.frequency[chosen[chosen > 0].index].map(cell, digits=2)),
    ):
        if len(shown):
            tables[name] = ReportTable(
                _upright(section, shown, corner), _by_method(section, getattr(section, name))
            )
    return {name: table for name, table in tables.items() if len(table.shown)}


def _tests_table(section: Section, note: str) -> ReportTable:
    """If all rows have the same test, the note names it."""
    shown = tests(section)
    if shown["Test"].nunique() == 1:
        note = f"{note} Test: {shown['Test'].iloc[0]}.".lstrip()
        shown = shown.drop(columns="Test")
    baseline = f"The baseline is {section.label(section.group.baseline)}."
    return ReportTable(shown, section.tests, f"{note} {baseline}".lstrip(), grouped=True)


def _wilcoxons(section: Section) -> pd.DataFrame:
    ranked = section.only_ranked[list(section.rank_tests)]
    parts = [part for part in (section.rank_tests, ranked) if len(part)] or [ranked]
    return pd.concat(parts, ignore_index=True)


def _upright(section: Section, table: pd.DataFrame, corner: str) -> pd.DataFrame:
    """Methods go down, unless the classes or features are more: a page is taller than wide."""
    if table.shape[1] <= max(len(table), 5):
        return _by_method(section, table)
    return table.rename(index=section.label).T.reset_index(names=corner, allow_duplicates=True)


def _by_method(section: Section, table: pd.DataFrame) -> pd.DataFrame:
    labelled = table.rename(index=section.label)
    # A class or a feature may be called Method too.
    return labelled.reset_index(names="Method", allow_duplicates=True)


def _against_baseline(section: Section, rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Metric": rows["metric"].map(section.name),
            "Method": rows["a"].map(section.label),
            "Difference": rows["difference"].map(signed),
        }
    )


def _intervals(rows: pd.DataFrame, low: str, high: str) -> "pd.Series[Any]":
    ends = zip(rows[low], rows[high], strict=True)
    return pd.Series(
        ["" if pd.isna(a) else f"{signed(a)} to {signed(b)}" for a, b in ends], rows.index
    )
