"""Raw flow columns to a matrix of numbers. Stored models carry this package and its imports."""

from ids_fs.data.encoding.encoder import FlowEncoder
from ids_fs.data.encoding.rules import LARGEST, Rule

__all__ = ["LARGEST", "FlowEncoder", "Rule"]
