"""Learns the schema from the training rows: each column's format and role, and the features."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ids_fs.config import DataOptions
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.labels.classes import in_order
from ids_fs.data.labels.labelling import Labels, benign_classes
from ids_fs.data.reading.names import rejoin
from ids_fs.data.schema import roles as column_roles
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.identifiers import RoleEvidence
from ids_fs.data.schema.learning import as_kind, describe_merged
from ids_fs.data.schema.roles import FeatureColumns
from ids_fs.data.schema.schema import Schema
from ids_fs.data.schema.vocabulary import Vocabulary, find_vocabulary
from ids_fs.data.sources import TrainingData
from ids_fs.errors import InputError


@dataclass(frozen=True, eq=False)
class Survey:
    """What the training rows show about every column but the target."""

    columns: dict[str, Column]
    """Clean, and without those that repeat another."""
    schema: Schema
    roles: dict[str, RoleEvidence]
    choice: FeatureColumns
    kept: tuple[str, ...]
    """The columns that the user asked to keep."""
    split_column: str

    @property
    def record(self) -> list[str]:
        """The columns in which the copies of a record are equal."""
        return [n for n, (role, _) in self.roles.items() if role not in ("label", "row_number")]


def survey(data: TrainingData, target: str, labels: Labels, options: DataOptions) -> Survey:
    """Learn from a table whose target is already taken out. Its raw columns are used up."""
    table = data.table
    kept, leave_out, split_column = _named_by_user(data, target, options)
    vocabulary = find_vocabulary(data.header)
    learned, known = column_roles.learn_columns(table, data.profile, vocabulary)
    copies = column_roles.repeated_columns({n: found.column for n, found in learned.items()})
    learned = {n: found for n, found in learned.items() if n not in copies or n == split_column}
    columns = {name: found.column for name, found in learned.items()}
    benign = benign_classes(labels, data.profile, options, strict=False)
    roles = column_roles.find_roles(learned, known, in_order(labels.column), benign)
    choice = column_roles.choose_features(columns, roles, kept, leave_out)
    if not choice.kinds:
        reasons = "; ".join(f"{n!r}: {why}" for n, why in list(choice.dropped.items())[:12])
        raise InputError(
            f"No usable column is left in {table.name} ({reasons or 'it has only the label'}). "
            "Add columns that describe the flows, or name one with --keep."
        )
    choice.dropped |= copies
    formats = {name: found.format for name, found in learned.items()}
    for name, kind in choice.kinds.items():
        formats[name] = as_kind(name, learned[name], kind)
        choice.notes += describe_merged(name, learned[name].merged) if kind == "category" else []
    schema = Schema(formats, table.decimal or ".", table.separator, _layouts(data, target, roles))
    if table.omits_unset or vocabulary.omits_unset:
        schema = _with_optional(schema, columns, data, vocabulary)
    return Survey(columns, schema, roles, choice, kept, split_column)


def _named_by_user(
    data: TrainingData, target: str, options: DataOptions
) -> tuple[tuple[str, ...], dict[str, str], str]:
    """The columns to keep, those to leave out with the reason, and the one to split by."""
    names = replace(data.table, columns=dict.fromkeys(data.header))
    keep = tuple(names.find(name, "--keep") for name in rejoin(options.keep, data.header))
    drop = (names.find(name, "--drop") for name in rejoin(options.drop, data.header))
    leave_out = dict.fromkeys(drop, "left out by --drop")
    split_column = options.split.partition(":")[2]
    split_column = split_column and names.find(split_column, "--split")
    if target and target in (*keep, *leave_out, split_column):
        raise InputError(f"{target!r} is the target. Take it out of --keep, --drop and --split.")
    if split_column:
        leave_out[split_column] = "used to split the rows"
    for name in keep:
        if name in leave_out:
            raise InputError(f"{name!r} is {leave_out[name]}, so take it out of --keep.")
    return keep, leave_out, split_column


def _layouts(
    data: TrainingData, target: str, roles: Mapping[str, RoleEvidence]
) -> tuple[tuple[str, ...], ...]:
    if data.table.has_header:
        return ()
    written = [name for name in data.header if name != data.target]
    labels = {target, *(name for name, (role, _) in roles.items() if role == "label")}
    layouts = (tuple(n for n in written if n not in left) for left in ((), {target}, labels))
    return tuple(dict.fromkeys(layouts))


def _with_optional(
    schema: Schema, columns: Mapping[str, Column], data: TrainingData, vocabulary: Vocabulary
) -> Schema:
    """Let flows lack the columns that their exporter leaves out when they are unset."""
    terms = vocabulary.terms_of(columns) if vocabulary.omits_unset else {}
    gaps = {name for name, column in columns.items() if np.any(cells.is_blank(column))}

    def is_optional(name: str, form: ColumnFormat) -> bool:
        if name in gaps or name not in terms:
            return name in gaps
        return form.absent == "zero" or form.flag or form.kind != "numeric"

    # A dataset that was made from the exporter's logs has every column in every row.
    stated = data.profile.roles_of([*columns, *vocabulary.signature])
    landmarks = dict.fromkeys([*vocabulary.signature, *(n for n in columns if n not in gaps)])
    return replace(
        schema,
        columns={n: replace(f, optional=is_optional(n, f)) for n, f in schema.columns.items()},
        landmarks=tuple(name for name in landmarks if name not in stated),
    )
