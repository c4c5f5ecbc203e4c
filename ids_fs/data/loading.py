"""From a user's options to a `Dataset`."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.arrays import Ints
from ids_fs.config import DataOptions, RunConfig
from ids_fs.data import cells, identity, joining, sources
from ids_fs.data.cells import Column
from ids_fs.data.dataset import Dataset, DataSummary
from ids_fs.data.flows import conform
from ids_fs.data.labels import classes, labelling, target
from ids_fs.data.labels.labelling import Labels
from ids_fs.data.reading.names import listing, match_names
from ids_fs.data.reading.table import prepare_for_learning
from ids_fs.data.schema.costs import assign_tiers
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.profile_checks import check_profile_labels
from ids_fs.data.schema.roles import IDENTIFIERS
from ids_fs.data.schema.times import as_seconds
from ids_fs.data.schema.unreadable import account_for
from ids_fs.data.sources import TrainingData
from ids_fs.data.splits import records
from ids_fs.data.survey import Survey, survey
from ids_fs.errors import InputError


def load_dataset(data: str | Path | pd.DataFrame = "demo", **options: Any) -> Dataset:
    """Read labelled flows, and decide which columns may be features.

    How each column is read is learned once, from all the training files together. A test file is
    then read in the same way.

    Parameters
    ----------
    data : str, path or DataFrame, default="demo"
        `demo` (synthetic), a dataset's name, a file, a folder, a glob or a DataFrame.
    **options
        The data options of `ids-fs run`, such as `target`, `benign`, `task`, `label_from`,
        `profile`, `keep`, `drop` and `test`.

    Returns
    -------
    Dataset
        With the candidate columns in `X`, the classes in `y`, and in `summary` the reason for
        each column and row that was left out.

    Raises
    ------
    InputError
        If the data cannot be read, or an option names nothing in it.

    See Also
    --------
    FlowEncoder : Turns the candidate columns into a matrix of numbers.
    make_demo : Makes the synthetic flows that `demo` stands for.

    Examples
    --------
    >>> from ids_fs import load_dataset
    >>> dataset = load_dataset("demo", task="binary")
    >>> dataset.summary.classes
    ('attack', 'benign')
    >>> dataset.summary.dropped["src_ip"]
    'an address or host, by the profile'
    """
    return load(DataOptions(data=data, **options))


def load(options: DataOptions) -> Dataset:
    """The dataset that the options describe."""
    data = sources.read_data(options)
    table, profile = data.table, data.profile
    name = data.target or target.find_target(table, profile, options.target, data.several_files)
    labels = labelling.take_labels(table, name, profile, options)
    labelling.check_classes(name, labels.names, table)
    return _dataset(data, name, labels, options)


def load_labelled(
    flows: pd.DataFrame, codes: Ints, names: list[str], options: DataOptions
) -> Dataset:
    """Every row of some flows, with labels that are given apart and taken as they are."""
    data = sources.read_data(options.replace(data=flows), every_row=True)
    column = pd.Series(pd.Categorical.from_codes(codes, pd.Index(names)))
    return _dataset(data, "", Labels(column, names), options)


@dataclass(frozen=True, eq=False)
class _LoadedRows:
    """The training rows, followed by those of any test file."""

    columns: dict[str, Column]
    labels: Labels
    positions: Ints
    first_test_row: int | None = None


def _dataset(data: TrainingData, name: str, labels: Labels, options: DataOptions) -> Dataset:
    table, profile = data.table, data.profile
    tiers, tier_costs = assign_tiers(data.header, profile.tiers, options.costs)
    _check_costs_apply(options, data.name, tier_costs)
    found = survey(data, name, labels, options)
    _check_numbers(found, table.name)
    rows = _LoadedRows(found.columns, labels, table.positions)
    if data.test:
        cap = options.max_cost if isinstance(options, RunConfig) else None
        costly = [n for n in found.choice.kinds if cap is not None and tier_costs[tiers[n]] > cap]
        rows = _with_test(data, name, rows, found, costly, options)
    if data.has_own_profile and (not profile.target or match_names([profile.target], [name])):
        check_profile_labels(profile, rows.labels, options)

    benign = labelling.benign_classes(rows.labels, profile, options)
    subclasses = classes.in_order(rows.labels.column)
    binary = options.task == "binary"
    y = labelling.as_binary(subclasses, benign) if binary else subclasses
    record = {n: rows.columns[n] for n in found.record}
    record_ids = records.row_ids(record.values(), len(y))
    times = [n for n in record if found.roles[n][0] == "time"]
    digests = identity.digests(record, times, subclasses, benign, record_ids, rows.first_test_row)
    choice = found.choice
    extras = {*choice.kinds, found.split_column} & set(rows.columns) - set(record)
    files = sources.own_files(options)
    features = _features(rows.columns, found)
    summary = DataSummary(
        name=data.name,
        digest=digests.binary if binary else digests.multiclass,
        synthetic=sources.is_demo(options.data),
        target=name,
        benign=(classes.BENIGN,) if binary else tuple(n for n in y.categories if n in benign),
        class_counts=dict(zip(y.categories, np.bincount(y.codes).tolist(), strict=True)),
        kinds=choice.kinds,
        dropped=choice.dropped | table.dropped,
        notes=tuple(dict.fromkeys(table.notes + choice.all_notes())),
        files=files,
        files_digest=identity.extras_digest(files, {n: rows.columns[n] for n in extras}),
        released_digest=digests.first_release,
        same_rows=tuple(digests),
        benign_subclasses=tuple(n for n in subclasses.categories if n in benign),
    )
    identifiers = [n for n in choice.dropped if found.roles.get(n, ("",))[0] in IDENTIFIERS]
    split, by = options.split.partition(":")[0], found.split_column
    return Dataset(
        summary=summary,
        X=features,
        codes=y.codes.astype(np.intp),
        subclasses=subclasses,
        positions=rows.positions,
        schema=found.schema.restrict(choice.kinds),
        blocks=_groups(rows.columns[by], record_ids) if split == "group" else record_ids,
        identifiers=_frame({n: rows.columns[n] for n in identifiers}, len(y)),
        missing=profile.missing,
        tiers={column: tiers[column] for column in choice.kinds},
        tier_costs=tier_costs,
        time_order=_time_order(rows.columns[by].rename(by)) if split == "time" else None,
        first_test_row=rows.first_test_row,
        records=record_ids,
        kept=found.kept,
        overridden=tuple(choice.overridden),
    )


def _with_test(
    data: TrainingData,
    name: str,
    train: _LoadedRows,
    found: Survey,
    costly: Collection[str],
    options: DataOptions,
) -> _LoadedRows:
    """`costly` columns can never be chosen, so the test file need not have them."""
    profile, notes, choice = data.profile, data.table.notes, found.choice
    test = conform(sources.read_test(data, found.schema.layouts, options), found.schema)
    prepare_for_learning(test, data.target)
    test_target = target.find_test_target(test, name, profile, options, data.header)
    labels = labelling.take_labels(test, test_target, profile, options, train.labels.names)
    shared = found.schema.find(test.columns)
    for column in (column for column in costly if column not in shared):
        del choice.kinds[column]
        choice.dropped[column] = "over --max-cost, and missing from the test file"
    columns = joining.join_columns(train.columns, test, found.schema, choice.kinds)
    notes += test.notes
    first, positions = len(train.positions), np.concatenate([train.positions, test.positions])
    record = [columns[n] for n in found.record if n in shared]
    if copies := joining.count_shared(record, len(positions), first):
        notes.append(f"{copies:,} of the {len(test):,} test rows repeat a training record.")
    labels = labelling.join_labels(train.labels, labels, profile, options, notes)
    return _LoadedRows(columns, labels, positions, first)


def _check_numbers(found: Survey, where: str) -> None:
    """Refuse a numeric training column that is largely text, as all later flows would be."""
    unread = {}
    for name, kind in found.choice.kinds.items():
        column = found.columns[name]
        if kind == "numeric" and cells.is_text(column):
            form = ColumnFormat(blanks=found.schema.columns[name].blanks)
            if unreadable := form.numbers(name, column)[1]:
                unread[name] = unreadable
            if stray := ColumnFormat().numbers(name, column)[1]:
                found.choice.notes.append(stray.note(name, where))
    account_for(unread, where)


def _features(columns: Mapping[str, Column], found: Survey) -> pd.DataFrame:
    """The candidate columns, with stray text in numeric ones made missing."""
    features = {name: columns[name] for name in found.choice.kinds}
    for name, column in features.items():
        if found.choice.kinds[name] == "numeric" and cells.is_text(column):
            features[name] = pd.Series(cells.as_numbers(column))
    return _frame(features, len(next(iter(columns.values()))))


def _frame(columns: Mapping[str, Column], rows: int) -> pd.DataFrame:
    # Given Series, pandas would align each with all the others.
    arrays = {name: column.array for name, column in columns.items()}
    return pd.DataFrame(arrays, index=pd.RangeIndex(rows), copy=False)


def _groups(column: Column, record_ids: Ints) -> Ints:
    return records.join_blocks(records.row_ids([column], len(column)), record_ids)


def _time_order(column: Column) -> Ints:
    seconds = as_seconds(column)
    if (unknown := np.isnan(seconds)).any():
        examples = listing(column[unknown].astype("str").fillna("").unique()[:3])
        raise InputError(
            f"{unknown.sum():,} row(s) have no date or number in {column.name!r}, such as "
            f"{examples}. Mend or remove them, or choose another split."
        )
    return np.unique(seconds, return_inverse=True)[1]


def _check_costs_apply(options: DataOptions, name: str, tier_costs: Mapping[str, float]) -> None:
    """A cap on costs that nobody has stated would cap nothing, and seem to be met."""
    if not isinstance(options, RunConfig) or any(tier_costs.values()):
        return
    if options.max_cost is not None or options.cost_objective:
        raise InputError(
            f"--max-cost and --cost-objective need to know what columns cost, and {name} has "
            "no cost tiers. Give them with --costs FILE."
        )
