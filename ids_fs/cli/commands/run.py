"""`ids-fs run`."""

from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, print_json, progress_display, say
from ids_fs.config import RunConfig


@click.command(
    help="Select features, fit a detector, score it and store the run.\n\nSELECTOR: "
    f"{RunConfig.model_fields['selector'].description} The default is nsga2."
)
@click.argument("selector", required=False)
@options_of(RunConfig, exclude=("selector",))
@json_option
def command(as_json: bool, **given: Any) -> None:
    run_and_print(build(RunConfig, given), as_json)


def run_and_print(config: RunConfig, as_json: bool) -> None:
    startup.postpone_garbage_collection()
    startup.prepare_for_skops()
    with progress_display() as progress:
        from ids_fs.cli import summary
        from ids_fs.jobs.run.job import run

        outcome = run(config, progress=progress)
    if as_json:
        print_json(summary.as_json(outcome))
    else:
        say(summary.as_text(outcome))
