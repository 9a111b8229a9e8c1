"""The one sort of each column, which every node and every fold then reuses.

A sorted column is a run of 32-bit *entries*: `row << 1 | starts_group`. The low bit is set where
the value differs from the one before, so the search for splits never reads a value. Gaps come last,
as one group.
"""

from typing import NamedTuple

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Bools, Floats, Ints, read_only
from weakestlink.threads import spread

MOST_ROWS = 2**31 - 2
_CELLS_A_TASK = 30_000


class Sorted(NamedTuple):
    """For each column: its entries, its number of groups, and whether the last is of gaps."""

    entries: Array
    n_values: Ints
    has_gaps: Bools


def sort_columns(x: Floats) -> Sorted:
    """Sort each row of `x`, by value and then by position."""
    entries = np.empty(x.shape, np.uint32)
    n_values, has_gaps = np.empty(len(x), np.int64), np.empty(len(x), np.bool_)
    step = max(1, _CELLS_A_TASK // max(1, x.shape[1]))
    chunks = [slice(start, start + step) for start in range(0, len(x), step)]
    spread(
        lambda at: _sort(x[at], Sorted(entries[at], n_values[at], has_gaps[at])),
        chunks,
        worthwhile=len(chunks) > 2,
    )
    return Sorted(read_only(entries), read_only(n_values), read_only(has_gaps))


def _sort(x: Floats, out: Sorted) -> None:
    # NumPy sorts integers several times faster than it arg-sorts floats, so each key carries its
    # row in place of the value's last bits, and the few near-ties are put right afterwards.
    row_mask = (1 << x.shape[1].bit_length()) - 1
    keys = np.empty(x.shape, np.int64)
    _make_keys(x, x.view(np.int64), row_mask, keys)
    keys.sort()
    column = 0
    while (column := _read_keys(x, keys, row_mask, column, out)) < len(x):
        keys[column] = np.argsort(x[column], kind="stable")


@kernel
def _make_keys(x: Floats, bits: Array, row_mask: int, keys: Array) -> None:
    largest = 0x7FFF_FFFF_FFFF_FFFF
    for column in range(x.shape[0]):
        for row in range(x.shape[1]):
            size = bits[column, row] & largest
            key = -size if x[column, row] < 0 else size
            key = key if x[column, row] == x[column, row] else largest
            keys[column, row] = key & ~row_mask | row


@kernel
def _read_keys(x: Floats, keys: Array, row_mask: int, first: int, out: Sorted) -> int:
    """Turn nearly sorted keys into entries. Stops at a column that would take over linear time."""
    for column in range(first, len(x)):
        values, own, entries = x[column], keys[column], out.entries[column]
        moves_left, n_values = 2 * len(own), 0
        last_key, last_row = ~own[0], np.uintp(0)
        for at in range(len(own)):
            key, place, starts_group = own[at], at, True
            row = np.uintp(key & row_mask)
            if (key ^ last_key) & ~row_mask == 0:
                value, before = values[row], values[last_row]
                while place > 0 and before > value:
                    entries[place] = entries[place - 1]
                    place -= 1
                    moves_left -= 1
                    if moves_left < 0:
                        return column
                    before = values[entries[max(place - 1, 0)] >> 1]
                starts_group = (before == before) & (before != value) | (place == 0)
            entries[np.uintp(place)] = (key & row_mask) << 1 | starts_group
            n_values += starts_group
            last_key, last_row = key, row if place == at else last_row
        out.n_values[column], out.has_gaps[column] = n_values, np.isnan(values[last_row])
    return len(x)
