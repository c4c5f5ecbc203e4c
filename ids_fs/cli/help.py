"""Lays out `--help`: the main options first, the others by topic, and examples last."""

from collections.abc import Mapping, Sequence
from typing import Any

import click

from ids_fs.registry import BUILTINS

Topics = Mapping[str, Sequence[str]]
"""Options' names by heading. An option stands under the first heading that names it."""

_NAME_WIDTH = 22
_METHOD_HEADINGS = {"selector": "Selectors", "remedy": "Remedies", "classifier": "Classifiers"}


class Command(click.Command):
    """`methods` are the roles whose choices are listed. `examples` are commands by purpose."""

    def __init__(
        self,
        *args: Any,
        examples: Mapping[str, str],
        main_options: Sequence[str] = (),
        methods: Sequence[str] = (),
        topics: Topics | None = None,
        **settings: Any,
    ) -> None:
        super().__init__(*args, **settings)
        self.examples, self.main_options = examples, main_options
        self.methods, self.topics = methods, topics or {}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rest = {
            str(param.name): record
            for param in self.get_params(ctx)
            if isinstance(param, click.Option) and (record := param.get_help_record(ctx))
        }
        _write_list(formatter, "Main options", [rest.pop(name) for name in self.main_options])
        for role in self.methods:
            choices = [(name, row.description) for name, row in BUILTINS[role].items()]
            own = ("module:Name", "a class of your own, also as file.py:Name")
            _write_list(formatter, _METHOD_HEADINGS[role], [*choices, own])
        for heading, names in self.topics.items():
            _write_list(formatter, heading, [rest.pop(name) for name in names if name in rest])
        _write_list(
            formatter, "Other options" if self.main_options else "Options", [*rest.values()]
        )

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_examples(formatter, "Examples", self.examples)


def write_examples(
    formatter: click.HelpFormatter, heading: str, examples: Mapping[str, str]
) -> None:
    with formatter.section(heading):
        for purpose, command in examples.items():
            formatter.write_text(f"{purpose}:")
            formatter.write(f"    {command}\n")  # Unwrapped, so that it can be pasted.


def _write_list(formatter: click.HelpFormatter, heading: str, rows: list[tuple[str, str]]) -> None:
    if rows:
        with formatter.section(heading):
            # Padded, so that the texts of all sections start in one column.
            formatter.write_dl(
                [(name.ljust(_NAME_WIDTH), text) for name, text in rows], _NAME_WIDTH
            )
