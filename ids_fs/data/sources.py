"""What `--data`, `--test` and `--profile` stand for."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ids_fs.config import DataOptions
from ids_fs.config.base import did_you_mean
from ids_fs.config.data import stored_copy
from ids_fs.data.demo import make_demo
from ids_fs.data.reading import files
from ids_fs.data.reading.decimal_marks import learn_decimal
from ids_fs.data.reading.download import found_in, locate
from ids_fs.data.reading.names import listing, name_key
from ids_fs.data.reading.read import (
    Parts,
    Source,
    as_tables,
    parse_source,
)
from ids_fs.data.reading.table import Table, prepare_for_learning, stack_tables
from ids_fs.data.schema.profile import Profile, builtin_profiles, find_profile
from ids_fs.data.schema.profile_checks import check_profile_columns
from ids_fs.data.separation import training_files, without_copies
from ids_fs.errors import InputError


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The training files as one raw table."""

    name: str
    table: Table
    header: list[str]
    """All its columns, before any is taken out."""
    profile: Profile
    """It may know nothing."""
    several_files: bool
    target: str
    """The column that `--label-from` added, or empty."""
    test: bool
    test_parts: Parts | None
    """None for official test files that are yet to be located."""

    @property
    def has_own_profile(self) -> bool:
        return self.profile not in builtin_profiles().values()


def is_demo(data: object) -> bool:
    return isinstance(data, str) and data == "demo"


def paths(source: str, datasets: Collection[str] = ()) -> list[Path]:
    """The files of a path or a glob, which must exist."""
    if found := source and files.expand(source):
        return found
    named = f" The named datasets are {listing(datasets)}." if datasets else ""
    raise InputError(
        f"There is no file or folder {source!r}.{named}{did_you_mean(source, list(datasets))}"
    )


def read_data(options: DataOptions, *, every_row: bool = False) -> TrainingData:
    """Read the training data. With `every_row`, no row is left out."""
    given = find_profile(options.profile) if options.profile else None
    name, source, profile = resolve(options.data, given)
    test = _test_source(options, source, profile)
    source, notes = training_files(source, test, options.data)
    parts = parse_source(source)
    test_parts = None if test is None else parse_source(test)
    parts = without_copies(parts, test_parts or [], notes)
    tables = as_tables(parts, profile.headers() if profile else [], every_row=every_row)
    require_rows(tables)
    decimal = learn_decimal(tables)
    for part in tables:
        part.respell(decimal, list(part.columns))
    target = add_labels(tables, options)
    table = stack_tables(tables)
    table.notes += notes
    if not every_row:
        prepare_for_learning(table, target)
    profile = profile or recognise(table)
    table.rename(profile.columns)
    if given:
        check_profile_columns(given, table)
    has_test = options.test is not None
    return TrainingData(
        name, table, list(table.columns), profile, len(tables) > 1, target, has_test, test_parts
    )


def read_test(
    data: TrainingData, layouts: Sequence[Sequence[str]], options: DataOptions
) -> list[Table]:
    """The raw tables of the test data. `layouts` name the columns of those without a header."""
    parts, profile = data.test_parts, data.profile
    if parts is None and not profile.test_files:
        raise InputError("This data has no official test file. Give --test the path of one.")
    parts = parse_source(locate(profile, profile.test_files)) if parts is None else parts
    tables = as_tables(parts, [*layouts, *profile.headers()])
    require_rows(tables)
    add_labels(tables, options, data.target)
    return tables


def own_files(options: DataOptions) -> dict[str, bytes]:
    """The content of the user's profile and cost files, by their places among a run's artifacts."""
    profile = None if options.profile in builtin_profiles() else options.profile
    given = {"profile": profile, "costs": options.costs}
    return {
        stored_copy(option, path): Path(path).expanduser().read_bytes()
        for option, path in given.items()
        if path
    }


def require_rows(tables: list[Table]) -> None:
    if not len(tables[0]):
        raise InputError(f"{tables[0].name} has no rows, and so no flows. Give a file of flows.")


def recognise(table: Table) -> Profile:
    """The built-in profile that has most of the table's columns, or one that knows nothing."""

    def fit(profile: Profile) -> tuple[int, int]:
        shared, width = profile.count_shared(table.columns), len(profile.columns)
        # NSL-KDD is KDD Cup 99 with one more column, which its copies call by several names.
        known = min(len(profile.roles_of(table.columns)), width) if shared else 0
        return max(shared, known), width

    best = max(builtin_profiles().values(), key=fit)
    if not best.count_shared(table.columns):
        return Profile()
    table.notes.append(f"The columns are those of {best.name}, so its profile is used.")
    return best


def add_labels(tables: list[Table], options: DataOptions, name: str = "") -> str:
    """Add a column that holds the name of each table's file or folder, and give its name."""
    if not options.label_from:
        return ""
    taken = {name_key(column) for table in tables for column in table.columns}
    name = name or options.label_from
    while name_key(name) in taken:
        name += "_name"
    for table in tables:
        if table.origin is None:
            raise InputError("--label-from needs files. In a DataFrame, name a column as target.")
        label = table.origin.stem if options.label_from == "file" else table.origin.folder
        table.columns[name] = pa.array([label]).take(np.zeros(len(table), np.int8))
    return name


def resolve(data: str | pd.DataFrame, given: Profile | None) -> tuple[str, Source, Profile | None]:
    """The name, the files and any profile of what `--data` names."""
    if not isinstance(data, str):
        return "dataframe", data, given
    if is_demo(data):
        return data, make_demo(), given or builtin_profiles()["ton_iot"]
    named = builtin_profiles() | ({given.name: given} if given and given.files else {})
    if data in named:
        return data, locate(named[data], named[data].files), given or named[data]
    found = paths(data, ["demo", *named])
    name = Path(data).expanduser().resolve().name
    # Only the generated data may go by that name.
    return "./demo" if is_demo(name) else name, found, given


def _test_source(options: DataOptions, source: Source, profile: Profile | None) -> Source | None:
    """The test data, where it is known before any file is read."""
    test: str | pd.DataFrame | None = options.test
    if not isinstance(test, str):
        return test
    if test != "official":
        return paths(test)
    folders = [path.parent for path in source] if isinstance(source, list) else []
    if isinstance(options.data, str) and Path(options.data).expanduser().is_dir():
        folders.insert(0, Path(options.data).expanduser())
    known = [profile] if profile else list(builtin_profiles().values())
    # Several datasets may lie in one folder.
    training = set(source) if isinstance(source, list) else set()
    known.sort(key=lambda p: not any(training & {*found_in(f, p.files)} for f in {*folders}))
    beside = (found_in(folder, p.test_files) for folder in dict.fromkeys(folders) for p in known)
    # A named dataset's files may lie in the cache, where they are checked each time.
    named = profile is not None and isinstance(options.data, str) and options.data == profile.name
    return None if named else next(filter(None, beside), None)
