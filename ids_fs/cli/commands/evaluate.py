"""`ids-fs evaluate`."""

from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, link_to, print_json, progress_display, say, wrapped
from ids_fs.jobs.deploy.evaluate.options import EvaluateOptions


@click.command(
    cls=Command,
    main_options=("target", "benign"),
    examples={
        "Check that a detector's scores hold on newer flows": "ids-fs evaluate RUN_ID new_flows.csv"
    },
)
@click.argument("model")
@click.argument("file")
@options_of(EvaluateOptions)
@json_option
def command(model: str, file: str, as_json: bool, **given: Any) -> None:
    """Score a stored detector on new flows, and look for drift.

    MODEL is the id that `ids-fs run` printed, or the start of it, or an MLflow model address such
    as models:/gateway@champion.

    FILE is a file, a folder or a quoted glob. Drift is how far its columns have moved from the
    training rows. If the flows have no labels, only the drift is measured. Nothing is fitted again.
    """
    options = build(EvaluateOptions, given)
    startup.postpone_garbage_collection()
    startup.prepare_for_skops()
    with progress_display() as progress:
        from ids_fs.jobs.deploy.evaluate.job import evaluate
        from ids_fs.jobs.deploy.evaluate.report import scores_table
        from ids_fs.jobs.deploy.evaluate.verdict import title
        from ids_fs.rendering.tables import to_text

        outcome = evaluate(model, file, progress=progress, **dict(options))
    found = outcome.result
    if as_json:
        print_json(
            {
                "run_id": outcome.run_id,
                "experiment_id": outcome.experiment_id,
                "url": outcome.url,
                "metrics": outcome.metrics,
                "drift": outcome.drift.to_dict("records"),
                "verdict": outcome.verdict,
                "notes": list(found.notes),
                "optimistic": found.optimistic,
            }
        )
        return
    say(f"Evaluation of {title(found)}{' (synthetic data)' * found.synthetic}")
    say(wrapped(outcome.verdict))
    if found.held_out:
        say("\n" + to_text(scores_table(found)))
    if found.drift:
        say("\n" + to_text(outcome.drift.rename(columns=str.capitalize)))
    say()
    for note in found.notes:
        say(wrapped(note, "Note  "))
    say(f"Run {outcome.run_id}\n{link_to(outcome.url, outcome.store.ui_command)}")
