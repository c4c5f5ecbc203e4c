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
        description="demo (synthetic), ton_iot, nsl_kdd, kdd99, unsw_nb15_raw, edge_iiotset, "
        "ciciot2023, cic_iiot_2025, or a file, folder or glob.",
    )
    profile: FileName = Field(
        None, description="A dataset's name or a YAML file that describes the columns."
    )
    target: str | None = Field(None, description="The label column, if it is not obvious.")
    label_from: Annotated[Literal["file", "folder"] | None, Sparse] = Field(
        None, description="Take each flow's class from the name of its file or folder."
    )
    benign: Annotated[str | None, BeforeValidator(_join_names)] = Field(
        None, description="The classes of normal traffic, comma-separated."
    )
    task: Annotated[Literal["multiclass", "binary"], Sparse] = Field(
        "multiclass", description="binary is benign against all attacks."
    )
    test: DataSource = Field(None, description="A separate test file, or `official`.")
    keep: Names = Field((), description="Columns to use despite their role, comma-separated.")
    drop: Names = Field((), description="Columns to leave out, comma-separated.")
    costs: FileName = Field(None, description="A YAML file of acquisition cost tiers.")
    split: Annotated[str, AfterValidator(_check_split)] = Field(
        "records", description="records (copies stay together), random, group:COL or time:COL."
    )
    test_size: float = Field(0.3, gt=0, lt=1, description="The share of rows held out.")
    split_seed: Seed = Field(42, description="Decides the outer split.")
    seed: Seed = Field(42, description="Drives the selector, remedy and classifier.")
    jobs: int = Field(-1, ge=-1, description="Cores to use; -1 is all. Never changes a score.")
    experiment: str | None = Field(
        None, description="The MLflow experiment; ids-fs unless MLflow's variables name one."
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
