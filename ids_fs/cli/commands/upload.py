"""`ids-fs upload`."""

import click

from ids_fs.cli.help import Command
from ids_fs.cli.output import json_option, note, print_json, say


@click.command(
    cls=Command,
    examples={"Send whatever is waiting": "ids-fs upload"},
)
@click.option("--move", is_flag=True, help="Also send results that were made for another store.")
@json_option
def command(move: bool, as_json: bool) -> None:
    """Send the results that could not be stored earlier.

    If the MLflow server goes away during a command, the result is kept on this machine. Once the
    server is back, this sends it to the store that MLFLOW_TRACKING_URI names.
    """
    from ids_fs.tracking.sending.upload import upload

    uploads = upload(move=move)
    if as_json:
        print_json({"run_ids": list(uploads.sent), "left": uploads.left})
    elif uploads.sent or uploads.left:
        for url in uploads.sent.values():
            say(f"Uploaded {url}")
    else:
        say("No result is waiting.")
    for folder, reason in uploads.left.items():
        note(f"Still waiting: {folder}. {reason}")
    if uploads.left:
        raise click.exceptions.Exit(1)
