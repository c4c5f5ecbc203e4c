"""The error that users can cure."""


class InputError(ValueError):
    """Bad input. Its message names the cause and the cure, and is shown without a traceback."""
