"""`ids-fs remedy`."""

from typing import Any

import click

from ids_fs.cli.commands.run import run_and_print
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option
from ids_fs.cli.topics import RUN_TOPICS
from ids_fs.config import RunConfig
from ids_fs.registry import SELECTORS

_OF_SELECTORS = {"selector_params"}.union(*(selector.options for selector in SELECTORS.values()))


@click.command(
    cls=Command,
    main_options=("data", "target", "remedy", "classifier"),
    methods=("remedy", "classifier"),
    topics=RUN_TOPICS,
    examples={
        "Add synthetic rows to the smaller classes": "ids-fs remedy --data flows.csv --target type",
        "Weight the classes instead": "ids-fs remedy --data flows.csv --remedy class_weight",
    },
)
@options_of(RunConfig, exclude=("remedy", "selector"), hidden=_OF_SELECTORS)
@click.option("--remedy", metavar="NAME", help="What to do about rare classes. [default: smote]")
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Try a remedy for class imbalance, with all features.

    This is `ids-fs run all`, with smote as the default remedy.
    """
    config = build(RunConfig, {"selector": "all", **given}, defaults={"remedy": "smote"})
    run_and_print(config, as_json)
