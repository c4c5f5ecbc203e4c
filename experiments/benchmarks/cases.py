"""Each case: our side, the plain side, and the inputs that it runs on unless told otherwise.

A side is named and not imported, so that only its own process loads its libraries.
"""

from typing import NamedTuple

ORDINARY = ("small", "ton_iot", "nsl_kdd", "unsw_nb15")
LARGE = ("dense", "ton_iot_x10")
FLOWS = (*ORDINARY, *LARGE)
STORES = ("store_of_splits", "store_of_seeds")
WIDE = ("planted", "levels")
_TWO = ("small", "ton_iot")
_REMEDIES = ("class_weight", "balanced_subsample", "smote", "undersample", "thresholds")


class Case(NamedTuple):
    ours: str
    plain: str
    inputs: tuple[str, ...]
    options: dict
    needs: str | None = None
    """A case whose findings this one reads."""
    released: bool = False
    """Whether the second side runs on the code of an earlier release."""


def _selector(name, plain, inputs):
    return Case("selection:ours", f"selection:{plain}", inputs, {"name": name})


def _evaluation(inputs, **options):
    return Case("stages:evaluate", "stages:plain_evaluate", inputs, options)


def _command(name, inputs, needs=None, **options):
    return Case(f"commands:{name}", f"commands:plain_{name}", inputs, options, needs)


def _beside_release(side, inputs, **options):
    return Case(side, side, inputs, options, released=True)


CASES = {
    "nsga2": _selector("nsga2", "lean", FLOWS),
    "gwo": _selector("gwo", "lean", FLOWS),
    "nsga2-merged": _selector("nsga2", "merged", FLOWS),
    "gwo-merged": _selector("gwo", "merged", FLOWS),
    "nsga2-released": _beside_release("commands:search", ("ton_iot",), selector="nsga2"),
    "gwo-released": _beside_release("commands:search", ("ton_iot",), selector="gwo"),
    "bat": _selector("bat", "lean", ORDINARY),
    "nsga2-wide": Case("wide:many_columns", "wide:few_columns", ("planted",), {}),
    "gwo-levels": Case("wide:on_levels", "wide:on_numbers", ("levels",), {}),
    "nsga2-genetic-opt": _selector("nsga2", "genetic", _TWO),
    **{name: _selector(name, "library", ORDINARY) for name in ("mi", "lightgbm", "boruta")},
    "holdout": _evaluation(FLOWS),
    "cv": _evaluation(_TWO, protocol="cv"),
    "train": _evaluation(FLOWS, protocol="train"),
    **{remedy: _evaluation(ORDINARY, remedy=remedy) for remedy in _REMEDIES},
    "read": Case("stages:read", "stages:plain_read", FLOWS, {}),
    "read-bare": Case("stages:read", "stages:bare_read", FLOWS, {}),
    "audit": Case("stages:audit", "stages:plain_audit", ORDINARY, {}),
    "model": Case("stages:logged_model", "stages:bare_classifier", ORDINARY, {}),
    **{
        f"run-{interface}": _command("run", _TWO, "nsga2", interface=interface)
        for interface in ("python", "cli", "mlflow")
    },
    "recipe": _beside_release("commands:recipe", ("ton_iot",)),
    "tracking": _command("tracking", FLOWS),
    "tracking-released": _beside_release("commands:added_by_tracking", _TWO),
    "sweep": _command("sweep", _TWO),
    "predict": _command("predict", ("small", "ton_iot", "ton_iot_x10")),
    "predict-lightgbm": _beside_release("commands:predict", ("ton_iot",), classifier="lightgbm"),
    "one-flow": _beside_release("stages:single_flows", ("ton_iot",), classifier="random_forest"),
    "one-flow-lightgbm": _beside_release(
        "stages:single_flows", ("ton_iot",), classifier="lightgbm"
    ),
    "compare": _command("compare", STORES),
    "compare-server": Case("server:compare", "commands:plain_compare", STORES, {}),
    "help": _command("start", ("small",), option="--help", status=0),
    "typo": _command("start", ("small",), option="--sed", status=2),
}
