"""The fitted pipeline: encoding, selection, remedy and classifier."""
