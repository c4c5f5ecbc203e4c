"""Command-line options, made from the models that declare them."""

from collections.abc import Callable, Collection, Mapping
from functools import wraps
from typing import Any, Literal, TypeVar, get_args, get_origin

import click
from pydantic.fields import FieldInfo

from ids_fs.cli.output import warn
from ids_fs.config.base import Options, flag, read_yaml

OptionsT = TypeVar("OptionsT", bound=Options)
CommandFunction = Callable[..., Any]


def options_of(
    model: type[Options], exclude: Collection[str] = (), hidden: Collection[str] = ()
) -> Callable[[CommandFunction], CommandFunction]:
    """Give a command `--config` and an option for each field; it receives only those given.

    The `hidden` options work, but are left out of `--help`.
    """
    fields = {name: field for name, field in model.model_fields.items() if name not in exclude}

    def decorate(callback: CommandFunction) -> CommandFunction:
        @wraps(callback)
        def with_given(**values: Any) -> Any:
            unset = {name for name in (*fields, "config") if values[name] is None}
            return callback(**{name: v for name, v in values.items() if name not in unset})

        command: CommandFunction = click.option(
            "--config",
            metavar="FILE",
            help="Read options from this YAML file. Those that you type override it.",
        )(with_given)
        for name, field in reversed(fields.items()):
            command = _option(name, field, name in hidden)(command)
        return command

    return decorate


def build(
    model: type[OptionsT], given: Mapping[str, Any], defaults: Mapping[str, Any] | None = None
) -> OptionsT:
    """Put the given options over `--config`, and that over the command's own `defaults`."""
    flags = {name: value for name, value in given.items() if value is not None}
    from_file = read_yaml(flags.pop("config")) if "config" in flags else {}
    options = model.layered({**(defaults or {}), **from_file}, flags)
    if ignored := options.ignored():
        warn(f"No effect with the other options: {', '.join(map(flag, ignored))}.")
    return options


def _option(
    name: str, field: FieldInfo, hidden: bool
) -> Callable[[CommandFunction], CommandFunction]:
    # Values stay text: the model alone parses and checks them.
    if field.annotation is bool:
        spelling = f"{flag(name)}/{flag('no_' + name)}"
        return click.option(spelling, name, default=None, help=_help(field), hidden=hidden)
    return click.option(flag(name), name, metavar=_metavar(field), help=_help(field), hidden=hidden)


def _metavar(field: FieldInfo) -> str:
    kinds = (field.annotation, *get_args(field.annotation))
    for kind in kinds:
        if get_origin(kind) is Literal:
            return "|".join(get_args(kind))
    return field.title or ("N" if int in kinds else "X" if float in kinds else "TEXT")


def _help(field: FieldInfo) -> str:
    parts = [field.description or ""]
    if field.default and not field.is_required():
        parts.append(f"[default: {'on' if field.default is True else field.default}]")
    return " ".join(parts)
