"""Dataset profiles, reading, column roles, encoding, splits and the demo data."""
