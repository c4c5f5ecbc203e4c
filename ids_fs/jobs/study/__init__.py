"""Runs a study file: checks it, computes what the store lacks, and writes one report."""
