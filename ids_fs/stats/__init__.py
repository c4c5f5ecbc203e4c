"""Metrics, significance and stability; arrays only."""
