"""The format and role of every column, and which columns therefore become features."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.cells.threads import map_columns
from ids_fs.data.labels.recognition import gives_class_away
from ids_fs.data.reading.table import Table
from ids_fs.data.schema import identifiers
from ids_fs.data.schema.formats import ColumnFormat, Kind
from ids_fs.data.schema.identifiers import RoleEvidence
from ids_fs.data.schema.kinds import Values, infer_kind
from ids_fs.data.schema.learning import Learned, learn
from ids_fs.data.schema.profile import Profile, Role
from ids_fs.data.schema.times import as_seconds
from ids_fs.data.schema.vocabulary import Term, Vocabulary

IDENTIFIERS: tuple[Role, ...] = ("address", "port", "time", "id", "row_number")
_KINDS: dict[Role, Kind] = {
    "numeric": "numeric",
    "flag": "numeric",
    "category": "category",
    "text": "presence",
}
_NOUNS: dict[Role, str] = {
    "address": "an address or host",
    "port": "a port",
    "time": "a timestamp",
    "id": "an id",
    "row_number": "a row number",
    "label": "a second label",
    "ignore": "not a feature",
    "text": "free text",
}


@dataclass
class FeatureColumns:
    """Which columns are candidates, and why the others are not."""

    kinds: dict[str, Kind] = field(default_factory=dict)
    dropped: dict[str, str] = field(default_factory=dict)
    overridden: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def all_notes(self) -> list[str]:
        flags = ", ".join(name for name, kind in self.kinds.items() if kind == "presence")
        note = f"Free text counts only as present or absent: {flags}."
        return self.notes + ([note] if flags else [])


def learn_columns(
    table: Table, profile: Profile, vocabulary: Vocabulary
) -> tuple[dict[str, Learned], dict[str, RoleEvidence]]:
    """Take a table's columns out of it, clean; and the roles that need no guessing."""
    stated, terms = profile.roles_of(table.columns), vocabulary.terms_of(table.columns)

    def learn_one(name: str) -> tuple[Learned, RoleEvidence | None]:
        raw = table.columns.pop(name)  # Each column's text is freed as soon as it is clean.
        term, form = terms.get(name), ColumnFormat(decimal=table.decimal or ".")
        role = stated.get(name) or (term.role if term else None)
        known = replace(_with_term(name, form, term), flag=role == "flag")
        learned = learn(name, raw, known, role and _KINDS.get(role))
        if role and name in stated:
            return learned, (role, "the profile")
        if term and (found := _vocabulary_role(term, learned.column, vocabulary.name)):
            return learned, found
        return learn(name, raw, form) if term else learned, None

    names = list(table.columns)
    results = dict(zip(names, map_columns(learn_one, names, len(table)), strict=True))
    # Arrow would otherwise hold on to the memory of the text for the rest of the run.
    pa.default_memory_pool().release_unused()
    known_roles = {name: role for name, (_, role) in results.items() if role}
    return {name: learned for name, (learned, _) in results.items()}, known_roles


def _with_term(name: str, form: ColumnFormat, term: Term | None) -> ColumnFormat:
    if term is None:
        return form
    return replace(
        form,
        aliases=tuple(other for other in term.names if other != name and "*" not in other),
        absent=term.absent,
        base=term.base,
        case_sensitive=term.case_sensitive,
    )


def _vocabulary_role(term: Term, column: Column, exporter: str) -> RoleEvidence | None:
    """The term's role, unless the column holds something else under the exporter's name."""
    if _KINDS.get(term.role) == "numeric" and infer_kind(column) != "numeric":
        return None
    if term.may_be_time and identifiers.holds_epoch_times(cells.as_numbers(column)):
        return "time", f"its values, which some versions of {exporter} get wrong"
    return term.role, f"{exporter}'s vocabulary"


def repeated_columns(columns: Mapping[str, Column]) -> dict[str, str]:
    """The columns that repeat both the name and the values of another, with that reason."""
    originals = {name: re.sub(r"\.\d+$", "", name) for name in columns}
    return {
        name: f"a copy of {original!r}"
        for name, original in originals.items()
        if original != name and original in columns and columns[name].equals(columns[original])
    }


def find_roles(
    learned: Mapping[str, Learned],
    known: Mapping[str, RoleEvidence],
    labels: pd.Categorical,
    benign: Collection[str],
) -> dict[str, RoleEvidence]:
    """Each column's role: the known one, or else the one that its name and values suggest."""
    is_benign = labels.categories.isin(benign)
    roles: dict[str, RoleEvidence] = {}
    addresses = 0
    for name, found in learned.items():
        roles[name] = known.get(name) or identifiers.recognise(name, found, addresses > 0)
        role = roles[name][0]
        # Ports follow their addresses: one after each, or two after both.
        addresses = addresses + 1 if role == "address" else max(addresses - 1, 0) * (role == "port")
        # An address may follow the classes too, but stays a part of the record.
        if name not in known and role in (*_KINDS, "id"):
            evidence = gives_class_away(
                name, found.column, labels.codes, is_benign, labels.categories
            )
            roles[name] = ("label", evidence) if evidence else roles[name]
    return roles


def choose_features(
    columns: Mapping[str, Column],
    roles: Mapping[str, RoleEvidence],
    keep: Collection[str],
    leave_out: Mapping[str, str],
) -> FeatureColumns:
    """Apply the roles, unless the user has asked to keep a column or to leave it out."""
    choice = FeatureColumns()
    for name, (role, evidence) in roles.items():
        column = columns[name]
        why = f"{_NOUNS.get(role)}, by {evidence}"
        if name in leave_out:
            choice.dropped[name] = leave_out[name]
        elif name in keep and role in _NOUNS:
            choice.kinds[name] = _kind_when_kept(role, column.rename(name))
            choice.overridden.append(name)
            choice.notes.append(f"{name!r} is {why}; it is a feature because of --keep.")
        elif role not in _KINDS:
            choice.dropped[name] = why
        elif reason := _why_useless(role, column):
            choice.dropped[name] = reason
        else:
            choice.kinds[name] = _KINDS[role]
            if evidence == "its values" and identifiers.only_rises(column):
                choice.notes.append(f"{name!r} only ever rises. If it is a time, --drop it.")
    return choice


def _kind_when_kept(role: Role, column: Column) -> Kind:
    if not cells.is_text(column) or Values.of(column).are_numbers():
        return "numeric"
    return "time" if role == "time" and not np.isnan(as_seconds(column)).all() else "category"


def _why_useless(role: Role, column: Column) -> str | None:
    values = cells.comparable(column)
    if cells.is_blank(column).all():
        return "empty"
    if (values == values[0]).all():
        return "constant"
    if role == "text" and ColumnFormat("presence").present(column).all():
        return "free text that every row has"
    return None
