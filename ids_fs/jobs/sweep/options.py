"""The options of a sweep: those of a run, and those of the tuning around it."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ids_fs.config.base import FileName, Only
from ids_fs.config.run import RunConfig
from ids_fs.registry import SWARMS

STORAGE_VARIABLE = "IDS_FS_SWEEP_STORAGE"
MAX_TRIALS = 10_000


class SweepConfig(RunConfig):
    """One sweep. Each option of a run that is given stays fixed in all trials."""

    selector: Literal["nsga2", "gwo", "bat"] = Field("nsga2", description="The search to tune.")
    trials: int = Field(
        20,
        ge=1,
        le=MAX_TRIALS,
        description="How many settings to try in all, counting those that earlier commands tried.",
    )
    space: FileName = Field(
        None,
        title="FILE",
        description="A YAML file of the options to tune and their values, such as `population: "
        "[10, 20]`.",
    )
    evaluations: int | None = Field(
        None,
        ge=3,
        description="How many subsets each trial may score. [default: nsga2 1040, gwo and bat 300]",
    )
    size_weight: Annotated[float, Only("selector", SWARMS)] = Field(
        0.001,
        ge=0,
        description="Where --k is tuned: the gain in macro-F1 that makes one more feature worth "
        "keeping.",
    )
    storage: str | None = Field(
        None,
        repr=False,
        title="URL",
        description=f"The database that holds the trials. By default it is {STORAGE_VARIABLE}, "
        "or else a SQLite file.",
    )
    study_name: str | None = Field(
        None,
        max_length=200,
        title="NAME",
        description="The sweep's name in that database. By default it is made from the data and "
        "the options.",
    )

    def fixes(self, option: str) -> bool:
        """Whether the user gave the option a value."""
        return option in self.model_fields_set and getattr(self, option) is not None

    def run_config(self) -> RunConfig:
        """The run with the fixed options, and the papers' settings for all others."""
        given = self.model_fields_set & RunConfig.model_fields.keys()
        return RunConfig(**{name: getattr(self, name) for name in given})

    @model_validator(mode="after")
    def _refuse_what_cannot_be_tuned(self) -> Self:
        if self.protocol == "cv":
            raise ValueError(
                "A sweep tunes on the holdout's training rows, which --protocol cv would score. "
                "Use holdout, or train"
            )
        if self.evaluations and self.generations:
            raise ValueError("--evaluations decides the generations. Leave out one of the two")
        return self
