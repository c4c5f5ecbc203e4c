"""The built-in selectors, remedies and classifiers. Choices, help and checks derive from here.

Estimators are given by name, so that a run imports only the libraries that it uses.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ids_fs import defaults


@dataclass(frozen=True)
class Builtin:
    description: str
    estimator: str | None = None


@dataclass(frozen=True)
class BuiltinSelector(Builtin):
    options: tuple[str, ...] = ()
    """The options of a run that apply to it. Each sets the parameter of the same name."""
    defaults: type | None = None
    """Its own values for options that the user leaves out."""


@dataclass(frozen=True)
class BuiltinRemedy(Builtin):
    """Its estimator, if it has one, is a sampler."""

    class_weight: Literal["balanced", "balanced_subsample"] | None = None
    tunes_thresholds: bool = False


@dataclass(frozen=True)
class BuiltinClassifier(Builtin):
    settings: Mapping[str, Any] = field(default_factory=dict)
    scaled: bool = False
    merges_copies: bool = True
    """Whether to give identical rows to the learner once, with their count as a weight."""
    is_forest: bool = False
    """A forest is large, and one fit uses all cores. Other classifiers gain little from threads,
    so the decision folds and the final fit run side by side."""
    other_settings: tuple[str, ...] = ()
    """Valid settings that the constructor does not list."""


_SEARCH = ("population", "generations", "tree_depth", "search_weights", "search_rows")
_SWARM = (*_SEARCH, "k", "penalty", "penalty_scale")
_NSGA2 = (
    *_SEARCH,
    *("pick", "restarts", "max_features", "cost_objective", "score_front"),
    *("crossover_rate", "mutation_flips", "density", "search_split"),
)
AUTO = "auto"
"""As a selector it chooses the classifier and the remedy too, unless the user names them."""
SELECTORS = {
    AUTO: BuiltinSelector(
        "chooses the subset, the classifier and the remedy",
        options=("max_features", "max_model_bytes", "search_rows"),
        defaults=defaults.Auto,
    ),
    "nsga2": BuiltinSelector(
        "a search for a small subset with good recall",
        "ids_fs.selectors.nsga2:NSGA2Selector",
        _NSGA2,
        defaults.Nsga2,
    ),
    "gwo": BuiltinSelector(
        "a grey wolf search for --k features",
        "ids_fs.selectors.grey_wolf:GreyWolfSelector",
        _SWARM,
        defaults.Swarm,
    ),
    "bat": BuiltinSelector(
        "a bat search for --k features", "ids_fs.selectors.bat:BatSelector", _SWARM, defaults.Swarm
    ),
    "mi": BuiltinSelector(
        "the --k features with the most mutual information",
        "ids_fs.selectors.mutual_info:MutualInfoSelector",
        ("k", "search_rows"),
        defaults.MutualInfo,
    ),
    "lightgbm": BuiltinSelector(
        "the --k features that LightGBM splits on most",
        "ids_fs.selectors.lightgbm:LightGBMSelector",
        ("k", "search_rows", "selector_trees"),
        defaults.LightGBM,
    ),
    "rfe": BuiltinSelector(
        "drops the least useful features until --k remain",
        "ids_fs.selectors.rfe:RFESelector",
        ("k", "search_rows", "selector_trees"),
        defaults.Rfe,
    ),
    "boruta": BuiltinSelector(
        "every feature that beats a shuffled one",
        "ids_fs.selectors.boruta:BorutaSelector",
        ("search_rows", "selector_trees"),
        defaults.Boruta,
    ),
    "random": BuiltinSelector(
        "--k features at random, as a control", "ids_fs.selectors.random:RandomSelector", ("k",)
    ),
    "all": BuiltinSelector("every feature, as a baseline"),
    "fixed": BuiltinSelector(
        "the subset that --features or --from-run gives", options=("features", "from_run")
    ),
}
PARAMETER_OPTIONS = {
    "max_rows": "search_rows",
    "n_estimators": "selector_trees",
    "max_depth": "tree_depth",
}
"""Parameters of the built-in selectors whose option has another name."""

REMEDIES = {
    "none": BuiltinRemedy("leaves the classes as they are"),
    "class_weight": BuiltinRemedy(
        "gives each class the same total weight", class_weight="balanced"
    ),
    "balanced_subsample": BuiltinRemedy(
        "does the same within each tree of a forest", class_weight="balanced_subsample"
    ),
    "smote": BuiltinRemedy(
        "adds synthetic rows to the smaller classes", "ids_fs.detector.resampling:FlowSMOTE"
    ),
    "undersample": BuiltinRemedy(
        "drops rows of the larger classes", "ids_fs.detector.resampling:FlowUnderSampler"
    ),
    "thresholds": BuiltinRemedy("tunes how readily each class is predicted", tunes_thresholds=True),
}

_FOREST = {"n_estimators": 80, "max_depth": 28}
_LIGHTGBM = {
    "n_estimators": 60,
    "learning_rate": 0.2,
    "max_delta_step": 2,  # At this rate, a rare class's leaves would overshoot.
    "feature_fraction_bynode": 0.6,
    "num_leaves": 48,
    "reg_lambda": 1.0,
    "max_bin": 1023,
    "min_data_in_bin": 1,
    # Together, these three make the model independent of the number of threads.
    "deterministic": True,
    "force_col_wise": True,
    "is_enable_sparse": False,
    "force_row_wise": False,
    "verbose": -1,
}
CLASSIFIERS = {
    # A fraction is a share of the total weight, so merged rows are drawn as their copies would be.
    "random_forest": BuiltinClassifier(
        "80 decision trees",
        "sklearn.ensemble:RandomForestClassifier",
        _FOREST | {"max_samples": 1.0},
        is_forest=True,
    ),
    "extra_trees": BuiltinClassifier(
        "80 trees with random cuts",
        "sklearn.ensemble:ExtraTreesClassifier",
        _FOREST,
        is_forest=True,
    ),
    "decision_tree": BuiltinClassifier("a single tree", "sklearn.tree:DecisionTreeClassifier"),
    # Without an L2 term, a rare class's tiny Hessians make the steps diverge. Early stopping
    # cannot split a class of one row.
    "hist_gradient_boosting": BuiltinClassifier(
        "scikit-learn's boosted trees, 100 rounds",
        "sklearn.ensemble:HistGradientBoostingClassifier",
        {"l2_regularization": 1.0, "early_stopping": False},
        merges_copies=False,
    ),
    "lightgbm": BuiltinClassifier(
        "LightGBM's boosted trees, 60 rounds",
        "lightgbm:LGBMClassifier",
        _LIGHTGBM,
        other_settings=("extra_trees", "path_smooth"),
    ),
    "logistic_regression": BuiltinClassifier(
        "a linear model", "sklearn.linear_model:LogisticRegression", {"max_iter": 300}, scaled=True
    ),
    # A flag that never varies within a class would otherwise veto that class outright. That
    # smoothing ignores weights, so merging would change it.
    "naive_bayes": BuiltinClassifier(
        "Gaussian naive Bayes",
        "sklearn.naive_bayes:GaussianNB",
        {"var_smoothing": 1e-3},
        scaled=True,
        merges_copies=False,
    ),
    "mlp": BuiltinClassifier(
        "a neural network with two hidden layers",
        "sklearn.neural_network:MLPClassifier",
        {"hidden_layer_sizes": (128, 64)},
        scaled=True,
        merges_copies=False,
    ),
}

BUILTINS: dict[str, Mapping[str, Builtin]] = {
    "selector": SELECTORS,
    "remedy": REMEDIES,
    "classifier": CLASSIFIERS,
}
"""By the option that names the method."""


def selectors_with(option: str) -> tuple[str, ...]:
    return tuple(name for name, selector in SELECTORS.items() if option in selector.options)


def selector_defaults(name: str) -> dict[str, float]:
    """By the names of the options, in which 0 means no limit."""
    own = SELECTORS[name].defaults if name in SELECTORS else None
    settings = {**vars(defaults.Thresholds), **(vars(own) if own else {})}
    return {option: value or 0 for option, value in settings.items() if not option.startswith("_")}


WRAPPERS = selectors_with("population")
SWARMS = selectors_with("penalty")
