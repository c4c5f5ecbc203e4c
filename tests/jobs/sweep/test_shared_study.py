"""Trials are cheap formulas here; the storage, sampler and pruner are real."""

from concurrent.futures import ThreadPoolExecutor

import optuna
import pytest

from ids_fs.errors import InputError
from ids_fs.jobs.sweep.objective import TrialOutcome
from ids_fs.jobs.sweep.options import SweepConfig
from ids_fs.jobs.sweep.shared_study import SharedStudy
from ids_fs.jobs.sweep.space import space_of
from ids_fs.jobs.sweep.storage import open_storage
from ids_fs.progress import silent
from tests.servers import free_port

SPACE = space_of(SweepConfig(selector="gwo"))


def peaked_at_k_6(options, should_prune, progress):
    value = 1 - abs(options["k"] - 6) / 20 + options["penalty_scale"] / 1000
    return TrialOutcome(value, should_prune(100, value), {})


def work(url, count, objective=peaked_at_k_6, *, space=SPACE, identity=None, record=id):
    with open_storage(url) as storage:
        study = SharedStudy(storage, "named", space, identity or {"seed": 1})
        return study.optimize(count, objective, record, silent)


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/new {{folder}} 100%/sweeps.db"


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    url = f"sqlite:///{tmp_path_factory.mktemp('unbroken')}/sweeps.db"
    trials = work(url, 16)
    with open_storage(url) as storage:
        return trials, SharedStudy(storage, "named", SPACE, {"seed": 1}).importances(16)


def test_trial_0_has_the_papers_settings_and_no_trial_repeats_another(unbroken):
    trials, _ = unbroken
    assert trials[0].params == {"k": 10, "penalty_scale": 1, "population": 10, "generations": 30}
    assert len({tuple(trial.params.values()) for trial in trials}) == 16


def test_only_trials_well_below_the_others_are_pruned(unbroken):
    trials, _ = unbroken
    pruned = [trial for trial in trials if trial.pruned]
    assert pruned
    for trial in pruned:
        earlier = [t.value for t in trials[: trial.number] if not t.pruned]
        assert len(earlier) >= 5
        assert sum(value > trial.value for value in earlier) >= 0.7 * len(earlier)


def test_the_option_that_decides_the_value_is_the_most_important(unbroken):
    _, importances = unbroken
    assert max(importances, key=importances.get) == "k"
    assert sum(importances.values()) == pytest.approx(1)


def test_a_sweep_that_is_interrupted_in_every_trial_equals_an_unbroken_one(url, unbroken):
    met = []

    def interrupted_once(options, should_prune, progress):
        outcome = peaked_at_k_6(options, should_prune, progress)
        if options not in met:
            met.append(options)
            raise KeyboardInterrupt
        return outcome

    for _ in range(10):
        with pytest.raises(KeyboardInterrupt):
            work(url, 10, interrupted_once)
    assert work(url, 10, interrupted_once) == unbroken[0][:10]


def test_a_trial_that_was_queued_but_never_started_is_run(url, unbroken, monkeypatch):
    def interrupted(study):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(optuna.Study, "ask", interrupted)
        with pytest.raises(KeyboardInterrupt):
            work(url, 2)
    assert work(url, 2) == unbroken[0][:2]


def test_a_small_space_is_tried_whole_without_repeats(url, tmp_path):
    (tmp_path / "space.yaml").write_text("k: {low: 1, high: 9}\npenalty_scale: [2]")
    space = space_of(SweepConfig(selector="gwo", space=tmp_path / "space.yaml"))
    trials = work(url, space.size, space=space)
    assert trials[0].params["k"] == 10
    assert sorted(trial.params["k"] for trial in trials[1:]) == list(range(1, 10))


def share(url, workers=4, count=12):
    recorded = []
    with ThreadPoolExecutor(workers) as pool:
        results = list(pool.map(lambda _: work(url, count, record=recorded.append), range(workers)))
    assert all(result == results[0] for result in results)
    assert sorted(trial.number for trial in recorded) == list(range(count))
    assert len({tuple(trial.params.values()) for trial in recorded}) == count


def test_workers_that_start_at_once_on_a_new_file_share_the_trials(url):
    share(url)


@pytest.mark.integration
def test_workers_that_start_at_once_on_a_new_postgresql_database_share_the_trials(postgres):
    share(postgres.create_database("study").replace("+psycopg2", ""))


@pytest.mark.integration
@pytest.mark.parametrize("dialect", ["mysql", "mariadb"])
def test_workers_that_start_at_once_on_a_new_mariadb_database_share_the_trials(mariadb, dialect):
    share(mariadb.create_database(f"as_{dialect}").replace("mysql+", f"{dialect}+"))


@pytest.mark.integration
def test_a_refused_login_is_explained_without_the_password(postgres):
    with pytest.raises(InputError, match="authentication failed") as caught:
        work(postgres.url().replace(postgres.password, "hunter2"), 1)
    assert "hunter2" not in str(caught.value)


def test_a_named_sweep_refuses_other_data_or_options(url):
    work(url, 1, identity={"data": "a", "seed": 1, "k": 3})
    with pytest.raises(InputError, match=r"differs from this command in: data, seed\."):
        work(url, 1, identity={"data": "b", "seed": 2, "k": 3})


def test_another_programs_study_is_left_alone(tmp_path):
    url = f"sqlite:///{tmp_path}/theirs.db"
    study = optuna.create_study(storage=url, study_name="named")
    study.optimize(lambda trial: 1, n_trials=1)
    with pytest.raises(InputError, match="Another program"):
        work(url, 2)
    assert (len(study.trials), study.user_attrs) == (1, {})


def test_mlflows_database_is_refused_as_storage(new_store):
    with pytest.raises(InputError, match="a database of its own"):
        work(new_store(), 1)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("sweeps.db", "must be the URL"),
        ("sqlite://", "must be the URL"),
        ("me:hunter2@127.0.0.1/db", "must be the URL"),
        ("postgresql://me:hunter2/db", "percent-encoded"),
        ("postgresql://me:x@hunter2@127.0.0.1:{port}/db", "refused"),
        ("postgresql://me:x hunter2@127.0.0.1:{port}/db", "refused"),
        ("postgresql://127.0.0.1:{port}/db?password=x@hunter2", "refused"),
        ("postgresql+pg8000://me:hunter2@127.0.0.1:{port}/db", "driver pg8000"),
        ("postgresql://me:hunter2@127.0.0.1:{port}/db", "refused"),
        ("postgresql://me@127.0.0.1:{port}/db?password=hunter2", "refused"),
    ],
)
def test_unusable_storage_is_explained_without_the_password(written, cause):
    if cause == "refused":
        pytest.importorskip("psycopg2")
    with pytest.raises(InputError, match=cause) as caught:
        work(written.format(port=free_port()), 1)
    assert "hunter2" not in str(caught.value)
