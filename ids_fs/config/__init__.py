"""Typed, frozen options. Each is declared once, with its choices, default and help."""

from ids_fs.config.data import DataOptions
from ids_fs.config.run import RunConfig

__all__ = ["DataOptions", "RunConfig"]
