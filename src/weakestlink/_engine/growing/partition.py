"""Hand a node's rows and sorted columns down to its children, keeping them in order."""

import numpy as np

from weakestlink._engine.growing.buffers import CONSTANT, CURSORS, OFFSETS
from weakestlink._engine.jit import routine
from weakestlink.numerics import Array, Ints, Record


@routine
def part_rows(
    rows: Array, sides: Array, moves: Array, spare: Array, marks: Ints, n_children: int
) -> None:
    """Rearrange a node's rows into its children's, which start at the offsets. Fills in `moves`."""
    if n_children == 2:
        n_first, middle = 0, marks[OFFSETS, 1]
        for at in range(len(rows)):
            side = sides[at]
            rank = n_first + side * (at - 2 * n_first)
            moves[at] = rank << 1 | side
            spare[np.uintp(rank + side * middle)] = rows[at]
            n_first += 1 - side
    else:
        for child in range(n_children):
            marks[CURSORS, child] = 0
        for at in range(len(rows)):
            rank = marks[CURSORS, sides[at]]
            marks[CURSORS, sides[at]] = rank + 1
            moves[at] = rank << 1
            spare[np.uintp(marks[OFFSETS, sides[at]] + rank)] = rows[at]
    for at in range(len(rows)):
        rows[at] = spare[at]


@routine
def part_in_two(feature: Record, entries: Array, moves: Array, first: Array, second: Array) -> int:
    """Deal entries to two sides by `moves`, never branching on the side. Gives the first's size.

    `first` may be `entries` itself. Each side may be written one place past its end.
    """
    n_second = 0
    if feature["is_distinct"]:  # every entry starts a group
        for at in range(len(entries)):
            move = moves[entries[at] >> 1]
            first[np.uintp(at - n_second)] = second[np.uintp(n_second)] = move | 1
            n_second += move & 1
    else:
        first_owes = second_owes = 1  # a group has started since this side's last entry
        for at in range(len(entries)):
            entry = entries[at]
            move = moves[entry >> 1]
            first_owes |= entry & 1
            second_owes |= entry & 1
            first[np.uintp(at - n_second)] = move | first_owes
            second[np.uintp(n_second)] = move - 1 + second_owes
            first_owes &= move
            second_owes &= ~move
            n_second += move & 1
    return len(entries) - n_second


@routine
def part_column(
    feature: Record,
    entries: Array,
    sides: Array,
    moves: Array,
    spare: Array,
    marks: Ints,
    n_children: int,
) -> None:
    """Rearrange one column of a node into those of its children, which start at the offsets."""
    if entries[0] == CONSTANT:
        for child in range(n_children):
            entries[marks[OFFSETS, child]] = CONSTANT
        return
    n_first = 0
    if n_children == 2:
        n_first = part_in_two(feature, entries, moves, entries, spare)
    else:
        for child in range(n_children):
            marks[CURSORS, child] = marks[OFFSETS, child]  # its high half is the last group it saw
        group = 0
        for at in range(len(entries)):
            group += entries[at] & 1
            row = entries[at] >> 1
            cursor = marks[CURSORS, sides[row]]
            spare[cursor & CONSTANT] = moves[row] | (cursor >> 32 != group)
            marks[CURSORS, sides[row]] = group << 32 | (cursor & CONSTANT) + 1
    rest = entries[n_first:]
    for at in range(len(rest)):
        rest[at] = spare[at]
