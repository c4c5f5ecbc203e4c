import signal
import sys
import time

import pytest

from ids_fs.tracking.interrupts import interruptible, signal_of


class Finaliser:
    def __init__(self, action):
        self.action = action

    def __del__(self):
        self.action()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("seconds_of_work", [0, 60])
def test_a_signal_that_lands_in_a_finaliser_still_stops_the_work(stop, seconds_of_work):
    def work():
        with interruptible():
            Finaliser(lambda: signal.raise_signal(stop))
            time.sleep(seconds_of_work)

    with pytest.raises(KeyboardInterrupt) as raised:
        work()
    assert signal_of(raised.value) == stop


def test_other_errors_in_finalisers_reach_the_programs_own_hook(monkeypatch):
    seen = []
    monkeypatch.setattr(sys, "unraisablehook", seen.append)
    with interruptible():
        Finaliser(lambda: 1 / 0)
    assert [dropped.exc_type for dropped in seen] == [ZeroDivisionError]
    assert sys.unraisablehook == seen.append
