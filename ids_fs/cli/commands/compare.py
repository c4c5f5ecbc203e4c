"""`ids-fs compare`."""

from functools import partial
from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, link_to, print_json, progress_display, say, wrapped
from ids_fs.jobs.compare.options import CompareOptions

_MOST_SKIPPED = 10


@click.command(
    cls=Command,
    main_options=("metric", "baseline", "margin", "output"),
    topics={"Choosing the runs": ("experiment", "filter")},
    examples={
        "Compare all stored runs": "ids-fs compare",
        "Test one metric, and write the tables for a paper": (
            "ids-fs compare --metric worst_class_recall --output tables"
        ),
    },
)
@click.argument("run_ids", nargs=-1, metavar="[RUN_ID]...")
@options_of(CompareOptions, exclude=("metric",))
@click.option(
    "--metric",
    multiple=True,
    metavar="NAMES",
    help=CompareOptions.model_fields["metric"].description,
)
@json_option
def command(run_ids: tuple[str, ...], metric: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Test whether the methods of stored runs really differ.

    First make two or more runs on the same data with `ids-fs run`. Each method is tested against
    a baseline, and the report also says how much its features change from run to run.

    Without RUN_IDs, it reads every run in every experiment that you can see.
    """
    options = build(CompareOptions, given | {"metric": ",".join(metric) or None})
    startup.postpone_garbage_collection()
    with progress_display() as progress:
        from ids_fs.jobs.compare.job import compare
        from ids_fs.jobs.compare.report.text import section_text, summary_text, verdicts

        outcome = compare(run_ids, progress=progress, **options.model_dump())
    if as_json:
        place = {"run_id": outcome.run_id, "url": outcome.url}
        print_json(outcome.to_dict() | {"verdict": verdicts(outcome)} | place)
        return
    wrap = partial(wrapped, indent=2)
    for section in outcome.sections:
        say(section_text(section, wrap) + "\n")
    for summary in outcome.summaries:
        say(summary_text(summary, wrap) + "\n")
    for run_id, reason in outcome.skipped.head(_MOST_SKIPPED).to_numpy():
        say(f"Left out {run_id}: {reason}")
    if len(outcome.skipped) > _MOST_SKIPPED:
        say(f"... and {len(outcome.skipped) - _MOST_SKIPPED:,} more, which the page lists.")
    if options.output:
        say(f"The page and its tables are in {options.output}")
    if outcome.url:
        say(link_to(outcome.url, outcome.store.ui_command))
