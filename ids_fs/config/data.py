"""Options that say which rows and columns to use, and how to split them."""

from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainSerializer, model_validator

from ids_fs.config.base import FileName, Names, Options, Sparse, path_as_text

FILE_OPTIONS = ("data", "test", "profile", "costs")


def stored_copy(option: str, path: str) -> str:
    """Where a run keeps its profile or cost file, beside its `config.yaml`."""
    # It knows both separators, and the run may have been made on another system.
    return f"{option}/{PureWindowsPath(path).name}"


def _check_source(value: object) -> object:
    if value is not None and not isinstance(value, str) and not hasattr(value, "columns"):
        raise ValueError("give a dataset's name, a path or a pandas DataFrame")
    return value


def _name_source(value: object) -> object:
    return value if value is None or isinstance(value, str) else "dataframe"


def _join_names(value: object) -> object:
    return ",".join(map(str, value)) or None if isinstance(value, list | tuple) else value


def _check_split(split: str) -> str:
    kind, _, column = split.partition(":")
    if split not in ("records", "random") and not (kind in ("group", "time") and column):
        raise ValueError("choose records, random, group:COLUMN or time:COLUMN")
    return split


# `Any` stands for text or a DataFrame: naming the class would make `--help` import pandas.
DataSource = Annotated[
    Any, BeforeValidator(path_as_text), AfterValidator(_check_source), PlainSerializer(_name_source)
]
Seed = Annotated[int, Field(ge=0, lt=2**31)]


class DataOptions(Options):
    """The options that `run` and `audit` share: which rows and columns, and how to split them.

    Parameters
    ----------
    **options
        Those of `ids-fs audit --help`, with underscores. `data` and `test` also take a DataFrame.

    See Also
    --------
    RunConfig : These and all other options of a run.

    Examples
    --------
    >>> from ids_fs import DataOptions
    >>> DataOptions(data="flows.csv", drop="service, proto").drop
    ('service', 'proto')
    """

    data: DataSource = Field(
        "demo",
        title="PATH",
        description="The labelled flows: a file, a folder or a quoted glob. Or a dataset's name: "
        "demo (synthetic), ton_iot, nsl_kdd, kdd99, unsw_nb15_raw, edge_iiotset, "
        "ciciot2023 or cic_iiot_2025.",
    )
    profile: FileName = Field(
        None,
        title="NAME|FILE",
        description="Read the columns as those of this dataset, or as this YAML file describes "
        "them.",
    )
    target: str | None = Field(
        None,
        title="COLUMN",
        description="The column that holds the labels. By default it is found by its name.",
    )
    label_from: Annotated[Literal["file", "folder"] | None, Sparse] = Field(
        None, description="Take each flow's class from the name of its file or folder."
    )
    benign: Annotated[str | None, BeforeValidator(_join_names)] = Field(
        None,
        title="CLASSES",
        description="The classes of normal traffic, with commas between them. By default they are "
        "found by their names.",
    )
    task: Annotated[Literal["multiclass", "binary"], Sparse] = Field(
        "multiclass", description="Tell all classes apart, or only attacks from benign flows."
    )
    test: DataSource = Field(
        None,
        title="PATH",
        description="Score on these flows instead of holding rows out. The word official means a "
        "named dataset's own test file.",
    )
    keep: Names = Field(
        (),
        title="COLUMNS",
        description="Use these columns although they would be left out, as ports and addresses "
        "are. Put commas between them.",
    )
    drop: Names = Field((), title="COLUMNS", description="Leave out these columns too.")
    costs: FileName = Field(
        None,
        title="FILE",
        description="A YAML file that says what each group of columns costs to extract from "
        "traffic.",
    )
    split: Annotated[str, AfterValidator(_check_split)] = Field(
        "records",
        title="RULE",
        description="How rows are divided. records keeps all copies of a row on one side, and "
        "random does not. group:COLUMN keeps each value of that column on one side. "
        "time:COLUMN trains on the past and tests on what follows.",
    )
    test_size: float = Field(
        0.3, gt=0, lt=1, description="The share of rows that is held out for testing."
    )
    split_seed: Seed = Field(
        42, description="The random seed that decides which rows are held out."
    )
    seed: Seed = Field(
        42, description="The random seed of the selector, the remedy and the classifier."
    )
    jobs: int = Field(
        -1, ge=-1, description="The number of cores to use; -1 is all. It never changes a score."
    )
    experiment: str | None = Field(
        None,
        title="NAME",
        description="The MLflow experiment to store the run in. By default it is ids-fs, unless "
        "MLflow's environment variables name one.",
    )

    @model_validator(mode="after")
    def _one_source_of_labels(self) -> Self:
        if self.label_from and self.target:
            raise ValueError("--label-from and --target both give the labels. Leave one out")
        return self

    @property
    def cores(self) -> int:
        """The number of cores that `jobs` stands for."""
        from joblib import cpu_count  # Slow to import, and `--help` never needs it.

        return self.jobs if self.jobs > 0 else int(cpu_count())
