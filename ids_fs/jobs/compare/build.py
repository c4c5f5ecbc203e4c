"""From stored runs to a comparison. Nothing here writes, or needs the data or a model."""

from collections.abc import Mapping, Sequence

import pandas as pd

from ids_fs.config.base import did_you_mean
from ids_fs.errors import InputError
from ids_fs.jobs.compare import per_method
from ids_fs.jobs.compare.across_datasets import summarise
from ids_fs.jobs.compare.evidence import Evidence, gather
from ids_fs.jobs.compare.metrics import DEFAULT_METRICS, by_class_name, stored_key
from ids_fs.jobs.compare.options import CompareOptions
from ids_fs.jobs.compare.pairing import Group, is_baseline, pair
from ids_fs.jobs.compare.resampling import bootstrap_estimates
from ids_fs.jobs.compare.result import SKIPPED_COLUMNS, Comparison, Section
from ids_fs.jobs.compare.sizes import scores_by_size
from ids_fs.jobs.compare.testing import run_tests
from ids_fs.jobs.compare.titles import titles
from ids_fs.stats.significance import TINY_CLASS_ROWS
from ids_fs.tracking.artifacts import Artifacts, DamagedRuns
from ids_fs.tracking.reader import RunRecord


def compare_runs(
    runs: Sequence[RunRecord],
    artifacts: Artifacts,
    options: CompareOptions | None = None,
    names: Mapping[str, str] | None = None,
) -> Comparison:
    """Compare runs by the `metric`, `baseline` and `margin` of `options`.

    `names` gives each run id its method's name. Runs with one name are then one method, whatever
    their options. There are no sections if no run can be used.
    """
    options = options or CompareOptions()
    evidence, skipped = _undamaged_evidence(runs, artifacts, names, options.baseline)
    groups = [own.group for own in evidence]
    whole = [run for run in runs if not run.why_unusable]
    found = [not options.baseline or is_baseline(g, options.baseline, whole) for g in groups]
    if groups:
        _check_metrics(options.metric, evidence)
        if not any(found):
            raise InputError(_no_baseline(options.baseline or "", groups, skipped))
    sections = tuple(
        _section(own, title, options, has_baseline)
        for own, title, has_baseline in zip(evidence, titles(groups), found, strict=True)
    )
    listed = pd.DataFrame(sorted(skipped.items(), key=lambda s: s[::-1]), columns=SKIPPED_COLUMNS)
    return Comparison(sections, listed, summarise(sections, named=bool(names)))


def _undamaged_evidence(
    runs: Sequence[RunRecord],
    artifacts: Artifacts,
    names: Mapping[str, str] | None,
    baseline: str | None,
) -> tuple[list[Evidence], dict[str, str]]:
    """Pair anew whenever runs turn out damaged, since a repeat may then stand in for one."""
    damaged: dict[str, str] = {}
    while True:
        groups, skipped = pair([run for run in runs if run.run_id not in damaged], names, baseline)
        try:
            return [gather(group, artifacts) for group in groups], skipped | damaged
        except DamagedRuns as error:
            damaged |= error.reasons


def _key(metric: str, evidence: Evidence) -> str | None:
    """A metric's stored key, from that key or from a prefix and a class's name, in any case."""
    keys = {by_class_name(key, evidence.classes): key for key in evidence.by_run.columns}
    keys |= {key: key for key in evidence.by_run.columns}
    folded = {spelling.casefold(): key for spelling, key in keys.items()}
    return keys.get(metric) or folded.get(metric.casefold()) or keys.get(stored_key(metric, {}))


def _check_metrics(metrics: Sequence[str], evidence: Sequence[Evidence]) -> None:
    known = sorted({key for own in evidence for key in own.by_run.columns})
    for metric in metrics:
        if not any(_key(metric, own) for own in evidence):
            hint = did_you_mean(metric, known) or f" They have {', '.join(known)}."
            raise InputError(f"No run has the metric {metric!r}.{hint}")


def _no_baseline(baseline: str, groups: Sequence[Group], skipped: Mapping[str, str]) -> str:
    if baseline in skipped:
        return f"Run {baseline} cannot be the baseline: {skipped[baseline]}. Choose another."
    names = ", ".join(map(repr, dict.fromkeys(name for g in groups for name in g.methods)))
    return f"--baseline {baseline!r} is none of the methods that pair. Choose one of {names}."


def _section(
    evidence: Evidence, title: str, options: CompareOptions, has_baseline: bool
) -> Section:
    keys = {metric: _key(metric, evidence) for metric in options.metric or DEFAULT_METRICS}
    metrics = tuple(dict.fromkeys(filter(None, keys.values())))
    stand_in = f"{options.baseline} is not here, so the baseline is {evidence.group.baseline}."
    notes = [] if has_baseline else [stand_in]
    notes += [f"These runs have no {metric}." for metric in options.metric if not keys[metric]]
    resampled = bootstrap_estimates(evidence, metrics)
    tests, rank_tests, friedman = run_tests(
        evidence, metrics, options.margin, resampled.differences
    )
    if evidence.overlap > evidence.test_ratio and (tests["test"] == "corrected_t").any():
        notes.append(
            f"A class has under {TINY_CLASS_ROWS} test rows a fold, so the t-test's correction "
            "is doubled."
        )
    scores = per_method.scores_by_unit(evidence)
    means = per_method.means(scores)
    recalls = means.pivot(index="method", columns="metric", values="mean")
    recalls = recalls.loc[list(evidence.group.methods), list(evidence.classes)]
    stability, frequency = per_method.stability(evidence)
    return Section(
        title=title,
        group=evidence.group,
        metrics=metrics,
        classes=evidence.classes,
        margin=options.margin,
        scores=scores,
        means=means,
        tests=tests,
        rank_tests=rank_tests,
        friedman=friedman,
        stability=stability,
        frequency=frequency,
        recalls=recalls.rename(columns=evidence.classes),
        recall_changes=per_method.recall_changes(evidence),
        fronts=evidence.fronts,
        hypervolumes=per_method.hypervolumes(evidence),
        sizes=scores_by_size(evidence, metrics, resampled.scores),
        notes=tuple(notes),
    )
