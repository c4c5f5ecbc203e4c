"""From probabilities to answers: the rule, and how its weights and its threshold are set."""
