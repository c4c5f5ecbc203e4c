"""`ids-fs predict`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.output import json_option, note, print_json, printable, progress_display, warn
from ids_fs.jobs.deploy.options import TRUST_HELP
from ids_fs.progress import silent

if TYPE_CHECKING:
    from ids_fs.jobs.deploy.predict import Prediction


@click.command(
    cls=Command,
    main_options=("output", "passed", "alerts"),
    examples={
        "Write each flow's class to a file": (
            "ids-fs predict RUN_ID new_flows.csv --output answers.csv"
        ),
        "Print only the alerts, with their addresses": (
            "ids-fs predict RUN_ID new_flows.csv --alerts --pass src_ip,dst_ip"
        ),
    },
)
@click.argument("model")
@click.argument("file")
@click.option(
    "--output", metavar="FILE", help="Write to this CSV or .parquet file instead of printing CSV."
)
@click.option(
    "--pass",
    "passed",
    metavar="COLUMNS",
    help="Copy these columns of FILE into the answers, such as ts,uid.",
)
@click.option("--alerts", is_flag=True, help="Leave out the flows that are called benign.")
@click.option(
    "--profile",
    metavar="NAME|FILE",
    help="For a file without a header: the dataset or YAML profile that names its columns.",
)
@click.option("--trust", metavar="TYPES", help=TRUST_HELP)
@json_option
def command(
    model: str,
    file: str,
    output: str | None,
    passed: str | None,
    alerts: bool,
    profile: str | None,
    trust: str | None,
    as_json: bool,
) -> None:
    """Classify new flows with a stored detector.

    MODEL is the id that `ids-fs run` printed, or the start of it, or an MLflow model address such
    as models:/gateway@champion.

    FILE is a file, a folder or a quoted glob. With - as FILE, each line of standard input is
    answered as it arrives:

    \b
        tail -F conn.log | ids-fs predict MODEL - --pass ts,uid --alerts
    """
    target = Path(output).expanduser() if output and output != "-" else None
    if as_json and not target:
        raise click.UsageError("--json prints only the counts, so it needs --output.")
    live = file == "-"
    if not live:
        startup.postpone_garbage_collection()
    startup.prepare_for_skops()

    from ids_fs.jobs.deploy.output import check_output, write_csv, write_file
    from ids_fs.jobs.deploy.predict import Prediction

    if target:
        check_output(target, file)
    job = Prediction(model, profile, trust, passed or "", alerts)
    answerer = job.answerer
    # A bar would be drawn among the answers on a terminal.
    shows_progress = not live and (target or not sys.stdout.isatty())
    try:
        with progress_display() if shows_progress else nullcontext(silent) as progress:
            pieces = job.live.answers(sys.stdin.buffer) if live else job.of_files(file, progress)
            if target:
                write_file(pieces, answerer.columns, target, live=live)
            else:
                write_csv(pieces, answerer.columns, _print)
    except KeyboardInterrupt:
        if live:  # This is how a stream usually ends.
            _sum_up(job, None)
        raise
    _sum_up(job, output if as_json else None)


def _print(text: bytes) -> None:
    click.echo(printable(text.decode()) if sys.stdout.isatty() else text, nl=False)


def _sum_up(job: "Prediction", json_output: str | None) -> None:
    job.answerer.finish()
    flows, bad_lines = job.answerer.flows, job.live.bad_lines
    counts = dict((+job.answerer.counts).most_common())
    if bad_lines:
        warn(f"Skipped {bad_lines:,} bad line(s).")
    if json_output:
        print_json(
            {"rows": flows, "classes": counts, "bad_lines": bad_lines, "output": json_output}
        )
    else:
        shares = ", ".join(f"{name} {count:,}" for name, count in counts.items())
        note(f"Classified {flows:,} flows: {shares}".removesuffix(": "))
