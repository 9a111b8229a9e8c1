"""Spread work shares one team of threads, which ends with it."""

import threading
import weakref
from functools import partial

import pytest

from weakestlink.threads import spread, stop_if_cancelled

PATIENCE = 60  # seconds, so that a deadlock fails the test


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    monkeypatch.setenv("WEAKESTLINK_THREADS", "3")
    before = set(threading.enumerate())
    yield
    assert set(threading.enumerate()) <= before


def test_nested_work_keeps_its_order_and_the_number_of_threads():
    seen = set()

    def cell(row, column):
        seen.add(threading.current_thread())
        return row * column

    table = spread(lambda row: spread(lambda column: cell(row, column), range(30)), range(30))
    assert table == [[row * column for column in range(30)] for row in range(30)]
    assert len(seen) <= 3


def test_idle_threads_help_with_work_inside_one_item():
    meeting, running = threading.Barrier(3, timeout=PATIENCE), []

    def outer(item):
        running.append(item)
        arrivals = spread(lambda _: meeting.wait(), range(3))
        assert running == [item]
        running.remove(item)
        return sorted(arrivals)

    assert spread(outer, range(4), at_once=1) == [[0, 1, 2]] * 4


def test_work_may_add_work():
    items = [2, 3]

    def visit(item):
        items.extend([2 * item, 2 * item + 1] if item < 64 else [])
        return item

    assert sorted(spread(visit, items)) == list(range(2, 128))


def test_a_failure_cancels_the_other_threads():
    meeting = threading.Barrier(3, timeout=PATIENCE)

    def work(item):
        meeting.wait()
        if item == 1:
            raise KeyError(item)
        while True:
            spread(lambda _: stop_if_cancelled(), range(2))

    with pytest.raises(KeyError):
        spread(work, range(3))


def test_a_failure_that_is_caught_inside_cancels_nothing_outside():
    def careful(item):
        with pytest.raises(ZeroDivisionError):
            spread(lambda divisor: item / divisor, [1, 0, 2])
        return item

    assert spread(careful, range(20)) == list(range(20))


def test_a_thread_that_waits_keeps_nothing_of_the_work_it_helped_with():
    meeting, freed = threading.Barrier(3, timeout=PATIENCE), threading.Event()

    def outer(item):
        if item:
            return freed.wait(PATIENCE)
        inner = partial(lambda _: meeting.wait())
        weakref.finalize(inner, freed.set)
        return len(spread(inner, range(3)))

    assert spread(outer, range(2), at_once=1) == [3, True]


@pytest.mark.parametrize("allowed", [0, 1])
def test_work_goes_on_with_as_many_threads_as_the_system_allows(allowed, monkeypatch):
    start, started, refused = threading.Thread.start, [], threading.Event()

    def limited(thread):
        if len(started) == allowed:
            refused.set()
            raise RuntimeError("can't start new thread")
        started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", limited)
    assert spread(lambda item: refused.wait(PATIENCE) and item, range(9)) == list(range(9))
