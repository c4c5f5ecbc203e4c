"""`ids-fs run`."""

from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, print_json, progress_display, say
from ids_fs.cli.topics import RUN_TOPICS
from ids_fs.config import RunConfig


@click.command(
    cls=Command,
    main_options=("data", "target", "remedy", "classifier"),
    methods=("selector", "remedy", "classifier"),
    topics=RUN_TOPICS,
    examples={
        "Let auto choose the whole detector for your file": (
            "ids-fs run auto --data flows.csv --target type"
        ),
        "Keep six columns, and give rare classes more weight": (
            "ids-fs run mi --k 6 --remedy class_weight --data flows.csv"
        ),
        "Cross-validate a baseline on the synthetic demo data": (
            "ids-fs run all --classifier decision_tree --protocol cv --folds 3"
        ),
    },
)
@click.argument("selector", required=False)
@options_of(RunConfig, exclude=("selector",))
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Select features, fit a detector, score it and store the run.

    SELECTOR is the method that chooses the features, from the list below. The default is nsga2.
    If you are unsure, give auto, which also chooses the remedy and the classifier.
    """
    run_and_print(build(RunConfig, given), as_json)


def run_and_print(config: RunConfig, as_json: bool) -> None:
    startup.postpone_garbage_collection()
    with startup.drawing_aside(config.jobs) as process, progress_display() as progress:
        startup.prepare_for_skops()
        from ids_fs.cli import summary
        from ids_fs.jobs.run.job import run_configured

        outcome = run_configured(config, progress, process)
    if as_json:
        print_json(summary.as_json(outcome))
    else:
        say(summary.as_text(outcome))
