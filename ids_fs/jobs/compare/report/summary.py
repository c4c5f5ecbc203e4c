"""The summary over several datasets, in sentences and tables."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import pandas as pd

from ids_fs.jobs.compare.metrics import FALSE_ALARMS, direction, is_recall, margin_of, metric_text
from ids_fs.jobs.compare.report.tables import headline_metrics
from ids_fs.jobs.compare.report.verdict import (
    MOST_NAMED,
    OPTIMISTIC,
    false_alarm_rise,
    p_value,
    signed,
)
from ids_fs.jobs.compare.result import Summary
from ids_fs.rendering.page import count, joined
from ids_fs.rendering.tables import ReportTable, cell
from ids_fs.stats.ranks import datasets_needed
from ids_fs.stats.significance import ALPHA

_MANY_DATASETS = 10


def verdict(summary: Summary) -> list[str]:
    """A sentence for each ranked metric, and one for each method that buys recall with alarms."""
    sentences = [_finding(summary, metric) for metric in summary.tests["metric"]]
    sentences = sentences or ["No held-out score is ranked, so there is no verdict."]
    return [*sentences, *_trade_offs(summary)]


def cautions(summary: Summary) -> list[str]:
    """What is left out, and how little a few datasets can show."""
    sentences, methods, datasets = list(summary.notes), len(summary.methods), len(summary.sections)
    counts = summary.means.groupby("metric")["datasets"].first()
    sentences += [
        f"{summary.name(metric)} is known on only {counts[metric]} of the {datasets} datasets."
        for metric in summary.metrics
        if counts[metric] < datasets
    ]
    if len(summary.tests) and datasets_needed(methods) <= datasets < _MANY_DATASETS:
        sentences.append(
            f"With {datasets} datasets only a large and steady lead can be significant, so finding "
            "no difference is no evidence that the methods are equal."
        )
    if summary.optimistic.intersection(summary.methods):
        sentences.append(OPTIMISTIC)
    return sentences


def tables(summary: Summary, also: Sequence[str] = ()) -> dict[str, ReportTable]:
    """By file name. The means also show the metrics in `also`."""
    over = f"Means over {', '.join(summary.sections)}. Each dataset weighs the same."
    found = {
        "summary": ReportTable(_means(summary, also), summary.means, over),
        "summary_ranks": ReportTable(
            _ranks(summary), summary.tests, "Mean ranks over the datasets; 1 is best."
        ),
        "summary_scores": ReportTable(_scores(summary), summary.scores, grouped=True),
    }
    return {name: table for name, table in found.items() if len(table.exact)}


def _means(summary: Summary, also: Sequence[str]) -> pd.DataFrame:
    means = summary.wide("mean")
    columns = {
        summary.name(metric): [metric_text(metric, value) for value in means[metric]]
        for metric in (*_shown(summary), *also, "n_features")
        if metric in means
    }
    return pd.DataFrame({"Method": map(summary.label, summary.methods)} | columns)


def _ranks(summary: Summary) -> pd.DataFrame:
    """Each method's mean rank, over the rows of the tests."""
    ranks = summary.wide("mean_rank")
    rows = [*map(summary.label, summary.methods), "Friedman p", "Critical difference"]
    columns = {
        summary.name(metric): [
            *(cell(rank, 2) for rank in ranks[metric]),
            p_value(p),
            cell(critical, 2),
        ]
        for metric, p, critical in summary.tests[["metric", "p", "critical_difference"]].to_numpy()
    }
    return pd.DataFrame({"Mean rank": rows} | columns)


def _scores(summary: Summary) -> pd.DataFrame:
    """A row for each dataset and method, whether or not the means count it."""
    scores, keys = summary.scores, ["dataset", "method"]
    wide = scores.pivot(index=keys, columns="metric", values="value")
    rows = scores[keys].drop_duplicates().join(wide, on=keys)
    columns = {
        summary.name(metric): [metric_text(metric, value) for value in rows[metric]]
        for metric in (*_shown(summary), "n_features")
        if metric in wide
    }
    names = {"Dataset": rows["dataset"], "Method": rows["method"].map(summary.label)}
    return pd.DataFrame(names | columns)


def _shown(summary: Summary) -> list[str]:
    return [*headline_metrics(summary.first), *summary.metrics]


def _finding(summary: Summary, metric: str) -> str:
    test = summary.tests.set_index("metric").to_dict("index")[metric]
    ranks = summary.wide("mean_rank")[metric].sort_values(kind="stable")
    way = ", where lower is better," * (direction(metric) < 0)
    best = [summary.label(name) for name in ranks.index[ranks == ranks.min()]]
    opening = (
        f"{summary.name(metric)}{way} over {count(test['datasets'], 'dataset')}: the best mean "
        f"rank is {ranks.min():.2f}, for {joined(best, MOST_NAMED)}."
    )
    if test["datasets"] < (needed := datasets_needed(len(ranks))):
        return f"{opening} To tell {len(ranks)} methods apart takes at least {needed} datasets."
    friedman = f"Friedman p {p_value(test['p'])}"
    if test["p"] >= ALPHA:
        return f"{opening} No difference is detectable ({friedman})."
    behind: dict[str, list[str]] = {}
    for a, b in combinations(ranks.index, 2):
        if ranks[b] - ranks[a] > test["critical_difference"]:
            behind.setdefault(summary.label(a), []).append(summary.label(b))
    if not behind:
        return f"{opening} The methods differ ({friedman}), but Nemenyi's test cannot say which."
    leads = [f"{a} beats {joined(others, MOST_NAMED)}" for a, others in behind.items()]
    return f"{opening} By Nemenyi's test, {'; '.join(leads[:MOST_NAMED])} ({friedman})."


def _trade_offs(summary: Summary) -> Iterator[str]:
    means, margin = summary.wide("mean"), summary.first.margin
    if FALSE_ALARMS not in means:
        return
    baseline, *others = summary.methods
    for name in others:
        change = {metric: own[name] - own[baseline] for metric, own in means.items()}
        gains = [m for m in summary.metrics if is_recall(m) and change[m] > margin]
        if gains and change[FALSE_ALARMS] > margin_of(FALSE_ALARMS, margin):
            rise = false_alarm_rise(means[FALSE_ALARMS][baseline], means[FALSE_ALARMS][name])
            yield (
                f"In the means, {summary.label(name)} gains recall over {summary.label(baseline)} "
                f"({summary.name(gains[0])} {signed(change[gains[0]])}), but {rise}."
            )
