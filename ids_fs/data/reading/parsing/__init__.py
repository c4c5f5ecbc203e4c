"""From the bytes of one file to columns of raw cells. Text stays text until a schema reads it."""
