import time
from contextlib import closing
from dataclasses import dataclass

import psutil
import pytest

from ids_fs.config import RunConfig
from ids_fs.jobs.study.task import Failed, Fingerprint, Source, Task
from ids_fs.jobs.study.workers import LocalProcesses
from tests.servers import wait_until


@pytest.mark.parametrize(("tasks", "shares"), [(1, [5]), (2, [3, 2]), (9, [1] * 5)])
def test_all_cores_are_shared_out_and_no_more(tasks, shares):
    assert LocalProcesses(5).shares(tasks) == shares


@pytest.mark.parametrize(
    ("change", "message"),
    [({"data": "other"}, "Its data"), ({"files": "x"}, "cost file"), ({"version": "9"}, "9")],
)
def test_a_worker_refuses_what_the_study_was_not_checked_against(flows, change, message):
    config = RunConfig(data=flows, selector="all")
    source = Source.of(config, "test")
    expected = Fingerprint(**vars(source.fingerprint()) | change)
    assert message in Task(config, source, expected).compute().reason


@dataclass(eq=False)
class Code:
    """A task that any worker can unpickle."""

    text: str
    config = RunConfig(jobs=1)

    @property
    def compute_packed(self):
        from functools import partial

        return partial(exec, self.text)


@pytest.mark.integration
def test_workers_do_nothing_while_latency_is_timed(tmp_path):
    trace = tmp_path / "trace"
    trace.touch()
    with closing(LocalProcesses(2)) as workers:
        workers.start(Code(f"while True: open({str(trace)!r}, 'a').write('.')"))
        wait_until(lambda: trace.stat().st_size)
        with workers.quiet():
            before = trace.stat().st_size
            time.sleep(0.5)
            assert trace.stat().st_size == before
        wait_until(lambda: trace.stat().st_size > before)
    assert not [p for p in psutil.Process().children() if "spawn_main" in " ".join(p.cmdline())]


@pytest.mark.integration
def test_a_run_that_kills_its_worker_is_tried_twice_and_then_fails(tmp_path):
    trace = tmp_path / "trace"
    with closing(LocalProcesses(2)) as workers:
        workers.start(Code(f"import os; open({str(trace)!r}, 'a').write('.'); os._exit(9)"))
        ((_, outcome),) = wait_until(workers.collect)
    assert isinstance(outcome, Failed)
    assert trace.read_text() == ".."
