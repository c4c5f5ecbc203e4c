"""The subset scorer, its tree kernel and the optimisers; arrays only."""
