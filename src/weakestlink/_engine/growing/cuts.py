"""The candidates of an ordered column."""

import numpy as np

from weakestlink._engine.growing.buffers import CONSTANT, MANY_CLASSES
from weakestlink._engine.growing.candidates import restart, scan
from weakestlink._engine.growing.columns import Column
from weakestlink._engine.jit import macro
from weakestlink.numerics import Floats, Record


@macro
def try_cuts(job: Record, block: Floats, vectors: Floats, own: Column, end: int, tag: int) -> None:
    """Propose each cut of a column whose gaps start at `end`, with the gaps on either side."""
    entries, stats = own.entries, own.stats
    size, n_gaps, least = len(entries), len(entries) - end, job["min_leaf"]
    by_class = job["layout"] == MANY_CLASSES
    low, high = _enough(own, 0, 1, least), _enough(own, size - 1, -1, least)
    restart(vectors)
    scan(job, block, vectors, entries, stats, by_class, low, size - high, tag)
    if n_gaps:  # once more, with the gaps on the first side from the start
        low, high = _enough(own, end, 1, least), _enough(own, end - 1, -1, least)
        low = low - n_gaps if low > n_gaps else 1
        restart(vectors)
        scan(job, block, vectors, entries[end:], stats, by_class, size, n_gaps - 1, tag)
        scan(job, block, vectors, entries, stats, by_class, low, end - high, tag + 1)


@macro
def _enough(own: Column, at: int, step: int, wanted: int) -> int:
    """How many entries, from `at` on and round the end, stand for `wanted` rows."""
    if not len(own.counts):
        return wanted
    taken = 0
    while wanted > 0:
        wanted -= own.counts[own.rows[own.entries[at] >> 1]]  # one below 0 is from the end
        at, taken = at + step if at + step < len(own.entries) else 0, taken + 1
    return taken


@macro
def last_group(own: Column) -> int:
    """Where the gaps start, if there are any; else any later place; 0 if the column is constant."""
    entries = own.entries
    at = 0 if entries[0] == CONSTANT else len(entries) - 1
    while not entries[np.uintp(at)] & 1:
        at -= 1
    return at


@macro
def value_at(own: Column, at: int) -> float:
    """The value of one entry."""
    value: float = own.values[own.rows[own.entries[np.uintp(at)] >> 1]]
    return value
