"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with a stage's name, its finished steps and its total steps."""


def silent(stage: str, done: int, total: int) -> None:
    """Report nothing."""
