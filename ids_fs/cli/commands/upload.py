"""`ids-fs upload`."""

import click

from ids_fs.cli.output import json_option, note, print_json, say


@click.command()
@click.option("--move", is_flag=True, help="Put results made for another store into this one.")
@json_option
def command(move: bool, as_json: bool) -> None:
    """Upload the results that were kept on disk because the store had gone."""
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
