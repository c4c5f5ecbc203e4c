"""What `predict`, `evaluate` and `export` share among their options."""

TRUST_HELP = (
    "If the detector holds classes of your own, name them here to let them be loaded, as "
    "module:Name or file.py:Name."
)
