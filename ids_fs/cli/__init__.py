"""The `ids-fs` program, and what its commands share."""
