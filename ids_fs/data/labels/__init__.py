"""Which columns are labels, which of them is the target, and the class of each row."""
