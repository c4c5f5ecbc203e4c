"""Give every row of a table its class, and decide which classes are benign."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ids_fs.arrays import Mask
from ids_fs.config import DataOptions
from ids_fs.config.base import did_you_mean
from ids_fs.data import cells
from ids_fs.data.cells import Column
from ids_fs.data.labels import classes
from ids_fs.data.labels.recognition import has_label_name
from ids_fs.data.reading.limits import MOST_CLASSES
from ids_fs.data.reading.names import listing, name_key, rejoin
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.learning import describe_merged, spellings_of
from ids_fs.data.schema.profile import Profile
from ids_fs.errors import InputError

_BLANK_NAME = re.compile(r"-|\?|\(empty\)|nan", re.IGNORECASE)
"""How `--benign` names the blank label."""


@dataclass(frozen=True, eq=False)
class Labels:
    """The class of each row of a table."""

    column: Column
    written: list[str]
    """The labels before a profile gathered them."""
    blank: str | None = None
    """The class of the rows whose label was blank, if there were any."""
    benign: tuple[str, ...] = ()
    """Beside a test file's labels, the classes that either file alone shows to be benign."""

    @property
    def names(self) -> list[str]:
        return list(self.column.cat.categories)


def take_labels(
    table: Table, target: str, profile: Profile, options: DataOptions, known: Collection[str] = ()
) -> Labels:
    """Take the target out of a table as classes, and leave out the rows that have none.

    `known` are the classes of the training data, if this table comes later.
    """
    labels, keys, texts = classes.read_labels(target, table.columns.pop(target))
    table.notes += describe_merged(target, spellings_of(keys, texts))
    written = list(labels.cat.categories)
    # A profile's classes describe its own target, under whatever name the file has it.
    own = profile.target_in(table.columns) is None
    names = classes.gather(written, profile.classes) if own else {}
    blank, blank_name = cells.is_blank(labels), None
    if any(map(_BLANK_NAME.fullmatch, asked_benign(options))):
        blank_name = classes.BENIGN
        blank = blank | labels.isin([label for label in written if not label.strip("-")]).to_numpy()
    if not blank.any() and not_available(labels):
        stated = [*asked_benign(options), *profile.benign, *names, *known]
        others = other_labels(table, target, profile).values()
        expected = bool(blank_name or (own and profile.blank_label))
        blank = _blank_if_not_available(labels, stated, others, expected)
    if unclear := not_available(labels[~blank] if blank.any() else labels):
        table.notes.append(
            f"{table.name}: {listing(unclear)} in {target!r} is a class. If it means that a row "
            "has no label, leave the cell empty."
        )
    if not blank.any():
        return Labels(classes.rename(labels, names) if names else labels, written)
    said = classes.blank_class(blank, other_labels(table, target, profile).values())
    blank_name = (profile.blank_label if own else None) or said or blank_name
    if blank_name:
        gathered = classes.gather([blank_name], profile.classes) if own else {}
        blank_name = gathered.get(blank_name, blank_name)
        table.notes.append(
            f"{table.name}: {blank.sum():,} row(s) with a blank {target!r} are the class "
            f"{blank_name!r}."
        )
        return Labels(classes.rename(labels.mask(blank), names, blank_name), written, blank_name)
    if blank.all():
        raise InputError(
            f"{target!r} is blank in every row of {table.name}. Label them, or change --target."
        )
    table.leave_out(blank, "with no label (if they are benign, say --benign=-)")
    return Labels(classes.rename(labels[~blank], names), written)


def check_class_count(target: str, names: Sequence[str]) -> None:
    if len(names) > MOST_CLASSES:
        raise classes.too_many_classes(target, len(names))


def check_classes(target: str, names: Sequence[str], table: Table) -> None:
    """Refuse too few or too many classes, and note those whose names are nearly the same."""
    check_class_count(target, names)
    if len(names) < 2:
        raise InputError(
            f"Every labelled row of {table.name} has the class {names[0]!r}, and a detector "
            "needs two. Add files with other classes: --data takes a folder or a glob."
        )
    alike: dict[str, list[str]] = {}
    for name in filter(re.compile(r"[^\W\d_]").search, names):
        alike.setdefault(name_key(name), []).append(name)
    table.notes += [
        f"The classes {listing(group)} differ only in punctuation. If they are one, gather them "
        "in a profile."
        for group in alike.values()
        if len(group) > 1
    ]


def join_labels(
    train: Labels, test: Labels, profile: Profile, options: DataOptions, notes: list[str]
) -> Labels:
    """The test file's classes under the training file's, in the training file's spelling."""
    spellings = dict(zip(classes.label_keys(train.names), train.names, strict=True))
    keys = zip(test.names, classes.label_keys(test.names), strict=True)
    names = {name: spellings[key] for name, key in keys if key in spellings}
    own = benign_classes(train, profile, options, strict=False)
    named = benign_classes(test, profile, options, strict=False) if options.benign else []
    if len(own) == 1 and not set(own) & set(names.values()):
        other = classes.usually_benign(test.names, profile.benign)
        if len(other) == 1 and other[0] not in (*names, *named):
            names[other[0]] = own[0]
            notes.append(f"The test file's {other[0]!r} is the benign class {own[0]!r}.")
    parts = [train.column, classes.rename(test.column, names)]
    column = pd.Series(pd.api.types.union_categoricals(parts))
    blank = train.blank or (test.blank and names.get(test.blank, test.blank))
    # More classes must not change what the training classes mean, as `2` would beside 0 and 1.
    new = [name for name in test.names if name not in names]
    benign = (*own, *filter(classes.says_benign, new))
    return Labels(column, [*train.written, *test.written], blank, benign)


def benign_classes(
    labels: Labels, profile: Profile, options: DataOptions, *, strict: bool = True
) -> list[str]:
    """The classes that the user calls benign, or else the usual ones.

    With `strict`, a name that matches no class is refused.
    """
    asked = rejoin(asked_benign(options), labels.names)
    benign = list(labels.benign)
    if not asked:
        benign += classes.usually_benign(labels.names, profile.benign)
    for name in asked:
        found = classes.fitting(name, labels.names)
        if _BLANK_NAME.fullmatch(name) and labels.blank:
            found = classes.fitting(labels.blank, labels.names)
            found += filter(classes.says_benign, labels.names if len(asked) == 1 else ())
        if strict and not found:
            blank = "stands for blank labels, of which there are none, and "
            raise InputError(
                f"--benign {name!r} {blank if _BLANK_NAME.fullmatch(name) else ''}is not among "
                f"the classes: {listing(labels.names)}.{did_you_mean(name, labels.names)}"
            )
        benign += found
    return list(dict.fromkeys(benign))


def as_binary(subclasses: pd.Categorical, benign: Sequence[str]) -> pd.Categorical:
    """Benign against all attacks."""
    is_benign = subclasses.categories.isin(benign)
    if is_benign.all() or not is_benign.any():
        raise InputError(
            f"--task binary needs benign flows and attacks, and {'all' if benign else 'none'} of "
            f"these classes are benign: {listing(subclasses.categories)}. Name the benign ones "
            "with --benign."
        )
    codes = is_benign.astype(np.int8)[subclasses.codes]
    names: list[object] = [classes.ATTACK, classes.BENIGN]
    return pd.Categorical.from_codes(codes, pd.Index(names))


def asked_benign(options: DataOptions) -> list[str]:
    """The names that `--benign` gives."""
    return [name.strip() for name in (options.benign or "").split(",") if name.strip()]


def not_available(labels: Column) -> list[str]:
    """The labels `NA` and `N/A`, where rows have them."""
    named = (name for name in labels.cat.categories if name.lower() in classes.NOT_AVAILABLE)
    return [name for name in named if (labels == name).any()]


def _blank_if_not_available(
    labels: Column, stated: Collection[str], others: Collection[Column], expected: bool
) -> Mask:
    """`NA` is a name, unless something shows that it is this file's way to write a blank.

    `stated` are known to be names, and `expected` is whether the user has said what blanks mean.
    """
    unclear = not_available(labels)
    rows: Mask = labels.isin(unclear).to_numpy()
    rest = [name for name in labels.cat.categories if name not in unclear]
    numbered = bool(rest) and all(name.lstrip("-").isdigit() for name in rest)
    is_named = any(classes.fitting(name, unclear) for name in stated)
    return rows & (not is_named and bool(expected or numbered or classes.blank_class(rows, others)))


def other_labels(table: Table, target: str, profile: Profile) -> dict[str, Column]:
    """The label columns beside the target, clean."""
    known = profile.roles_of(table.columns)
    return {
        name: ColumnFormat().clean(raw)
        for name, raw in table.columns.items()
        if name != target and (known.get(name) == "label" or has_label_name(name))
    }
