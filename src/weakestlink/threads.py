"""Spread work over the cores. Results never depend on how many there are.

Work that is spread may spread work in turn. All of it shares one team of threads, so a thread that
finds no more folds to grow helps with the subtrees of another's. The team ends with the first call.
"""

import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from attrs import Factory, define

Item = TypeVar("Item")
Result = TypeVar("Result")

_worker = threading.local()


def thread_count() -> int:
    """`WEAKESTLINK_THREADS`, or else the usable cores."""
    if setting := os.environ.get("WEAKESTLINK_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError(f"WEAKESTLINK_THREADS must be 1 or more, not {setting!r}")
        return int(setting)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def stop_if_cancelled() -> None:
    """End this thread's work if another has failed or met Ctrl-C. Long loops call it."""
    if (job := getattr(_worker, "job", None)) and job.is_cancelled():
        raise CancelledError


def spread(
    function: Callable[[Item], Result],
    items: Sequence[Item],
    *,
    worthwhile: bool = True,
    at_once: float = math.inf,
) -> list[Result]:
    """Map `function` over `items`, on threads if that is `worthwhile`, keeping the order.

    The function may append to `items`. The calling thread works too, so one thread fewer is started
    and Ctrl-C is seen at once.
    """
    if not worthwhile or len(items) < 2 or (count := thread_count()) == 1:
        return [function(item) for item in items]
    outer = getattr(_worker, "job", None)
    team = outer.team if outer else _Team(count - 1)
    job = _Job(function, items, at_once, team, (*outer.around, outer) if outer else ())
    try:
        with team.turn:
            team.jobs.append(job)
        team.work_until_done(job)
    except BaseException as interruption:
        job.failures.append(interruption)
    with team.turn:
        team.jobs = [each for each in team.jobs if each is not job]
        team.turn.notify_all()
    for helper in () if outer else team.helpers:
        helper.join()
    if job.failures:
        raise job.failures[0]
    stop_if_cancelled()
    return [job.results[index] for index in range(len(items))]


@define(eq=False)
class _Job:
    """One call of `spread`, within the calls `around` it."""

    function: Callable[[Any], Any]
    items: Sequence[Any]
    at_once: float
    team: "_Team"
    around: "tuple[_Job, ...]"
    taken: int = 0
    running: int = 0
    results: dict[int, Any] = Factory(dict)
    failures: list[BaseException] = Factory(list)

    def is_cancelled(self) -> bool:
        return any(job.failures for job in (*self.around, self))

    def is_open(self) -> bool:
        has_room = self.taken < len(self.items) and self.running < self.at_once
        return has_room and not self.is_cancelled()


@define(eq=False)
class _Team:
    """The threads of one outermost call, each started only when there is work for it."""

    most_helpers: int
    helpers: list[threading.Thread] = Factory(list)
    jobs: list[_Job] = Factory(list)
    turn: threading.Condition = Factory(threading.Condition)

    def work_until_done(self, own: _Job) -> None:
        """Take items of this job, or else of those within it."""
        while taken := self._take(own):
            self._work(*taken)
            del taken  # or a thread that waits would keep the last job's memory

    def _work(self, job: _Job, index: int) -> None:
        before, _worker.job = getattr(_worker, "job", None), job
        try:
            job.results[index] = job.function(job.items[index])
        except BaseException as failure:
            job.failures.append(failure)
        finally:
            _worker.job = before
            with self.turn:
                job.running -= 1
                self.turn.notify_all()

    def _take(self, own: _Job) -> tuple[_Job, int] | None:
        with self.turn:
            while not (found := self._open_within(own)):
                if not own.running or own.is_cancelled():
                    return None
                self.turn.wait()
            job, index = found[0], found[0].taken
            job.taken, job.running = index + 1, job.running + 1
            if len(found) > 1 or job.is_open():
                self.turn.notify_all()
                if len(self.helpers) < self.most_helpers:
                    self._start_helper((*job.around, job)[0])
        return job, index

    def _start_helper(self, outermost: _Job) -> None:
        helper = threading.Thread(target=self.work_until_done, args=[outermost])
        try:
            helper.start()
        except RuntimeError:  # the system allows no more threads, or Python is shutting down
            self.most_helpers = len(self.helpers)
        else:
            self.helpers.append(helper)

    def _open_within(self, own: _Job) -> list[_Job]:
        return [job for job in self.jobs if (job is own or own in job.around) and job.is_open()]
