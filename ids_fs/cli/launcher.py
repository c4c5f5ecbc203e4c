"""Rewrites the arguments of MLflow's launcher as a person would have typed them.

`-P name=value` always arrives as `--name value`: with underscores, with a value even for a
flag, and also where the command takes a positional argument.
"""

from collections import deque

import click

_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def as_typed(command: click.Command, args: list[str]) -> list[str]:
    """Respell options, turn `--flag false` into `--no-flag`, and move named arguments last."""
    options = {
        spelling: param
        for param in command.params
        if isinstance(param, click.Option)
        for spelling in (*param.opts, *param.secondary_opts)
    }
    arguments = {
        _respell(f"--{param.name}"): param
        for param in command.params
        if isinstance(param, click.Argument)
    }
    typed: list[str] = []
    named: dict[str, list[str]] = {}
    rest = deque(args)
    while rest and rest[0] != "--":
        word = rest.popleft()
        name, equals, value = word.partition("=")
        if not name.startswith("--"):
            typed.append(word)
            continue
        name = _respell(name)
        is_flag = name in options and options[name].is_flag
        if equals and is_flag and value.lower() not in _BOOLEANS:
            typed.append(word)  # For click to refuse.
            continue
        if equals:
            rest.appendleft(value)
        if is_flag:
            typed += _flag(options[name], name, rest)
        elif name not in options and name in arguments and rest:
            value = rest.popleft()
            named[name] = value.replace(",", " ").split() if arguments[name].nargs < 0 else [value]
        else:
            typed += [name, rest.popleft()] if rest and (equals or name in options) else [name]
    return [*typed, *rest, *(value for name in arguments for value in named.get(name, []))]


def _respell(name: str) -> str:
    return name.replace("_", "-")


def _flag(option: click.Option, name: str, rest: deque[str]) -> list[str]:
    """Take the next word only if it is a boolean, so that `--json nsga2` keeps its selector."""
    wanted = _BOOLEANS[rest.popleft().lower()] if rest and rest[0].lower() in _BOOLEANS else True
    opposite = option.secondary_opts if name in option.opts else option.opts
    return [name] if wanted else opposite[:1]
