"""Keep the test files, and any copy of them, out of the training data."""

from pathlib import Path

import pandas as pd

from ids_fs.data.reading import files
from ids_fs.data.reading.download import found_in
from ids_fs.data.reading.names import listing
from ids_fs.data.reading.read import (
    Parts,
    Source,
)
from ids_fs.data.schema.profile import builtin_profiles
from ids_fs.errors import InputError

_SAME_FLOWS = (
    "--data and --test are the same flows, so the test would score what was trained on. Give "
    "other flows, or leave --test out to split these."
)


def training_files(
    source: Source, test: Source | None, data: str | pd.DataFrame
) -> tuple[Source, list[str]]:
    """The source without its test files, and notes on the files that are left out."""
    if source is test:
        raise InputError(_SAME_FLOWS)
    if not isinstance(source, list) or not isinstance(data, str):
        return source, []
    notes = files.passed_over(data)
    if len(source) > 1 and (official := _official_among(source, data)):
        source = official
        notes.append(
            f"Read only the official training data, {listing(path.name for path in official)}. "
            "To read the folder's other files too, give a glob such as 'folder/*'."
        )
    tested = set(map(files.identity, test)) if isinstance(test, list) else set()
    training = [path for path in source if files.identity(path) not in tested]
    if not training:
        raise InputError(_SAME_FLOWS)
    if left_out := [path.name for path in sorted(set(source) - set(training))]:
        notes.append(f"Left the test data out of training: {listing(left_out)}.")
    return training, notes


def without_copies(parts: Parts, test: Parts, notes: list[str]) -> Parts:
    """Leave out a test file that is among the training files as a copy, packed or not."""
    tested = [parsed.columns for _, parsed in test if len(parsed)]
    copies = [parsed for _, parsed in parts if parsed.columns in tested]
    training = [part for part in parts if not any(part[1] is copy for copy in copies)]
    if not copies:
        return parts
    if not training:
        raise InputError(_SAME_FLOWS)
    notes.append(
        f"Left a copy of the test data out of training: {listing(c.name for c in copies)}."
    )
    return training


def _official_among(source: list[Path], data: str) -> list[Path]:
    """A known dataset's training files, if the data is a folder that holds more than those."""
    found = (found_in(Path(data).expanduser(), p.files) for p in builtin_profiles().values())
    return next((official for official in found if official and set(official) < set(source)), [])
