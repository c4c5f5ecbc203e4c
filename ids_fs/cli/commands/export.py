"""`ids-fs export`."""

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.output import json_option, print_json, progress_display, say, warn, wrapped
from ids_fs.jobs.deploy.options import TRUST_HELP


@click.command(
    cls=Command,
    main_options=("format", "output"),
    examples={
        "Write C source for a gateway": "ids-fs export RUN_ID --format c --output gateway",
        "Write an ONNX model, which needs the extra ids-fs[onnx]": (
            "ids-fs export RUN_ID --format onnx"
        ),
    },
)
@click.argument("model")
@click.option(
    "--format",
    type=click.Choice(["onnx", "c"], case_sensitive=False),
    default="onnx",
    show_default=True,
    help="onnx takes every built-in classifier; c takes only those made of trees.",
)
@click.option(
    "--output", metavar="DIR", default="detector", show_default=True, help="The folder to write."
)
@click.option("--trust", metavar="TYPES", help=TRUST_HELP)
@json_option
def command(model: str, format: str, output: str, trust: str | None, as_json: bool) -> None:
    """Write a stored detector as C or ONNX, to run without Python.

    MODEL is the id that `ids-fs run` printed, or the start of it, or an MLflow model address such
    as models:/gateway@champion.

    The export is checked, and is written only if it answers as the detector does.
    """
    startup.postpone_garbage_collection()
    startup.prepare_for_skops()
    from ids_fs.jobs.deploy.export.job import export

    with progress_display() as progress:
        done = export(model, format, output, trust=trust, progress=progress)
    files, check = list(map(str, done.files)), done.check
    if not check.complete:
        warn(check.method)
    if as_json:
        checked = {"flows": check.flows, "method": check.method, "complete": check.complete}
        print_json(
            {"run_id": done.run_id, "files": files, "page": str(done.page), "check": checked}
        )
        return
    say(f"Wrote {', '.join(files)}.")
    if check.complete:
        say(wrapped(f"{check.method} It matched the detector on {check.flows:,} synthetic flows."))
    say(f"Its inputs, scores and use: {done.page}")
