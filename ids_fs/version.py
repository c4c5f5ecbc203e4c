"""The product version, which runs and models record."""

VERSION = "0.2.0"
