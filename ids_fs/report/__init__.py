"""Figures, tables and self-contained pages, drawn from plain results."""
