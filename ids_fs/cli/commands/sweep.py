"""`ids-fs sweep`."""

from typing import TYPE_CHECKING, Any

import click

from ids_fs.cli import startup
from ids_fs.cli.help import Command
from ids_fs.cli.options import build, options_of
from ids_fs.cli.output import json_option, link_to, print_json, progress_display, say
from ids_fs.cli.topics import RUN_TOPICS
from ids_fs.jobs.sweep.options import SweepConfig

if TYPE_CHECKING:
    from ids_fs.jobs.sweep.job import SweepOutcome

_OF_OTHER_SELECTORS = ("features", "from_run", "selector_trees", "folds", "repeats")


@click.command(
    cls=Command,
    main_options=("data", "target", "trials", "evaluations", "remedy", "classifier"),
    methods=("remedy", "classifier"),
    topics={"The sweep": ("space", "size_weight", "storage", "study_name"), **RUN_TOPICS},
    examples={
        "Try a very short sweep": "ids-fs sweep gwo --data flows.csv --trials 3 --evaluations 60",
        "Go on with it for one more trial": (
            "ids-fs sweep gwo --data flows.csv --trials 4 --evaluations 60"
        ),
    },
)
@click.argument("selector", required=False)
@options_of(SweepConfig, exclude=("selector", *_OF_OTHER_SELECTORS), hidden=("max_model_bytes",))
@json_option
def command(as_json: bool, **given: Any) -> None:
    """Tune the settings of a feature search.

    SELECTOR is nsga2 (the default), gwo or bat. Each trial tries other settings, on training rows
    only, and the best are then scored as an ordinary run. Options that you give are not tuned.

    Repeat a command to go on with a sweep that was stopped, or to help one that is running.
    """
    config = build(SweepConfig, given)
    startup.postpone_garbage_collection()
    startup.prepare_for_skops()
    with progress_display() as progress:
        import optuna

        from ids_fs.jobs.sweep.job import sweep

        optuna.logging.set_verbosity(optuna.logging.WARNING)  # It announces every study it makes.
        outcome = sweep(config, progress=progress)
    if as_json:
        print_json(_as_json(outcome))
    else:
        say(_as_text(outcome))


def _as_json(outcome: "SweepOutcome") -> dict[str, object]:
    result, winner = outcome.result, outcome.winner
    return {
        "run_id": outcome.run_id,
        "experiment_id": outcome.experiment_id,
        "url": outcome.url,
        "study_name": result.name,
        "storage": outcome.storage,
        "objective": result.objective,
        "best_trial": result.best.number,
        "best_params": result.best.params,
        "best_value": result.best.value,
        "gain": result.gain,
        "importances": result.importances,
        "trials": [
            {"number": t.number, "params": t.params, "value": t.value, "pruned": t.pruned}
            for t in result.trials
        ],
        "winner": {"run_id": winner.run_id, "url": winner.url, "metrics": winner.metrics},
    }


def _as_text(outcome: "SweepOutcome") -> str:
    from ids_fs.config.base import flag
    from ids_fs.jobs.sweep.report import verdict
    from ids_fs.rendering.tables import cell

    result, winner = outcome.result, outcome.winner
    synthetic = " (synthetic data)" if result.data.synthetic else ""
    return "\n".join(
        [
            f"sweep {result.base.selector} · {result.data.name}{synthetic}",
            verdict(result),
            "",
            "Winner  " + " ".join(f"{flag(k)} {v}" for k, v in result.best.params.items()),
            "        " + " · ".join(f"{k} {cell(v)}" for k, v in winner.headline.items()),
            *([f"        OPTIMISTIC: {winner.optimistic}"] if winner.optimistic else []),
            f"        Run {winner.run_id}",
            f"Trials  {result.name} in {outcome.storage}",
            "",
            f"Sweep {outcome.run_id}",
            link_to(outcome.url, outcome.store.ui_command),
        ]
    )
