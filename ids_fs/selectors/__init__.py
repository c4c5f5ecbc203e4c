"""Feature selectors as scikit-learn estimators, one a file."""
