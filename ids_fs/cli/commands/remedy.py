"""`ids-fs remedy`."""

from typing import Any

import click

from ids_fs.cli.commands.run import run_and_print
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option
from ids_fs.config import RunConfig


@click.command()
@options_of(RunConfig, exclude=("remedy", "selector"))
@click.option("--remedy", help="Any remedy of `ids-fs run`. [default: smote]")
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Run on all features with an imbalance remedy, SMOTE by default."""
    config = build(RunConfig, {"selector": "all", **given}, defaults={"remedy": "smote"})
    run_and_print(config, as_json)
