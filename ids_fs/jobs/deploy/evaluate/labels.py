"""Finds the labels of new flows, and matches their classes with a model's."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ids_fs.config import DataOptions
from ids_fs.data import cells
from ids_fs.data.labels import classes, labelling, target
from ids_fs.data.labels.recognition import has_label_name
from ids_fs.data.reading.table import Table
from ids_fs.data.schema.profile import Profile
from ids_fs.detector.estimator import Detector
from ids_fs.errors import InputError
from ids_fs.tracking import schema
from ids_fs.tracking.reader import RunRecord


@dataclass(frozen=True, eq=False)
class Truth:
    """The true classes of some flows, under the model's names."""

    classes: pd.Categorical
    subclasses: pd.Categorical
    """As they were before a binary model merged them."""
    benign: tuple[str, ...]
    """The classes that raise no alert, among the model's and the flows'."""


def find_label(
    table: Table, run: RunRecord, detector: Detector, profile: Profile, options: DataOptions
) -> str | None:
    """The user's target, the model's, or a label that names benign flows or the model's classes."""
    if options.target:
        return table.find(options.target, "--target")
    own = run.tags[schema.TARGET_TAG]
    with suppress(InputError):
        found = target.find_test_target(table, own, profile, options.replace(task="binary"))
        # A label that is blank throughout may mean benign, if something else in the data says so.
        if _keys(table, found) or _names_blanks(table, found, run, profile, options):
            return found
    known = set(classes.label_keys(map(str, detector.outputs_)))
    features = detector.encoder_.schema_.find(table.columns).values()
    for name in filter(has_label_name, table.columns):
        if name not in features and _keys(table, name) & known:
            table.notes.append(f"{table.name} has no {own!r}, so its label is {name!r}.")
            return name
    table.notes.append(f"Found no labels in {table.name}. If it has some, name them with --target.")
    return None


def _names_blanks(
    table: Table, name: str, run: RunRecord, profile: Profile, options: DataOptions
) -> bool:
    copy = replace(table, columns=dict(table.columns), notes=[])
    with suppress(InputError):
        return bool(labelling.take_labels(copy, name, profile, _inherited(options, run)).blank)
    return False


def _inherited(options: DataOptions, run: RunRecord) -> DataOptions:
    return options.replace(benign=options.benign or run.option("benign"))


def _keys(table: Table, name: str) -> set[str | None]:
    return set(classes.label_keys(cells.distinct(table.columns[name])[1].to_pylist())) - {None}


def take_truth(
    table: Table,
    name: str,
    run: RunRecord,
    detector: Detector,
    profile: Profile,
    options: DataOptions,
) -> Truth:
    """Take the label out of a table, and leave out the rows that have none."""
    inherited = _inherited(options, run)
    outputs = list(map(str, detector.outputs_))
    labels = labelling.take_labels(table, name, profile, inherited, outputs)
    labelling.check_class_count(name, labels.names)
    quiet = list(map(str, detector.outputs_[detector.decision_.benign]))
    spellings = dict(zip(classes.label_keys(outputs), outputs, strict=True))
    keys = zip(labels.names, classes.label_keys(labels.names), strict=True)
    names = {label: spellings.get(key, label) for label, key in keys}

    benign = labelling.benign_classes(labels, profile, inherited, strict=bool(options.benign))
    benign += [label for label in labels.names if names[label] in quiet and label not in benign]
    if not benign:  # The run may have named its benign classes in other words.
        usual = classes.usually_benign(labels.names, profile.benign)
        benign = [label for label in usual if names[label] not in outputs]
    subclasses = classes.in_order(labels.column)
    if run.option("task") == "binary":
        codes = subclasses.categories.isin(benign).astype(np.int8)[subclasses.codes]
        sides: list[object] = [classes.ATTACK, classes.BENIGN]
        merged = pd.Categorical.from_codes(codes, pd.Index(sides))
        return Truth(merged.remove_unused_categories(), subclasses, (classes.BENIGN,))
    if len(quiet) == 1 and len(benign) == 1 and names[benign[0]] not in outputs:
        names[benign[0]] = quiet[0]
        table.notes.append(f"The class {benign[0]!r} is the model's benign class {quiet[0]!r}.")
    renamed = classes.in_order(classes.rename(labels.column, names))
    return Truth(renamed, renamed, tuple(sorted({*quiet, *(names[label] for label in benign)})))
