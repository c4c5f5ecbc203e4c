"""`ids-fs study`."""

from functools import partial
from typing import Any

import click

from ids_fs.cli.options import options_of
from ids_fs.cli.output import json_option, link_to, note, print_json, progress_display, say, wrapped
from ids_fs.config import RunConfig


@click.command()
@click.argument("file")
@click.option("--scheduler", metavar="ADDRESS", help="Compute on this Dask cluster.")
@click.option("--output", metavar="DIR", help="Also write the report and its tables here.")
@options_of(RunConfig)
@json_option
def command(
    file: str, scheduler: str | None, output: str | None, as_json: bool, **given: Any
) -> None:
    """Run the steps of a study file, and compare them in one report.

    Runs that the store already holds are reused. Options of `run` override the file's defaults.
    """
    with progress_display() as progress:
        from ids_fs.jobs.study.job import study
        from ids_fs.jobs.study.report.text import as_lines

        outcome = study(file, scheduler=scheduler, output=output, progress=progress, **given)
    run, report = outcome.run, outcome.report
    if as_json:
        place = {"run_id": run.run_id, "experiment_id": run.experiment_id, "url": run.url}
        runs = {"run_ids": report.run_ids, "reused": len(report.reused), "failed": report.failures}
        print_json(runs | {"report": outcome.address} | place)
    else:
        say(f"{as_lines(report, partial(wrapped, indent=2))}\nReport: {outcome.address}")
        say(link_to(run.url, run.store.ui_command))
    if report.failures:
        note(
            f"Error: {len(report.failures)} run(s) failed. The same command tries only those again."
        )
        raise SystemExit(1)
