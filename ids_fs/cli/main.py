"""The `ids-fs` program: finds the command, and turns errors into messages and exit statuses."""

import atexit
import errno
import gc
import io
import logging
import os
import sys
import traceback
from importlib import import_module
from typing import Any

import click

from ids_fs.cli.help import write_examples
from ids_fs.cli.launcher import as_typed
from ids_fs.cli.output import WarningHandler, note
from ids_fs.cli.signals import interruptible, signal_of
from ids_fs.errors import InputError
from ids_fs.tracking.connection.waiting import TIMEOUT_VARIABLE, USUAL_TIMEOUT
from ids_fs.tracking.errors import NotUploaded
from ids_fs.version import VERSION

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
COMMANDS = (
    "audit",
    "run",
    "remedy",
    "compare",
    "study",
    "sweep",
    "evaluate",
    "predict",
    "export",
    "upload",
)
FIRST_STEPS = {
    "Try it on the synthetic demo data": "ids-fs run",
    "Check your own labelled flows, whose classes are in the column type": (
        "ids-fs audit --data flows.csv --target type"
    ),
    "Get a detector for them; this prints the run's id": (
        "ids-fs run auto --data flows.csv --target type"
    ),
    "Classify new flows with it": "ids-fs predict RUN_ID new_flows.csv --output answers.csv",
}
# MLflow's own settings wait four minutes for a server that has gone.
_MLFLOW_DEFAULTS = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_BACKOFF_JITTER": "0.2",
    TIMEOUT_VARIABLE: USUAL_TIMEOUT,
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}


class Program(click.Group):
    """Imports a command's module only when it is asked for."""

    def main(self, *args: Any, **settings: Any) -> Any:
        if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows, a pipe has few characters.
            sys.stdout.reconfigure(errors="backslashreplace")
        # On Windows, click would turn a quoted glob into many arguments. Commands expand their own.
        return super().main(*args, windows_expand_args=False, **settings)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"ids_fs.cli.commands.{cmd_name}").command
        return command

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(formatter, "Where to start", FIRST_STEPS)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        return name, command, as_typed(command, rest) if command else rest

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with interruptible():
                return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, BrokenPipeError):
            raise
        except InputError as error:
            note(f"Error: {error}")
            ctx.exit(1 if isinstance(error, NotUploaded) else 2)
        except KeyboardInterrupt as error:
            note("Stopped.")
            ctx.exit(128 + signal_of(error))
        except Exception as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                note(f"Error: {error.strerror}. Make room, and give the command again.")
                ctx.exit(2)
            note(traceback.format_exc())  # Python's own would show the passwords in URLs.
            ctx.exit(1)


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="ids-fs")
def main() -> None:
    """Find the few flow features and the imbalance remedy that catch every attack class.

    Results are stored as MLflow runs: in mlflow.db in this folder, unless MLFLOW_TRACKING_URI
    names another store. `mlflow ui` shows them in a browser, and `ids-fs COMMAND --help` explains
    a command.
    """
    logging.getLogger("ids_fs").handlers = [WarningHandler()]
    # Hides MLflow's notes on a new store. Importing MLflow would reset a level, but not a filter.
    logging.getLogger("mlflow.store.db.utils").addFilter(lambda r: r.levelno >= logging.WARNING)
    os.environ.update(_MLFLOW_DEFAULTS | os.environ)
    # The libraries make a million lasting objects, and searching them for garbage takes seconds.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
