"""Protocols, efficiency and the result of a run."""
