"""A sweep's runs in the tracking store: itself, its trials and its winner, each exactly once.

The sweep's storage is the authority. The store is asked what it lacks, so a trial that finished
just before a crash is logged by the next command.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from ids_fs.config import RunConfig
from ids_fs.data.dataset import DataSummary
from ids_fs.jobs.sweep.report import settings_text, trial_verdict
from ids_fs.jobs.sweep.result import SweepResult, Trial
from ids_fs.jobs.sweep.shared_study import SharedStudy
from ids_fs.jobs.sweep.space import Space
from ids_fs.rendering.description import describe
from ids_fs.tracking import links, schema
from ids_fs.tracking.errors import NotUploaded
from ids_fs.tracking.names import name_on_data
from ids_fs.tracking.reader import RunRecord, get_run, tagged_runs
from ids_fs.tracking.sending.upload import upload_tagged
from ids_fs.tracking.store import Store
from ids_fs.tracking.writer import OpenRun, open_run


@dataclass(frozen=True)
class SweepRuns:
    """Its methods must be called while the study is locked."""

    parent: OpenRun
    experiment: str
    base: RunConfig
    tags: Mapping[str, str]

    @property
    def link_to_sweep(self) -> dict[str, str]:
        return {"Open the sweep": links.run_page(self.parent.experiment_id, self.parent.run_id)}

    def links_from_sweep(self, winner_id: str | None) -> dict[str, str]:
        experiment = self.parent.experiment_id
        trials = f"tags.`{schema.PARENT_TAG}` = '{self.parent.run_id}'"
        places = {"List the trials": links.run_list([experiment], trials)}
        if winner_id:
            places["Open the winner's run"] = links.run_page(experiment, winner_id)
        return places

    def tags_of(self, trial: Trial) -> dict[str, str]:
        return {**self.tags, schema.TRIAL_TAG: str(trial.number)}

    def log_trial(self, trial: Trial) -> None:
        """If the server has gone, the trial waits on disk and the sweep goes on."""
        settings = settings_text(trial)
        with (
            suppress(NotUploaded),
            open_run(
                self.parent.store,
                "trial",
                f"trial {trial.number}{' (pruned)' if trial.pruned else ''} · {settings}",
                self.experiment,
                params=schema.config_params(self.base.replace(**trial.params).resolved()),
                tags={**self.tags_of(trial), schema.PRUNED_TAG: trial.pruned},
                parent=self.parent.run_id,
                computed=True,
                seconds=trial.seconds,
            ) as run,
        ):
            metrics = {"value": trial.value, **trial.metrics}
            run.log(
                metrics={f"trial/{key}": value for key, value in metrics.items()},
                series={"trial/checkpoint": trial.checkpoints},
            )
            describe(run, [trial_verdict(trial)], self.link_to_sweep)

    def catch_up(self, result: SweepResult) -> None:
        """Log the trials that the store lacks, and gather those under an earlier sweep run."""
        store = self.parent.store
        upload_tagged(store, schema.SWEEP_TAG, self.tags[schema.SWEEP_TAG])
        logged = {int(run.tags[schema.TRIAL_TAG]): run for run in self._find("trial")}
        for trial in result.trials:
            if trial.number not in logged:
                self.log_trial(trial)
            elif logged[trial.number].tags.get(schema.PARENT_TAG) != self.parent.run_id:
                store.set_tag(logged[trial.number].run_id, schema.PARENT_TAG, self.parent.run_id)

    def stored_winner(self, best: Trial) -> RunRecord | None:
        """The best trial's complete run, if another process or command has made it."""
        wanted = {schema.TRIAL_TAG: str(best.number), schema.COMPLETE_TAG: schema.COMPLETE}
        return next((r for r in self._find("run") if wanted.items() <= r.tags.items()), None)

    def logged_trials(self) -> int:
        """How many steps of history an earlier end of this sweep has logged."""
        metrics = get_run(self.parent.store, self.parent.run_id).metrics
        return int(metrics.get("sweep/trials", 0))

    def _find(self, kind: schema.RunKind) -> list[RunRecord]:
        return _find(
            self.parent.store, self.parent.experiment_id, self.tags[schema.SWEEP_TAG], kind
        )


@contextmanager
def open_sweep_run(
    store: Store, study: SharedStudy, space: Space, data: DataSummary, launched: bool
) -> Iterator[SweepRuns]:
    """Open the launcher's run, else the one that this sweep already has, else a new one."""
    base = space.base
    tags = {
        schema.SWEEP_TAG: study.id,
        schema.SWEEP_NAME_TAG: study.name,
        schema.SELECTOR_TAG: base.selector,
    }
    # What a crash or a lost server left on disk must not be logged anew.
    upload_tagged(store, schema.SWEEP_TAG, study.id)
    found = (
        [] if launched else _find(store, store.experiment_id(base.experiment), study.id, "sweep")
    )
    varying = (*space.distributions, "generations")
    fixed = {name: value for name, value in base.resolved().items() if name not in varying}
    with open_run(
        store,
        "sweep",
        name_on_data(f"sweep {base.selector}", base, data, ending=[study.name]),
        base.experiment,
        # Parameters cannot change, and another machine's paths and cores may differ.
        params={} if found else schema.config_params(fixed | {"evaluations": space.evaluations}),
        tags=tags,
        resume=found[0].run_id if found else None,
    ) as parent:
        parent.log(data=data)
        yield SweepRuns(parent, store.experiment_name(parent.experiment_id), base, tags)


def _find(store: Store, experiment_id: str, sweep_id: str, kind: schema.RunKind) -> list[RunRecord]:
    """Newest first."""
    tags = {schema.SWEEP_TAG: sweep_id, schema.KIND_TAG: kind}
    return tagged_runs(store, tags, experiment_id)[::-1]
