"""`ids-fs audit`."""

from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, link_to, print_json, progress_display, say, wrapped
from ids_fs.cli.topics import RUN_TOPICS
from ids_fs.config import DataOptions

_MARKS = {"bad": "!!", "warn": " !", "good": "ok"}


@click.command(
    cls=Command,
    main_options=("data", "target"),
    topics=RUN_TOPICS,
    examples={
        "Check your file": "ids-fs audit --data flows.csv --target type",
        "Check it for a purely random split": "ids-fs audit --data flows.csv --split random",
    },
)
@options_of(DataOptions)
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Check whether results on a dataset can be trusted.

    It looks for columns that give the label away, repeated rows, equal rows with different labels,
    and classes too small to judge.
    """
    options = build(DataOptions, given)
    startup.postpone_garbage_collection()
    with progress_display() as progress:
        from ids_fs.jobs.audit.findings import findings, verdict
        from ids_fs.jobs.audit.job import audit
        from ids_fs.jobs.audit.report import audit_record

        found, run = audit(options, progress=progress)
    if as_json:
        place = {"run_id": run.run_id, "experiment_id": run.experiment_id, "url": run.url}
        print_json(place | audit_record(found))
        return
    synthetic = " (synthetic data)" if found.data.synthetic else ""
    say(f"Can I trust results on {found.data.name}{synthetic}?")
    say(wrapped(verdict(found)) + "\n")
    for finding in findings(found):
        say(wrapped(f"{finding.topic}: {finding.text}", f"{_MARKS[finding.tone]} "))
    for note in found.data.notes:
        say(wrapped(f"Note: {note}", "   "))
    say(f"\nRun {run.run_id}\n{link_to(run.url, run.store.ui_command)}")
