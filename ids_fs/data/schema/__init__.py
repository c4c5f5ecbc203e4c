"""What each column is: how its cells are read, its role, its kind and its cost."""
