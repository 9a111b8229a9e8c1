"""Run one job over many tasks: on this machine's threads, or on any executor."""

import math
import sys
import threading
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from functools import partial
from itertools import count
from typing import Any, TypeAlias, TypeVar

from numba import cloudpickle

from weakestlink.numerics import check_function
from weakestlink.threads import spread

Task = TypeVar("Task")
Result = TypeVar("Result")
Progress: TypeAlias = Callable[[int, int], object]
"""Called with the number of tasks done and the number in all."""

_KEPT_JOBS = 2
_MOST_IN_FLIGHT = 256
_jobs: dict[str, Callable[[Any], Any]] = {}
"""In a worker: the last few jobs that it was sent, each with its table."""
_worker = threading.local()


def show_progress(done: int, total: int) -> None:
    """A `progress=` that counts on one line of standard error."""
    print(f"\r{done} of {total} trees", end="\n" * (done == total), file=sys.stderr, flush=True)


def counter(progress: Progress | None, total: int) -> Callable[[], None]:
    """A function for any thread to call as a task ends, which tells `progress`."""
    if progress is None:
        return lambda: None
    check_function("progress", progress, "show_progress")
    done, turn = count(1), threading.Lock()

    def tick() -> None:
        with turn:
            progress(next(done), total)

    return tick


def run_tasks(
    job: Callable[[Task], Result],
    tasks: Sequence[Task],
    receive: Callable[[int, Result], object],
    *,
    executor: Executor | None,
    worthwhile: bool,
    at_once: float = math.inf,
) -> None:
    """Hand `receive` each task's index and result as it comes, in this process, on any thread.

    Without an executor, threads are used if they are `worthwhile`, for so many tasks `at_once`.
    """
    if executor is None:
        spread(
            lambda at: receive(at, job(tasks[at])),
            range(len(tasks)),
            worthwhile=worthwhile,
            at_once=at_once,
        )
    elif hasattr(executor, "submit"):
        _run_on(executor, job, tasks, receive)
    else:
        raise TypeError(f"executor must be a concurrent.futures.Executor, not {executor!r}")


def _run_on(
    executor: Executor,
    job: Callable[[Task], Result],
    tasks: Sequence[Task],
    receive: Callable[[int, Result], object],
) -> None:
    """Send tasks without the job and its table, which a worker is sent only once it asks.

    An executor does not tell how many workers it has, or let one be addressed. But a worker that
    has handed its tasks back is idle, so it is the one that the job then reaches.
    """
    key, is_local = uuid.uuid4().hex, isinstance(executor, ThreadPoolExecutor)
    parcel = None if is_local else cloudpickle.dumps(job)
    waiting, clock = deque(range(len(tasks))), count()
    running: dict[Future[Any], tuple[int, int]] = {}
    answered: dict[str, int] = {}

    def send(index: int, parcel: bytes | None = None) -> int:
        call = partial(_run_here, job) if is_local else partial(_run_there, key, parcel)
        running[executor.submit(call, tasks[index])] = index, (now := next(clock))
        return now

    def send_more(most: int) -> None:
        for _ in range(min(most, len(waiting))):
            send(waiting.popleft())

    try:
        while running or waiting:
            if not running:
                send(waiting.popleft(), parcel)
                send_more(_MOST_IN_FLIGHT)
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                (index, sent), (asker, result) = running.pop(future), future.result()
                if asker is None:
                    send_more(1 + (len(running) < _MOST_IN_FLIGHT))
                    receive(index, result)
                elif sent > answered.get(asker, -1):
                    answered[asker] = send(index, parcel)
                else:  # it left before the job did
                    waiting.append(index)
    finally:
        for future in running:
            future.cancel()
        _jobs.pop(key, None)


def _run_here(job: Callable[[Task], Result], task: Task) -> tuple[None, Result]:
    return None, job(task)


def _run_there(key: str, parcel: bytes | None, task: Any) -> tuple[str | None, Any]:
    """This worker's name if it asks for the job, or else None; and the task's result."""
    if (job := _jobs.get(key)) is None:
        if parcel is None:
            return vars(_worker).setdefault("name", uuid.uuid4().hex), None
        job = _jobs.setdefault(key, cloudpickle.loads(parcel))
        for old in list(_jobs)[:-_KEPT_JOBS]:
            _jobs.pop(old, None)
    return None, job(task)
