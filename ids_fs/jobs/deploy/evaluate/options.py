"""The options of an evaluation."""

from pydantic import Field

from ids_fs.config import DataOptions
from ids_fs.config.base import FileName, Options
from ids_fs.jobs.deploy.options import TRUST_HELP

_DATA = DataOptions.model_fields


class EvaluateOptions(Options):
    """How the new flows are labelled. What is left out is as it was in the model's run."""

    target: str | None = Field(
        None,
        title="COLUMN",
        description="The column that holds the labels, if it is not named as in training.",
    )
    label_from: str | None = Field(
        None, title="file|folder", description=_DATA["label_from"].description
    )
    benign: str | list[str] | None = Field(
        None,
        title="CLASSES",
        description="The classes of normal traffic, if not those of training.",
    )
    profile: FileName = Field(None, title="NAME|FILE", description=_DATA["profile"].description)
    trust: str | None = Field(None, title="TYPES", description=TRUST_HELP)
    experiment: str | None = Field(None, title="NAME", description=_DATA["experiment"].description)

    def for_reading(self, data: object) -> DataOptions:
        return DataOptions(data=data, **self.model_dump(exclude={"trust"}))
