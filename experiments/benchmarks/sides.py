"""The cases: for each, our function and the plain one, named so that only a child imports them."""

import os
import resource
from pkgutil import resolve_name
from typing import NamedTuple

REMEDIES = ("none", "class_weight", "balanced_subsample", "smote", "undersample", "thresholds")


def _case(ours, plain, **options):
    return (ours, options), (plain, options)


def _evaluation(**options):
    return _case("commands:evaluate", "commands:plain_evaluate", **options)


def _start(*words):
    return "commands:start", {"words": words}


CASES = {
    "read": _case("commands:read", "commands:plain_read"),
    **{n: _case("selection:ours", "selection:lean", name=n) for n in ("nsga2", "gwo", "bat")},
    "nsga2-vs-genetic-opt": _case("selection:ours", "selection:genetic", name="nsga2"),
    **{
        name: _case("selection:ours", "selection:library", name=name)
        for name in ("mi", "lightgbm", "boruta")
    },
    **{f"remedy-{remedy}": _evaluation(remedy=remedy) for remedy in REMEDIES},
    **{f"protocol-{protocol}": _evaluation(protocol=protocol) for protocol in ("cv", "train")},
    "audit": _case("commands:audit", "commands:plain_audit"),
    "sweep": _case("commands:sweep", "commands:plain_sweep"),
    # These need the case `nsga2` before them.
    **{
        f"run-{interface}": _case("commands:run", "commands:plain_run", interface=interface)
        for interface in ("python", "cli", "mlflow")
    },
    "predict": (("commands:predict", {}), ("commands:predict", {"bare": True})),
    "help": (_start("-m", "ids_fs", "run", "--help"), _start("-c", "import pandas, sklearn.tree")),
}


class Timing(NamedTuple):
    seconds: float
    megabytes: int
    note: str


def call(side, folder):
    os.chdir(folder)
    os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{folder.parent / 'mlflow.db'}"
    function, options = side
    outcome = resolve_name(function)(**options)
    # The workers of joblib would keep this process waiting for five minutes.
    resolve_name("joblib.externals.loky:get_reusable_executor")().shutdown(kill_workers=True)
    seconds, note = outcome if isinstance(outcome, tuple) else (outcome, "")
    users = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    return Timing(seconds, max(resource.getrusage(who).ru_maxrss for who in users) // 1024, note)
