"""One column of a node, as the search reads it.

A column of many values is kept in sorted order, and is partitioned at every split. One of few
values is *counted* instead: each node adds its rows up into a bin for each value. The bins that are
not empty then stand in for the rows, each with a count, so the search is the same for both.
"""

from typing import NamedTuple

import numpy as np

from weakestlink._engine.growing.buffers import (
    ALL_BINS,
    BIN_SIDES,
    IN_ORDER,
    LENGTHS,
    Scratch,
    Source,
    Work,
)
from weakestlink._engine.jit import add_four, kernel, macro, on_demand
from weakestlink.numerics import Array, Floats, Ints, Record


class Column(NamedTuple):
    """An entry gives a place in `rows`, `stats` and `sides`; a row, one in the other two."""

    entries: Array
    rows: Array
    stats: Floats
    sides: Array
    values: Floats
    counts: Ints  # empty if each row stands for one


@macro
def column_of(source: Source, work: Work, scratch: Scratch, node: Record, column: int) -> Column:
    """A column of the node in hand."""
    job, feature, start, stop = scratch.job[0], source.features[column], node["start"], node["stop"]
    if feature["is_counted"]:
        first, level, lists = source.first_bins[feature["place"]], job["listed"], scratch.lists
        entries = lists[level, first : first + scratch.spans[level, LENGTHS + feature["place"]]]
        rows, stats, sides = lists[IN_ORDER], scratch.bins, lists[BIN_SIDES]
        values, counts = source.bin_values, scratch.bin_counts
    else:
        entries, values = work.entries[feature["place"], start:stop], source.x[column]
        rows, stats, sides = work.rows[start:stop], work.stats[start:stop], work.sides[start:stop]
        counts = source.counts
    return Column(entries, rows, stats, sides, values, counts)


@on_demand
def count_rows(source: Source, work: Work, scratch: Scratch, node: Record) -> None:
    """Add the rows in hand up into the bins of every counted column, and list those in use."""
    job, bins, lists, spans = scratch.job[0], scratch.bins, scratch.lists, scratch.spans
    if job["listed"] > 0 or not len(bins):
        return
    start, stop, stats, codes = node["start"], node["stop"], work.stats, source.codes
    width, n_counted, firsts = bins.shape[1], codes.shape[1], source.first_bins
    last, counted = -job["listed"], stats.shape[1]  # a bin's count comes after its sums
    for place in range(n_counted if last else 0):
        used = lists[last, firsts[place] :]
        for k in range(0, width, 4):
            for at in range(spans[last, LENGTHS + place]):
                own = bins[used[at] >> 1, k:]
                own[0] = own[1] = own[2] = own[3] = 0.0
    for at in range(start, stop):
        row, own, k = work.rows[np.uintp(at)], stats[np.uintp(at)], 0
        count = float(source.counts[row]) if len(source.counts) else 1.0
        while k + 2 < counted:
            _add(bins, codes[row], k, (own[k], own[k + 1], own[k + 2], own[k + 3]))
            k += 4
        rest = (own[k], own[k + 1], count, 0.0) if k < counted else (count, 0.0, 0.0, 0.0)
        _add(bins, codes[row], k, rest)

    # Only bins that an ancestor used can be in use. One list is kept for each magnitude of node.
    level = ALL_BINS + 1
    while (stop - start) << (level - ALL_BINS) <= len(work.rows):
        level += 1
    above = level
    while spans[above, 0] > start or spans[above, 1] < stop:
        above -= 1
    for place in range(n_counted):
        old, new, kept = lists[above, firsts[place] :], lists[level, firsts[place] :], 0
        for at in range(spans[above, LENGTHS + place]):
            entry = new[np.uintp(kept)] = old[at]
            n_rows = scratch.bin_counts[entry >> 1] = int(bins[entry >> 1, counted])
            kept += n_rows > 0
        spans[level, LENGTHS + place] = kept
    spans[level, 0], spans[level, 1], job["listed"] = start, stop, level


@macro
def _add(bins: Floats, codes: Array, k: int, amounts: tuple[float, ...]) -> None:
    for place in range(len(codes)):
        add_four(bins, codes[place] * bins.shape[1] + k, amounts)


@kernel
def fill_bins(x: Floats, in_order: Array, columns: Ints, codes: Array, values: Floats) -> None:
    """For some sorted `columns`: the bin of each row, and the value of each bin."""
    code = -1
    for place in range(len(columns)):
        entries, first = in_order[columns[place]], code + 1
        for at in range(len(entries)):
            code += entries[at] & 1
            codes[place, entries[at] >> 1], values[np.uintp(code)] = code, entries[at] >> 1
        for own in range(first, code + 1):  # a row of each bin has stood in for its value
            values[own] = x[columns[place], np.uintp(values[own])]
