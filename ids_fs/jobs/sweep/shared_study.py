"""A sweep's Optuna study, whose trials any number of processes run.

A process holds a lock on its trial, so a running trial without one has lost its process. Optuna's
heartbeats would notice that only after a grace period, and repeat the trial under a new number.
"""

import json
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, ExitStack
from typing import Any
from uuid import uuid4

import optuna
from optuna.pruners import PercentilePruner
from optuna.trial import FrozenTrial, TrialState, create_trial

from ids_fs.config.base import digest_of
from ids_fs.errors import InputError
from ids_fs.jobs.sweep import sampling
from ids_fs.jobs.sweep.objective import Objective, TrialOutcome
from ids_fs.jobs.sweep.result import Trial
from ids_fs.jobs.sweep.space import Space
from ids_fs.jobs.sweep.storage import POLL_SECONDS, Storage
from ids_fs.progress import Progress

FORMAT = 1
KEPT_PERCENT, UNPRUNED_TRIALS = 75, 5


class SharedStudy:
    """Opens the sweep of that name, or begins it. Without a name, its identity gives one.

    A sweep that 0.1.0 began goes on under its `released` identity.
    """

    def __init__(
        self,
        storage: Storage,
        name: str | None,
        space: Space,
        identity: Mapping[str, Any],
        released: Mapping[str, Any] | None = None,
    ) -> None:
        def name_of(identity: Mapping[str, Any]) -> str:
            return name or f"{space.base.selector}-{digest_of(identity)[:10]}"

        if released and released != identity and _was_begun(storage, name_of(released), released):
            identity = released
        self.name = name_of(identity)
        self._storage, self._space = storage, space
        with self.lock():
            self._study = optuna.create_study(
                storage=storage.trials,
                study_name=self.name,
                direction="maximize",
                pruner=PercentilePruner(KEPT_PERCENT, n_startup_trials=UNPRUNED_TRIALS),
                load_if_exists=True,
            )
            self.id = self._identify(identity)
            """Unique to this sweep, even if another storage has one of the same name."""

    def lock(self) -> AbstractContextManager[None]:
        """Keep the sweep's other processes from taking or finishing a trial."""
        return self._storage.lock(f"sweep {self.name}")

    def optimize(
        self, count: int, objective: Objective, record: Callable[[Trial], None], progress: Progress
    ) -> tuple[Trial, ...]:
        """Run trials until `count` are finished, by anyone. `record` gets those finished here."""
        while True:
            with ExitStack() as trial_lock:
                with self.lock():
                    trials = self._study.get_trials(deepcopy=False)
                    if len(trials) >= count and all(t.state.is_finished() for t in trials):
                        return tuple(map(_as_result, trials))
                    if trial := self._ask(trials, count):
                        trial_lock.enter_context(self._storage.lock(self._lock_name(trial.number)))
                if trial is None:
                    progress("Waiting for other processes' trials", 0, 1)
                    time.sleep(POLL_SECONDS)
                    continue
                outcome = self._run(
                    trial, objective, _trial_progress(progress, trial.number, count)
                )
                with self.lock():
                    record(self._tell(trial, outcome))

    def importances(self, count: int) -> dict[str, float]:
        return sampling.importances(self._study.get_trials(deepcopy=False)[:count])

    def _identify(self, identity: Mapping[str, Any]) -> str:
        if "ids_fs" not in self._study.user_attrs and not self._study.get_trials(deepcopy=False):
            header = {"format": FORMAT, "id": uuid4().hex, "identity": identity}
            self._study.set_user_attr("ids_fs", header)
        stored = self._study.user_attrs.get("ids_fs", {})
        if stored.get("format") != FORMAT:
            raise InputError(
                f"Another program or a later release made the study {self.name!r}. "
                "Give another --study-name."
            )
        theirs, ours = stored["identity"], _as_stored(identity)
        if differing := sorted(key for key in theirs | ours if theirs.get(key) != ours.get(key)):
            raise InputError(
                f"The sweep {self.name!r} differs from this command in: {', '.join(differing)}. "
                "Repeat its first command to go on, or give another --study-name."
            )
        return str(stored["id"])

    def _ask(self, trials: list[FrozenTrial], count: int) -> optuna.Trial | None:
        """A trial whose process has died, else a new one, unless the study has `count` of them."""
        for trial in trials:
            unfinished = not trial.state.is_finished()
            if unfinished and not self._storage.is_locked(self._lock_name(trial.number)):
                self._requeue(trial)
                return self._study.ask()
        if len(trials) >= count:
            return None
        self._study.add_trial(self._new_trial(trials))
        return self._study.ask()

    def _lock_name(self, number: int) -> str:
        return f"trial {self.id} {number}"

    def _requeue(self, trial: FrozenTrial) -> None:
        storage = self._storage.trials
        study_id = storage.get_study_id_from_name(self.name)
        trial_id = storage.get_trial_id_from_study_id_trial_number(study_id, trial.number)
        storage.set_trial_state_values(trial_id, TrialState.WAITING)

    def _new_trial(self, earlier: list[FrozenTrial]) -> FrozenTrial:
        params = sampling.propose(self._space, earlier)
        inside = self._space.holds(params)  # A user's space may leave out the papers' settings.
        return create_trial(
            state=TrialState.WAITING,
            params=params if inside else {},
            distributions=dict(self._space.distributions) if inside else {},
            user_attrs={"options": self._space.options(params)},
        )

    def _run(self, trial: optuna.Trial, objective: Objective, progress: Progress) -> TrialOutcome:
        frozen = self._study.get_trials(deepcopy=False)[trial.number]
        reported = frozen.last_step or 0  # By a process that died.

        def should_prune(evaluations: int, value: float) -> bool:
            if evaluations > reported:
                trial.report(value, evaluations)
            return trial.number > 0 and evaluations >= reported and trial.should_prune()

        return objective(trial.user_attrs["options"], should_prune, progress)

    def _tell(self, trial: optuna.Trial, outcome: TrialOutcome) -> Trial:
        trial.set_user_attr("metrics", outcome.metrics)
        if outcome.pruned:
            return _as_result(self._study.tell(trial, state=TrialState.PRUNED))
        return _as_result(self._study.tell(trial, outcome.value))


def _as_stored(identity: Mapping[str, Any]) -> Any:
    """Optuna keeps it as JSON, which turns tuples into lists."""
    return json.loads(json.dumps(identity))


def _was_begun(storage: Storage, name: str, identity: Mapping[str, Any]) -> bool:
    try:
        study = storage.trials.get_study_id_from_name(name)
    except KeyError:
        return False
    stored = storage.trials.get_study_user_attrs(study).get("ids_fs", {})
    return bool(stored.get("identity") == _as_stored(identity))


def _trial_progress(progress: Progress, number: int, count: int) -> Progress:
    return lambda _, done, total: progress(f"Trial {number} (of 0 to {count - 1})", done, total)


def _as_result(trial: FrozenTrial) -> Trial:
    return Trial(
        number=trial.number,
        params=trial.user_attrs["options"],
        value=trial.values[0],
        pruned=trial.state == TrialState.PRUNED,
        metrics=trial.user_attrs["metrics"],
        checkpoints=dict(trial.intermediate_values),
        seconds=trial.duration.total_seconds() if trial.duration else 0,
    )
