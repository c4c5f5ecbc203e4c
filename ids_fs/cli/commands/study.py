"""`ids-fs study`."""

from functools import partial
from typing import Any

import click

from ids_fs.cli.help import Command
from ids_fs.cli.options import options_of
from ids_fs.cli.output import json_option, link_to, note, print_json, progress_display, say, wrapped
from ids_fs.config import RunConfig


@click.command(
    cls=Command,
    main_options=("output", "data", "jobs"),
    examples={
        "Run the file above on the synthetic demo data": "ids-fs study sizes.yaml",
        "Run it on your file, and keep the report in a folder": (
            "ids-fs study sizes.yaml --data flows.csv --output report"
        ),
    },
)
@click.argument("file")
@click.option("--scheduler", metavar="ADDRESS", help="Compute on the Dask cluster at this address.")
@click.option("--output", metavar="DIR", help="Also write the report and tables to this folder.")
@options_of(RunConfig, hidden=RunConfig.model_fields.keys() - {"data", "jobs", "experiment"})
@json_option
def command(
    file: str, scheduler: str | None, output: str | None, as_json: bool, **given: Any
) -> None:
    """Make many runs from one YAML file, and compare them.

    Each step of FILE holds options of `ids-fs run`, and a list gives one run for each value. This
    file, sizes.yaml, makes three runs:

    \b
        defaults: {classifier: decision_tree}
        steps:
          full: {selector: all}
          filter: {selector: mi, k: [4, 8]}
        comparisons:
          - {title: Sizes, steps: [full, filter], baseline: full}

    Runs that are already stored are not made again. You can give any option of `ids-fs run` here,
    and it overrides the file's defaults.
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
