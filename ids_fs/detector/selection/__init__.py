"""Builds and runs the selector of a run, and scores its subsets again on other rows."""
