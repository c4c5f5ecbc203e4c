"""One module a command: the only code that wires the layers together."""
