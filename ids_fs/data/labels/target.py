"""Find the column that holds the classes, in the training data and in a test file."""

from collections.abc import Collection, Mapping

import pandas as pd

from ids_fs.config import DataOptions
from ids_fs.data import cells
from ids_fs.data.cells import Arrow, Column
from ids_fs.data.labels import classes
from ids_fs.data.labels.labelling import asked_benign, not_available, other_labels
from ids_fs.data.labels.recognition import (
    MOST_LABEL_VALUES,
    gives_class_away,
    has_label_name,
    may_be_label,
)
from ids_fs.data.reading.limits import MOST_CLASSES
from ids_fs.data.reading.names import listing, match_names
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.formats import ColumnFormat
from ids_fs.data.schema.profile import Profile
from ids_fs.errors import InputError


def find_target(table: Table, profile: Profile, asked: str | None, several_files: bool) -> str:
    """The user's target, or the profile's, or the obvious one."""
    if asked:
        return table.find(asked, "--target")
    return profile.target_in(table.columns) or _obvious_target(table.columns, several_files)


def find_test_target(
    test: Table, target: str, profile: Profile, options: DataOptions, header: Collection[str] = ()
) -> str:
    """The test file's label. The binary task can use any that tells benign flows from attacks.

    `header` is that of the training data.
    """
    if found := match_names([target], test.columns):
        return found[target]
    # A copy of a dataset may have its own name for the label that the official files leave unnamed.
    official = None if test.has_header else profile.target_in(test.columns)
    if official and not match_names([official], header):
        return official
    others = other_labels(test, target, profile) if options.task == "binary" else {}
    for name in sorted(others, key=lambda name: -others[name].nunique()):
        labels, _, _ = classes.read_labels(name, test.columns[name])
        blank = cells.is_blank(labels) | labels.isin(not_available(labels)).to_numpy()
        said = classes.blank_class(blank, (others[n] for n in others if n != name))
        named = [*asked_benign(options), *profile.benign]
        if said or (not blank.any() and classes.usually_benign(list(labels.cat.categories), named)):
            test.notes.append(f"{test.name} has no {target!r}, so its label is {name!r}.")
            return name
    cure = "Add it" + ("" if options.task == "binary" else ", or use --task binary with any label")
    raise InputError(f"The test file {test.name} lacks the target {target!r}. {cure}.")


def _obvious_target(raw: Mapping[str, Arrow], several_files: bool) -> str:
    """The one column that looks like a label."""
    named = [name for name in raw if has_label_name(name)]
    likely = [name for name in raw if name not in named and may_be_label(name, raw[name])]
    if named and likely and (first := _clean(raw[named[0]])).nunique() <= MOST_LABEL_VALUES:
        codes = pd.factorize(first, use_na_sentinel=False)[0]
        likely = [name for name in likely if gives_class_away(name, _clean(raw[name]), codes)]
    candidates = [name for name in raw if name in named + likely]
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"Several columns look like labels: {listing(candidates)}. Choose one with --target."
        )
    raise InputError(f"No column is obviously the label. {_advice(raw, several_files)}")


def _advice(raw: Mapping[str, Arrow], several_files: bool) -> str:
    columns = {name: _clean(raw[name]) for name in reversed(list(raw))}
    few = [name for name, column in columns.items() if 1 < column.nunique() <= MOST_CLASSES]
    words = [name for name in few if cells.is_text(columns[name])]
    if several_files:
        return (
            "If each file's or each folder's name is the class of its flows, say --label-from "
            "file or --label-from folder. Otherwise name the column with --target"
            + (f"; the candidates are {listing(words)}." if words else ".")
        )
    candidates = list(dict.fromkeys(words + few)) or columns
    return f"Name it with --target; the candidates are {listing(candidates)}."


def _clean(raw: Arrow) -> Column:
    return ColumnFormat().clean(raw)
