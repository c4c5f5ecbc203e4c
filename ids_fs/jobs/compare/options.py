"""The options of a comparison."""

from pydantic import Field

from ids_fs.config.base import FileName, Names, Options


class CompareOptions(Options):
    """Which runs to read, and how to judge them."""

    experiment: str | None = Field(
        None,
        title="NAME",
        description="Read only this MLflow experiment, and store the comparison in it.",
    )
    filter: str | None = Field(
        None,
        description="Read only the runs that match this MLflow search, such as "
        "\"tags.ids_fs.dataset = 'ton_iot'\".",
    )
    metric: Names = Field(
        (),
        description="The metrics to test, with commas between them. By default they are macro_f1, "
        "worst_class_recall and false_alarm_rate.",
    )
    baseline: str | None = Field(
        None,
        title="METHOD",
        description="What the others are tested against: a selector, a run's id, or a method's "
        "name as the table shows it. By default it is the method with all features "
        "and no remedy.",
    )
    margin: float = Field(
        0.01,
        ge=0,
        description="A difference below this counts as practically none. For false alarms, a "
        "tenth of it does.",
    )
    output: FileName = Field(
        None,
        title="DIR",
        description="Also write the report, its figures and its tables (CSV, Markdown and LaTeX) "
        "to this folder.",
    )
