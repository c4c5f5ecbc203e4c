"""Reads a study's runs back from the store, and makes each of its comparisons."""

import io
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from ids_fs.jobs.compare.build import compare_runs
from ids_fs.jobs.compare.metrics import by_class_name
from ids_fs.jobs.compare.options import CompareOptions
from ids_fs.jobs.study.file import PlannedComparison, Study
from ids_fs.jobs.study.metrics import front_means, metrics_of, tested
from ids_fs.jobs.study.plan import PlannedRun
from ids_fs.jobs.study.report.figures import split_figure
from ids_fs.jobs.study.report.tables import MethodRuns, beside_published
from ids_fs.jobs.study.result import StudyComparison
from ids_fs.tracking import schema
from ids_fs.tracking.artifacts import Artifacts, read_artifact
from ids_fs.tracking.reader import RunRecord
from ids_fs.tracking.store import Store


def make_comparisons(
    store: Store, study: Study, runs: Sequence[PlannedRun], stored: Mapping[PlannedRun, RunRecord]
) -> Iterator[StudyComparison]:
    artifacts = Artifacts(store)
    for planned in study.comparisons:
        own = [run for step in dict.fromkeys(planned.steps) for run in runs if run.step == step]
        metrics = metrics_of(study, planned, own)
        methods = list(_methods(store, own, stored))
        records = _records(own, stored)
        # A run that two steps share goes by the baseline's name, or else by the first.
        ranked = sorted(methods, key=lambda method: method.runs[0].step != planned.baseline)
        names = _names(ranked, records)
        result = compare_runs(records, artifacts, _options(planned, metrics, ranked, names), names)
        yield StudyComparison(
            planned=planned,
            result=result,
            table=beside_published(study, methods, metrics, result.sections),
            run_pictures=dict(_run_pictures(store, planned, own, stored)),
        )


def _records(runs: Sequence[PlannedRun], stored: Mapping[PlannedRun, RunRecord]) -> list[RunRecord]:
    """The stored runs of those that did not fail, each once."""
    return list(dict.fromkeys(stored[run] for run in runs if run in stored))


def _methods(
    store: Store, runs: Sequence[PlannedRun], stored: Mapping[PlannedRun, RunRecord]
) -> Iterator[MethodRuns]:
    by_name: dict[str, list[PlannedRun]] = {}
    for run in runs:
        by_name.setdefault(run.method, []).append(run)
    for name, own in by_name.items():
        records = _records(own, stored)
        yield MethodRuns(
            name=name,
            runs=own,
            run_ids=[record.run_id for record in records],
            metrics=pd.DataFrame([_metrics(store, record) for record in records]),
            optimistic=any(schema.OPTIMISTIC_TAG in record.tags for record in records),
        )


def _names(ranked: Sequence[MethodRuns], records: Sequence[RunRecord]) -> dict[str, str]:
    """Each run's method, by a name that is the same on every dataset where it can be."""
    data = {record.run_id: record.tags[schema.DATA_HASH_TAG] for record in records}
    places = {m: (m.runs[0].method_on_any_data, data[m.run_ids[0]]) for m in ranked if m.run_ids}
    counts = Counter(places.values())
    several = len(set(data.values())) > 1
    return {
        run_id: place[0] if several and counts[place] == 1 else method.name
        for method, place in reversed(places.items())
        for run_id in method.run_ids
    }


def _metrics(store: Store, record: RunRecord) -> dict[str, float]:
    classes = record.class_names
    metrics = {by_class_name(key, classes): value for key, value in record.metrics.items()}
    scored_front = record.options.get("score_front") == "true"
    if scored_front and (scores := read_artifact(store, record, schema.FRONT_SCORES)):
        metrics |= front_means(pd.read_csv(io.BytesIO(scores)))
    return metrics


def _options(
    planned: PlannedComparison,
    metrics: Sequence[str],
    ranked: Sequence[MethodRuns],
    names: Mapping[str, str],
) -> CompareOptions:
    """Only what the runs that did not fail allow."""
    present = {metric for method in ranked for metric in method.metrics}
    baselines = (
        names[m.run_ids[0]] for m in ranked if m.run_ids and m.runs[0].step == planned.baseline
    )
    return CompareOptions(
        metric=tuple(metric for metric in tested(metrics) if metric in present),
        baseline=next(baselines, None),
    )


def _run_pictures(
    store: Store,
    planned: PlannedComparison,
    runs: Sequence[PlannedRun],
    stored: Mapping[PlannedRun, RunRecord],
) -> Iterator[tuple[str, tuple[str, bytes]]]:
    """Each `STEP/PICTURE` among the figures, with the name of the step's first run."""
    for figure in planned.figures or ():
        step, picture = split_figure(figure)
        first = next((run for run in runs if run.step == step and run in stored), None)
        if first and (image := read_artifact(store, stored[first], f"{picture}.png")):
            yield figure, (first.name, image)
