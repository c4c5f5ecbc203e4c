"""The headings under which `--help` shows the options of a run, in any command that has them."""

from ids_fs.cli.help import Topics

RUN_TOPICS: Topics = {
    "Labels and columns": ("benign", "task", "label_from", "keep", "drop", "profile"),
    "Splitting and scoring": (
        "protocol",
        "split",
        "test",
        "test_size",
        "folds",
        "repeats",
        "split_seed",
        "seed",
    ),
    "The subset of features": (
        "k",
        "features",
        "from_run",
        "unit",
        "max_features",
        "max_model_bytes",
        "max_cost",
        "costs",
    ),
    "False alarms and rare classes": ("max_false_alarms", "recall_weight", "false_alarm_weight"),
    "The methods' own settings": (
        "classifier_params",
        "remedy_params",
        "selector_params",
        "search_rows",
        "selector_trees",
    ),
    "The searches nsga2, gwo and bat": (
        "population",
        "generations",
        "tree_depth",
        "search_weights",
    ),
    "Only for nsga2": (
        "pick",
        "restarts",
        "cost_objective",
        "score_front",
        "crossover_rate",
        "mutation_flips",
        "density",
        "search_split",
    ),
    "Only for gwo and bat": ("penalty", "penalty_scale"),
    "Storing the run": ("experiment", "log_model", "tuned_on"),
}
