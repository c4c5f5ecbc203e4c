"""What commands print: results on standard output; progress and warnings on standard error."""

import json
import logging
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import click

from ids_fs.progress import Progress
from ids_fs.tracking.redaction import redact

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object instead of the summary."
)

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Text without passwords, and without characters that would steer the terminal."""
    return _CONTROL_CHARACTERS.sub("\N{REPLACEMENT CHARACTER}", redact(text))


def say(text: str = "") -> None:
    click.echo(printable(text))


def note(text: str) -> None:
    # `sys.stderr` is looked up now, because a progress display may have replaced it.
    click.echo(printable(text), file=sys.stderr)


def warn(text: str) -> None:
    note(f"Warning: {text}")


def wrapped(text: str, label: str = "", indent: int = 0) -> str:
    """Text to the terminal's width, whose later lines start after the label or the indent."""
    return textwrap.fill(
        text,
        min(shutil.get_terminal_size((100, 0)).columns, 120),
        initial_indent=label,
        subsequent_indent=" " * (len(label) + indent),
        break_long_words=False,
        break_on_hyphens=False,
    )


def link_to(url: str, ui_command: str | None) -> str:
    """A link into MLflow's UI, with the command that serves it if one is needed."""
    return f"{url}\nTo open the link, start the UI: {ui_command}" if ui_command else url


def print_json(content: Mapping[str, object]) -> None:
    click.echo(json.dumps(content, indent=2, allow_nan=False))


class WarningHandler(logging.Handler):
    """Shows the package's logged warnings as the command's own."""

    def emit(self, record: logging.LogRecord) -> None:
        (warn if record.levelno >= logging.WARNING else note)(record.getMessage())


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere a line for each stage and each quarter of it."""
    if not sys.stderr.isatty():
        yield _progress_lines()
        return

    from rich import progress
    from rich.console import Console

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=4,
    ) as bar:
        task = bar.add_task("Starting")
        yield lambda stage, done, total: bar.update(
            task, description=printable(stage), completed=done, total=max(total, 1)
        )


def _progress_lines() -> Progress:
    last: tuple[str, int] | None = None

    def show(stage: str, done: int, total: int) -> None:
        nonlocal last
        now = (stage, 4 * done // total if total > 1 else 0)
        if now != last:
            note(f"{stage} {done}/{total}" if total > 1 else stage)
        last = now

    return show
