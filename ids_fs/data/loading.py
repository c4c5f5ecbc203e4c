"""From a user's options to a `Dataset`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ids_fs.arrays import Ints
from ids_fs.config import DataOptions, RunConfig
from ids_fs.data import cells, records, sources
from ids_fs.data.costs import assign_tiers
from ids_fs.data.dataset import Dataset, DataSummary
from ids_fs.data.identifiers import Finding
from ids_fs.data.labels import Labels, has_label_name, obvious_target, read_labels
from ids_fs.data.names import listing, match_names
from ids_fs.data.profile import Profile, find_profile
from ids_fs.data.reading import Table, read
from ids_fs.data.roles import IDENTIFIERS, Choice, choose_features, find_roles, repeated_columns
from ids_fs.data.sources import find_column
from ids_fs.data.times import as_seconds
from ids_fs.errors import InputError


def load_dataset(data: str | Path | pd.DataFrame = "demo", **options: Any) -> Dataset:
    """Read labelled flows, and decide which columns may be features.

    Parameters
    ----------
    data : str, path or DataFrame
        `demo` (synthetic), a dataset's name, a file, a folder, a glob or a DataFrame.
    **options
        The data options of `ids-fs run`, such as `target`, `keep`, `drop` and `test`.

    Returns
    -------
    Dataset
        With the candidate columns in `X`, the classes in `y`, and the reasons in `summary`.
    """
    return load(DataOptions(data=data, **options))


def read_flows(source: str | Path | pd.DataFrame, profile: str | None = None) -> pd.DataFrame:
    """Flows to be scored: every row, in order, with or without labels."""
    found = source if isinstance(source, pd.DataFrame) else sources.paths(os.fspath(source))
    table = read(found, find_profile(profile) if profile else None, every_row=True)
    return pd.DataFrame(table.columns, copy=False)


def load(options: DataOptions) -> Dataset:
    """The dataset that the options describe."""
    name, table, profile = sources.read_data(options)
    target = _target(table, profile, options)
    labels = _labelled(table, target, profile, options)
    if len(labels.classes) < 2:
        raise InputError(
            f"Every row of {table.name} has the class {labels.classes[0]!r}, and a detector needs "
            "two. Add files with other classes: --data takes a folder or a glob."
        )
    copies = repeated_columns(table.columns)
    others = {n: column for n, column in table.columns.items() if n != target and n not in copies}
    roles = find_roles(others, labels, profile.roles_of(others))
    split_column = _split_column(table, options)
    kept, choice = _choose(table, roles, target, split_column, options)

    first_test_row = None
    if options.test is not None:
        first_test_row = len(table)
        sources.append_test(table, options, profile, needed=[target, *choice.kinds])
        labels = _labelled(table, target, profile, options)
        if len(table) == first_test_row:
            raise InputError(f"No row of the test file has a label in {target!r}. Label them.")

    record = {n: table.columns[n] for n in roles if roles[n][0] not in ("label", "row_number")}
    record_ids = records.row_ids(record.values(), len(table))
    # Dates have too many spellings to be fingerprinted; they count through the record ids.
    content = {n: column for n, column in record.items() if roles[n][0] != "time"}
    content[""] = pd.Series(pd.Categorical.from_codes(labels.codes, pd.Index(labels.classes)))
    features = _features(table, choice)
    tiers, tier_costs = assign_tiers(table.columns, profile.tiers, options.costs)
    _check_costs_apply(options, name, tier_costs)
    summary = DataSummary(
        name=name,
        digest=records.digest(content, record_ids, first_test_row),
        synthetic=sources.is_demo(options.data),
        target=target,
        benign=labels.benign,
        class_counts=dict(zip(labels.classes, np.bincount(labels.codes).tolist(), strict=True)),
        kinds=choice.kinds,
        dropped=choice.dropped | copies | table.dropped,
        notes=tuple(dict.fromkeys(table.notes + choice.notes)),
    )
    identifiers = [n for n in choice.dropped if roles[n][0] in IDENTIFIERS]
    split = options.split.partition(":")[0]
    return Dataset(
        summary=summary,
        X=features,
        codes=labels.codes,
        blocks=_groups(table, split_column, record_ids) if split == "group" else record_ids,
        identifiers=pd.DataFrame(
            {n: table.columns[n] for n in identifiers}, index=features.index, copy=False
        ),
        missing=profile.missing,
        tiers={column: tiers[column] for column in choice.kinds},
        tier_costs=tier_costs,
        time_order=_time_order(table, split_column) if split == "time" else None,
        first_test_row=first_test_row,
        records=record_ids,
        kept=kept,
    )


def _target(table: Table, profile: Profile, options: DataOptions) -> str:
    if options.target:
        return find_column(options.target, table, "--target")
    if found := match_names([profile.target or ""], table.columns):
        return next(iter(found.values()))
    return obvious_target(table.columns)


def _labelled(table: Table, target: str, profile: Profile, options: DataOptions) -> Labels:
    """Read the labels, and take the rows that have none out of the table."""
    known = profile.roles_of(table.columns)
    others = [
        column
        for name, column in table.columns.items()
        if name != target and (known.get(name) == "label" or has_label_name(name))
    ]
    # A profile's classes describe its own target, under whatever name the file has it.
    own_target = match_names([profile.target or ""], table.columns).values()
    described = profile if target in own_target or not own_target else Profile()
    labels = read_labels(
        target, table.columns[target], others, described.classes, options.benign, described.benign
    )
    table.notes += labels.notes
    has_label = labels.codes >= 0
    if not has_label.all():
        hint = "" if labels.benign else " If they are the benign rows, say --benign=-."
        table.notes.append(f"Left out {(~has_label).sum():,} row(s) with no label.{hint}")
        table.keep_rows(has_label)
    return Labels(labels.codes[has_label], labels.classes, labels.benign, [])


def _split_column(table: Table, options: DataOptions) -> str:
    column = options.split.partition(":")[2]
    return column and find_column(column, table, "--split")


def _choose(
    table: Table, roles: Mapping[str, Finding], target: str, split_column: str, options: DataOptions
) -> tuple[tuple[str, ...], Choice]:
    """The columns that the user keeps, and the choice of features."""
    keep = tuple(find_column(name, table, "--keep") for name in options.keep)
    leave_out = {find_column(name, table, "--drop"): "left out by --drop" for name in options.drop}
    if target in (*keep, *leave_out, split_column):
        raise InputError(f"{target!r} is the target. Take it out of --keep, --drop and --split.")
    if split_column:
        leave_out[split_column] = "used to split the rows"
    for name in keep:
        if name in leave_out:
            raise InputError(f"{name!r} is {leave_out[name]}, so take it out of --keep.")
    choice = choose_features(table.columns, roles, keep, leave_out)
    if not choice.kinds:
        reasons = "; ".join(f"{n!r}: {why}" for n, why in list(choice.dropped.items())[:12])
        raise InputError(
            f"No usable column is left in {table.name} ({reasons or 'it has only the label'}). "
            "Add columns that describe the flows, or name one with --keep."
        )
    return keep, choice


def _features(table: Table, choice: Choice) -> pd.DataFrame:
    """The candidate columns, with stray text in numeric ones counted and made missing."""
    columns = {name: table.columns[name] for name in choice.kinds}
    for name, column in columns.items():
        if choice.kinds[name] == "numeric" and cells.is_text(column):
            columns[name] = pd.Series(cells.as_numbers(column))
            if stray := columns[name].isna().sum() - column.isna().sum():
                choice.notes.append(f"{stray:,} cell(s) of {name!r} are not numbers: now missing.")
    return pd.DataFrame(columns, copy=False)


def _groups(table: Table, column: str, record_ids: Ints) -> Ints:
    return records.join_blocks(records.row_ids([table.columns[column]], len(table)), record_ids)


def _time_order(table: Table, name: str) -> Ints:
    column = table.columns[name].rename(name)
    seconds = as_seconds(column)
    if (unknown := np.isnan(seconds)).any():
        examples = listing(column[unknown].astype("str").fillna("").unique()[:3])
        raise InputError(
            f"{unknown.sum():,} row(s) have no date or number in {name!r}, such as {examples}. "
            "Mend or remove them, or choose another split."
        )
    return np.unique(seconds, return_inverse=True)[1]


def _check_costs_apply(options: DataOptions, name: str, tier_costs: Mapping[str, float]) -> None:
    """A cap on costs that nobody has stated would cap nothing, and seem to be met."""
    if isinstance(options, RunConfig) and not any(tier_costs.values()):
        if options.max_cost is not None or options.cost_objective:
            raise InputError(
                f"--max-cost and --cost-objective need to know what columns cost, and {name} has "
                "no cost tiers. Give them with --costs FILE."
            )
