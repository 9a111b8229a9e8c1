"""Send rows down a packed tree.

For this a tree is laid out as *forks*: for each split, a run of 32-bit words.

    0, 1   a float: the threshold, or how many children are listed from word 4
    2      the column, plus the kind of fork
    3      the child for a missing value, and for a level that the split does not know
    4...   in a cut, the children below and above; in a table, the child of each level;
           in a list, pairs of a level and its child

A child is the offset of its own fork, or for a leaf the complement of its index.
"""

from typing import NamedTuple

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Floats, Ints, read_only

_LANES = 256
_TABLE, _LIST = 1 << 29, 1 << 30
_ONE, _COLUMN, _CHILDREN = map(np.uintp, (1, 2, 3))  # unsigned, an index needs no test for its sign
_SPARSEST = 32  # a table has at most this many words for each level that its split knows
_MOST_TABLED = 1 << 29  # words, so that offsets fit in one


class Forks(NamedTuple):
    """The words, the same memory as floats, and each node as its parent's fork names it."""

    words: Array
    floats: Floats
    names: Array
    has_levels: bool


def lay_out(nodes: Array, routes: Array) -> Forks:
    """The forks of a packed tree or forest."""
    in_tables = min(_SPARSEST * len(routes), _MOST_TABLED) // 2
    floats = np.empty(3 * len(nodes) + len(routes) + in_tables)  # what is not written costs nothing
    forks = Forks(floats.view(np.int32), floats, np.empty(len(nodes), np.int32), len(routes) > 0)
    _lay_out(nodes, routes, *forks[:3])
    return forks


def descend(forks: Forks, cells: Floats, row_starts: Ints, column_starts: Ints, at: Ints) -> None:
    """Move each row from its node in `at` to its leaf. Two starts add up to a cell's index."""
    cells, row_starts = read_only(cells.view()), read_only(row_starts.view())
    _route(*forks, cells, row_starts, column_starts, np.empty(_LANES, np.uint32), at)


@kernel
def _lay_out(nodes: Array, routes: Array, words: Array, floats: Floats, names: Array) -> None:
    at = 0
    for index in range(len(nodes) - 1, -1, -1):
        node = nodes[index]
        names[index] = ~index
        if node["column"] < 0:
            continue
        number, kind, size, missing = node["threshold"], 0, 2, names[node["missing"]]
        if number == number:  # infinity asks only whether there is a value
            words[at + 4] = names[index + 1]
            words[at + 5] = names[node["second"] if number < np.inf else index + 1]
        else:
            first, count = node["first_route"], node["n_routes"]
            span = routes[first + count - 1]["level"] + 1 if count else 0
            is_table = span <= _SPARSEST * count and (at + span < _MOST_TABLED or not count)
            number, kind, size = (span, _TABLE, span) if is_table else (count, _LIST, 2 * count)
            for place in range(size):
                words[at + 4 + place] = missing
            for place in range(count):
                route = routes[first + place]
                word = at + 4 + (route["level"] if is_table else 2 * place + 1)
                words[word] = names[route["child"]]
                if not is_table:
                    words[word - 1] = route["level"]
        floats[at >> 1], words[at + 2], words[at + 3] = number, node["column"] + kind, missing
        names[index] = at
        at += 4 + size + (size & 1)


@kernel
def _route(
    words: Array,
    floats: Floats,
    names: Array,
    has_levels: bool,
    cells: Floats,
    row_starts: Ints,
    column_starts: Ints,
    lanes: Array,
    out: Ints,
) -> None:
    """Several rows descend in step, without branching, so that their loads overlap."""
    for first in range(0, len(out), _LANES):
        last, active = min(first + _LANES, len(out)), 0
        for row in range(first, last):
            out[np.uintp(row)] = name = names[np.uintp(out[np.uintp(row)])]
            lanes[np.uintp(active)] = row
            active += name >= 0
        while active:
            descending, active = active, 0
            for lane in range(descending):
                own = lanes[lane]
                at = np.uintp(out[own])
                number, kind = floats[at >> _ONE], words[at + _COLUMN]
                value = cells[np.uintp(row_starts[own] + column_starts[kind & _TABLE - 1])]
                step = (value == value) + (value >= number)
                if has_levels:
                    # Only a level is made an integer: for a huge number that is undefined.
                    level = int(value if (kind >= _TABLE) & (value < number) else -1.0)
                    step += -(kind >= _TABLE) & 1 + level - step
                    if kind >= _LIST:
                        low, size = np.int64(at) + 4, int(number)
                        while size > 1:
                            half = size >> 1
                            low += 2 * half * (words[np.uintp(low + 2 * half)] <= value)
                            size -= half
                        step = (low - 2 - np.int64(at)) * (words[np.uintp(low)] == value)
                out[own] = child = words[at + _CHILDREN + np.uintp(step)]
                lanes[np.uintp(active)] = own
                active += child >= 0
        for row in range(first, last):
            out[np.uintp(row)] = ~out[np.uintp(row)]
