"""`ids-fs compare`."""

from functools import partial
from typing import Any

import click

from ids_fs.cli import startup
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, link_to, print_json, progress_display, say, wrapped
from ids_fs.jobs.compare.options import CompareOptions

_MOST_SKIPPED = 10


@click.command()
@click.argument("run_ids", nargs=-1, metavar="[RUN_ID]...")
@options_of(CompareOptions, exclude=("metric",))
@click.option(
    "--metric",
    multiple=True,
    metavar="TEXT",
    help=CompareOptions.model_fields["metric"].description,
)
@json_option
def command(run_ids: tuple[str, ...], metric: tuple[str, ...], as_json: bool, **given: Any) -> None:
    """Say which stored methods differ, and how stable their subsets are.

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
