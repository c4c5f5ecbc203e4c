"""The tree kernel: grows scikit-learn's Gini tree on a subset, and only scores it."""
