"""One thin module a command: options in, text or JSON out."""
