"""Timing, and results as Markdown."""

import os
import statistics
import time
from contextlib import contextmanager

_MOST_RUNS = 1000


def seconds(call, *, budget=1.0, fewest=1):
    """The least time of `call`, over as many runs as fit the budget. The peers get the same."""
    times = []
    while len(times) < fewest or (len(times) < _MOST_RUNS and sum(times) < budget):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


@contextmanager
def one_thread():
    os.environ["WEAKESTLINK_THREADS"] = "1"
    try:
        yield
    finally:
        del os.environ["WEAKESTLINK_THREADS"]


def on_all_and_one(call):
    """Seconds on all cores and on one."""
    all_cores = seconds(call)
    with one_thread():
        return all_cores, seconds(call)


def duration(time):
    scale, unit = (1, "s") if time >= 0.9995 else (1e3, "ms") if time >= 0.0009995 else (1e6, "µs")
    return f"{time * scale:.3g} {unit}"


def ratio(times):
    return f"{times:.1f}x" if times < 100 else f"{times:,.0f}x"


def mean_ratio(ratios):
    return f"**{ratio(statistics.geometric_mean(ratios))}**"


def heading(title, *columns):
    print(f"\n### {title}\n")
    row(*columns)
    row("---", *["--:"] * (len(columns) - 1))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
