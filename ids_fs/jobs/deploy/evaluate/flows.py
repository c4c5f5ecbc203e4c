"""Reads the flows of an evaluation, as the model's run would have read a test file."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from ids_fs.arrays import Floats
from ids_fs.config import DataOptions
from ids_fs.config.base import digest_of
from ids_fs.config.data import stored_copy
from ids_fs.data import cells, identity, sources
from ids_fs.data.dataset import Dataset, DataSummary
from ids_fs.data.flows import as_flows, conform, layouts_of
from ids_fs.data.reading.files import passed_over
from ids_fs.data.reading.read import read
from ids_fs.data.reading.table import Table, prepare_for_learning
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.identifiers import counts_rows
from ids_fs.data.schema.profile import Profile, builtin_profiles, find_profile
from ids_fs.data.schema.unreadable import account_for
from ids_fs.data.splits.records import row_ids
from ids_fs.detector.estimator import Detector
from ids_fs.jobs.deploy.evaluate.labels import Truth, find_label, take_truth
from ids_fs.tracking.artifacts import read_artifact
from ids_fs.tracking.reader import RunRecord
from ids_fs.tracking.store import Store


@dataclass(frozen=True, eq=False)
class NewFlows:
    name: str
    table: Table
    """Every column but the label, still raw."""
    features: Floats
    dataset: Dataset | None
    """None without labels."""


def read_new_flows(
    store: Store, run: RunRecord, detector: Detector, options: DataOptions
) -> NewFlows:
    schema = detector.encoder_.schema_
    given = find_profile(options.profile) if options.profile else None
    name, source, profile = sources.resolve(options.data, given)
    profile = profile or _profile_of(store, run)
    tables = read(source, layouts_of(schema, profile))
    sources.require_rows(tables)
    added = sources.add_labels(tables, options)
    table = conform(tables, schema)
    table.notes += passed_over(options.data) if isinstance(options.data, str) else []
    prepare_for_learning(table, added)
    sources.require_rows([table])
    profile = profile or sources.recognise(table)
    label = added or find_label(table, run, detector, profile, options)
    truth = take_truth(table, label, run, detector, profile, options) if label else None
    columns, unread = schema.convert(as_flows(table, schema))
    table.notes += account_for(unread, table.name)
    features = detector.encoder_.encode(columns, len(table))
    if not (label and truth):
        return NewFlows(name, table, features, None)
    return NewFlows(name, table, features, _dataset(name, label, table, truth, detector, options))


def _profile_of(store: Store, run: RunRecord) -> Profile | None:
    """The profile that a run named, which gathers its labels into classes."""
    named = run.option("profile")
    if named is None or named in builtin_profiles():
        return builtin_profiles().get(named or run.option("data") or "")
    content = read_artifact(store, run, stored_copy("profile", named))
    if content is None:  # 0.1.0 kept no copy.
        return find_profile(named)
    with TemporaryDirectory() as folder:
        copy = Path(folder, "profile.yaml")
        copy.write_bytes(content)
        return find_profile(str(copy))


def _dataset(
    name: str, label: str, table: Table, truth: Truth, detector: Detector, options: DataOptions
) -> Dataset:
    """Its digest and its records do not depend on the model, so that evaluations can be paired."""
    schema, y = detector.encoder_.schema_, truth.classes
    clean = {name: ColumnFormat().clean(raw) for name, raw in table.columns.items()}
    record = {n: c for n, c in clean.items() if cells.is_text(c) or not counts_rows(c.to_numpy())}
    records = row_ids(record.values(), len(table))
    digests = identity.digests(record, (), truth.subclasses, truth.benign, records, None)
    benign = [name for name in y.categories if name in truth.benign]
    found = schema.find(clean)
    summary = DataSummary(
        name=name,
        digest=digest_of(["evaluation", digests.multiclass, list(y.categories), benign]),
        synthetic=sources.is_demo(options.data),
        target=label,
        benign=truth.benign,
        class_counts=dict(zip(y.categories, np.bincount(y.codes).tolist(), strict=True)),
        kinds={name: schema.columns[name].kind for name in found},
        dropped={},
        notes=tuple(table.notes),
    )
    index = pd.RangeIndex(len(table))
    return Dataset(
        summary=summary,
        X=pd.DataFrame({name: clean[own] for name, own in found.items()}, index),
        codes=y.codes.astype(np.intp),
        subclasses=truth.subclasses,
        positions=table.positions,
        schema=schema,
        blocks=records,
        records=records,
        identifiers=pd.DataFrame(index=index),
        missing=detector.encoder_.missing,
        tiers={},
        tier_costs={},
    )
