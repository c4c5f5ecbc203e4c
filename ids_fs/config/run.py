"""The options of one run."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from ids_fs import defaults
from ids_fs.config.base import Names, Only, Sparse, digest_of
from ids_fs.config.data import FILE_OPTIONS, DataOptions
from ids_fs.config.methods import MethodName, MethodSettings, named_methods, references_in
from ids_fs.references import SourceCode
from ids_fs.registry import AUTO, BUILTINS, SELECTORS, selector_defaults, selectors_with

SEEDS = ("seed", "split_seed")
BOOKKEEPING = ("jobs", "experiment", "log_model")
"""Options that change no score."""

PAPER_SEARCH_ROWS = 30_000

_TUNED = Only("remedy", ("thresholds", AUTO))
_CV = Only("protocol", ("cv",))


def _for(option: str, *, promises: bool = False) -> Only:
    return Only("selector", selectors_with(option), promises)


def _by_selector(description: str, option: str) -> str:
    own = ((name, selector_defaults(name).get(option)) for name in SELECTORS)
    listed = ", ".join(f"{name} {value}" for name, value in own if value is not None)
    return f"{description} [default: {listed}]"


class RunConfig(DataOptions):
    """One run: data x split x selector x remedy x classifier x protocol x seed.

    The options are checked at once, and cannot be changed afterwards; `replace` gives a copy.

    Parameters
    ----------
    **options
        Those of `ids-fs run --help`, with underscores. `selector`, `remedy` and `classifier` also
        take an estimator.

    See Also
    --------
    DataOptions : The options that say which rows and columns to use.
    run : Evaluate a configuration and store it.

    Examples
    --------
    >>> from ids_fs import RunConfig
    >>> config = RunConfig(selector="mi", k=6, keep="dst_port")
    >>> config.replace(k=8).k, config.keep
    (8, ('dst_port',))
    """

    selector: MethodName = Field("nsga2", title="NAME", description="How features are chosen.")
    remedy: MethodName = Field(
        "none",
        title="NAME",
        description="What to do about rare classes. The selector auto chooses it unless you do.",
    )
    classifier: MethodName = Field(
        "random_forest",
        title="NAME",
        description="The model that is fitted on the chosen features. The selector auto chooses it "
        "unless you do.",
    )
    selector_params: Annotated[MethodSettings, Sparse] = Field(
        {}, title="SETTINGS", description="Settings of the selector, as name=value,name=value."
    )
    remedy_params: Annotated[MethodSettings, Sparse] = Field(
        {},
        title="SETTINGS",
        description="Settings of a remedy that resamples, such as k_neighbors=3.",
    )
    classifier_params: MethodSettings = Field(
        {},
        title="SETTINGS",
        description="Settings of the classifier under its library's names, such as "
        "n_estimators=200,max_depth=8.",
    )
    recall_weight: Annotated[float, _TUNED] = Field(
        0.3,
        ge=0,
        description="For thresholds and auto: how much the recall of the worst class counts, "
        "where macro-F1 counts 1.",
    )
    false_alarm_weight: Annotated[float | None, _TUNED, Sparse] = Field(
        None,
        ge=0,
        description="For thresholds and auto: how much the false-alarm rate counts against "
        f"macro-F1. [default: {defaults.Thresholds.false_alarm_weight}; "
        f"auto {defaults.Auto.false_alarm_weight}]",
    )
    max_false_alarms: Annotated[float | None, Sparse] = Field(
        None,
        gt=0,
        lt=1,
        description="The largest share of benign flows that may raise an alert, such as 0.001.",
    )
    protocol: Literal["holdout", "cv", "train", "zero_day"] = Field(
        "holdout",
        description="How the detector is scored. holdout scores it once, on held-out rows. cv "
        "selects, fits and scores again in each fold of a cross-validation. train "
        "only selects, and never looks at the held-out rows. zero_day is holdout, "
        "repeated with each attack left out of training.",
    )
    folds: Annotated[int, _CV] = Field(5, ge=2, description="The number of folds of --protocol cv.")
    repeats: Annotated[int, _CV] = Field(
        2, ge=1, description="How often --protocol cv is repeated with new folds."
    )
    unit: Literal["column", "encoded"] = Field(
        "column", description="Select whole columns, or single one-hot features, such as proto_tcp."
    )
    k: Annotated[int, _for("k", promises=True)] = Field(
        defaults.K,
        ge=1,
        description=f"How many features to keep, for {', '.join(selectors_with('k'))}.",
    )
    features: Annotated[Names, _for("features", promises=True)] = Field(
        (), title="NAMES", description="For fixed: the features to keep, with commas between them."
    )
    from_run: Annotated[str | None, _for("from_run", promises=True)] = Field(
        None, title="RUN_ID", description="For fixed: keep the features that this run selected."
    )
    tuned_on: str | None = Field(
        None,
        description="A sweep writes this into its winner's config.yaml, to record the data and "
        "split that tuned the options. You need not set it.",
    )
    max_cost: float | None = Field(
        None,
        ge=0,
        description="The most that the features may cost to extract; see --costs. 0 allows only "
        "the free columns, which packet headers give.",
    )
    pick: Annotated[Literal["compact", "best_f1", "best_worst"], _for("pick", promises=True)] = (
        Field(
            "compact",
            description="Which subset to use: the smallest that is about as good as the "
            "best, the one with the best macro-F1, or the one with the best recall of "
            "its worst class.",
        )
    )
    restarts: Annotated[int, _for("restarts")] = Field(
        1, ge=1, description="Search this often, and keep the features that most searches pick."
    )
    max_features: Annotated[int | None, _for("max_features", promises=True)] = Field(
        None, ge=1, description="For auto and nsga2: the most features to keep."
    )
    max_model_bytes: Annotated[int | None, _for("max_model_bytes", promises=True)] = Field(
        None, ge=1, description="For auto: the largest size of the stored detector."
    )
    cost_objective: Annotated[bool, _for("cost_objective", promises=True)] = Field(
        False, description="Also search for subsets that are cheap to extract."
    )
    score_front: Annotated[
        bool, _for("score_front", promises=True), Only("protocol", ("holdout",), promises=True)
    ] = Field(
        False,
        description="Also score every subset that no other beats (the Pareto front), with the "
        "search's tree and with the classifier.",
    )
    population: Annotated[int | None, _for("population")] = Field(
        None,
        ge=3,
        description=_by_selector("The number of subsets in each generation.", "population"),
    )
    generations: Annotated[int | None, _for("generations")] = Field(
        None, ge=1, description=_by_selector("The number of generations.", "generations")
    )
    crossover_rate: Annotated[float, _for("crossover_rate")] = Field(
        defaults.Nsga2.crossover_rate,
        ge=0,
        le=1,
        description="The chance that a new subset follows its second parent on a feature.",
    )
    mutation_flips: Annotated[float, _for("mutation_flips")] = Field(
        defaults.Nsga2.mutation_flips,
        ge=0,
        description="How many features of a new subset are switched at random, on average.",
    )
    density: Annotated[float, _for("density")] = Field(
        defaults.Nsga2.density,
        gt=0,
        le=1,
        description="The share of all features that each first subset holds.",
    )
    penalty: Annotated[Literal["adaptive", "fixed", "none"], _for("penalty")] = Field(
        "adaptive",
        description="How much a subset loses for correlated features. The weight falls from 0.05 "
        "to 0.005 during the search, stays at 0.01, or is 0.",
    )
    penalty_scale: Annotated[float, _for("penalty_scale")] = Field(
        1.0, ge=0, description="Multiplies the weight of --penalty."
    )
    tree_depth: Annotated[int | None, _for("tree_depth")] = Field(
        None,
        ge=0,
        description=_by_selector(
            "The depth of the decision tree that scores each subset; 0 is no limit.", "tree_depth"
        ),
    )
    search_split: Annotated[Literal["folds", "paper"], _for("search_split")] = Field(
        "folds",
        description="Score each subset on three folds of the training rows, or on one 60/40 split "
        "of a sample of them.",
    )
    search_weights: Annotated[Literal["auto", "balanced", "none"], _for("search_weights")] = Field(
        "auto",
        description="Whether that tree gives all classes equal weight. auto does so for gwo and "
        "bat, and whenever there is a remedy.",
    )
    search_rows: Annotated[int | None, _for("search_rows")] = Field(
        None,
        ge=100,
        description=_by_selector(
            "With more training rows than this, select on a sample of them.", "search_rows"
        ),
    )
    selector_trees: Annotated[int | None, _for("selector_trees")] = Field(
        None,
        ge=1,
        description=_by_selector("The selector's boosting rounds, or trees.", "selector_trees"),
    )
    log_model: bool = Field(
        True, description="Store the fitted detector, which predict, evaluate and export need."
    )

    def setting(self, option: str) -> Any:
        """An option's value, with the selector's own default where the user gave none."""
        value = getattr(self, option)
        if value is not None:
            return value
        if option == "search_rows" and self.selector == "nsga2" and self.search_split == "paper":
            return PAPER_SEARCH_ROWS
        return selector_defaults(self.selector).get(option)

    def resolved(self) -> dict[str, Any]:
        """Every option that applies, as plain data from which the same run can be made."""
        return {
            name: self.setting(name) if value is None else value
            for name, value in self.model_dump(mode="json").items()
            if self.is_stored(name)
        }

    def digest(self) -> str:
        """Identifies the options that can change a score."""
        options = {name: v for name, v in self.resolved().items() if name not in BOOKKEEPING}
        # Where a file lies changes nothing, and what it holds has a digest of its own.
        for name in filter(options.get, FILE_OPTIONS):
            options[name] = Path(options[name]).expanduser().resolve().name
        return digest_of(options | ({"code": self.code_digest} if self.code_digest else {}))

    @property
    def methods(self) -> list[Any]:
        """The selector, the remedy and the classifier, each followed by its settings."""
        return [getattr(self, name) for role in BUILTINS for name in (role, f"{role}_params")]

    @property
    def sources(self) -> list[SourceCode]:
        """The code behind the methods that are not built in."""
        references = references_in(self.methods)
        return list(dict.fromkeys(code for each in references for code in each.sources))

    @property
    def code_digest(self) -> str:
        """Identifies that code; empty if there is none."""
        return digest_of([code.text for code in self.sources]) if self.sources else ""

    @model_validator(mode="before")
    @classmethod
    def _name_methods(cls, options: dict[str, Any]) -> dict[str, Any]:
        return named_methods(options)

    @model_validator(mode="after")
    def _leave_to_auto(self) -> Self:
        for role in ("remedy", "classifier"):
            if self.selector == AUTO and role not in self.model_fields_set:
                vars(self)[role] = AUTO  # It stays unset, so another selector gets the default.
            if getattr(self, role) == AUTO and self.selector != AUTO:
                raise ValueError(f"Only the selector auto chooses a {role}. Name one with --{role}")
            if getattr(self, role) == AUTO and getattr(self, f"{role}_params"):
                raise ValueError(f"--{role}-params needs a {role}. Name one with --{role}")
        return self

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.selector == "fixed" and not (self.features or self.from_run):
            raise ValueError("The selector fixed needs --features or --from-run")
        if self.test is not None and self.protocol == "cv":
            raise ValueError("--protocol cv makes its own test folds. Leave out --test")
        return self


def option_defaults(selector: str) -> dict[str, Any]:
    """The value of every option that a run of this selector leaves alone."""
    common = {name: field.default for name, field in RunConfig.model_fields.items()}
    chosen = {"remedy": AUTO, "classifier": AUTO} if selector == AUTO else {}
    return common | selector_defaults(selector) | chosen
