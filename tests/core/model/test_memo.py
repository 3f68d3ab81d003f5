import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from heedful.core.model.memo import Memo
from heedful.progress import listening, track


class Stop(Exception):
    pass


def stop(*_):
    raise Stop


class Halfway:
    """Another thread's work on the key "job", held at half way until `finish`."""

    def __init__(self, pool):
        self.memo, self.reached, self.released, self.is_stopped = Memo(2), threading.Event(), threading.Event(), False
        self.result = pool.submit(self.memo.get, "job", self.work)
        assert self.reached.wait(30)

    def work(self):
        for step in track(range(4), "Counting"):
            if step == 2:
                self.reached.set()
                assert self.released.wait(30)
                if self.is_stopped:
                    raise Stop
        return "first"

    def finish(self, is_stopped=False):
        self.is_stopped = self.is_stopped or is_stopped
        self.released.set()


@pytest.fixture
def first():
    with ThreadPoolExecutor() as pool:
        yield (job := Halfway(pool))
        job.finish()


def test_a_waiter_hears_the_progress_within_its_own_loop_and_shares_the_result(first):
    heard = []

    def hear(share, label):
        heard.append((share, label))
        if len(heard) > 1:
            first.finish()

    with listening(hear):
        assert [first.memo.get("job", lambda: "second") for _ in track(range(2), "Both")] == ["first", "first"]
    assert heard[:2] == [(0, "Both"), (0.25, "Both")]


def test_a_waiter_can_stop_and_the_work_goes_on(first):
    with listening(stop), pytest.raises(Stop):
        first.memo.get("job", lambda: "second")
    first.finish()
    assert first.result.result() == first.memo.get("job", lambda: "second") == "first"


def test_a_waiter_carries_on_when_the_first_stops(first):
    with listening(lambda *_: first.finish(is_stopped=True)):
        assert first.memo.get("job", lambda: "second") == "second"
    assert isinstance(first.result.exception(), Stop)


def test_the_one_who_computes_still_hears_and_can_stop():
    memo, heard = Memo(1), []
    with listening(stop), pytest.raises(Stop):
        memo.get("job", lambda: list(track("ab", "Inner")))
    with listening(lambda *report: heard.append(report)):
        for key in track("xy", "Outer"):
            memo.get(key, lambda: list(track("ab", "Inner")))
    assert heard == [(share, "Outer") for share in (0, 0, 0.25, 0.5, 0.5, 0.75)]
    assert "job" not in memo and "x" not in memo and "y" in memo


def test_a_turn_comes_after_the_work_in_progress(first):
    with listening(lambda *_: first.finish()), first.memo.turn("job"):
        assert "job" in first.memo
