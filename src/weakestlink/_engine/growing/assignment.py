"""Turn a candidate's tag back into a split: which child each of the node's rows goes to."""

import numpy as np

from weakestlink._engine.growing.buffers import (
    CHILD,
    CHILD_SIZES,
    GROUPS,
    MANY_CLASSES,
    OFFSETS,
    STARTS,
    Scratch,
    Source,
    Work,
)
from weakestlink._engine.growing.candidates import (
    BY_PRESENCE,
    BY_SUBSETS,
    COLUMN_SHIFT,
    GIVEN,
    risk_of_child,
    score_candidates,
)
from weakestlink._engine.growing.columns import column_of, count_rows
from weakestlink._engine.growing.cuts import last_group, value_at
from weakestlink._engine.growing.levels import (
    add_up_levels,
    are_few,
    give_children,
    list_fillings,
    rank_levels,
)
from weakestlink._engine.growing.pooling import pool_levels
from weakestlink._engine.jit import on_demand, routine
from weakestlink.numerics import Array, Ints, Record


@on_demand
def assign(source: Source, work: Work, scratch: Scratch, node: Record, tag: int) -> None:
    """Describe the split in `node`; fill in `work.sides` and the children's offsets and sizes."""
    job, marks, start, stop = scratch.job[0], scratch.marks, node["start"], node["stop"]
    rows, sides = work.rows[start:stop], work.sides[start:stop]
    if tag == GIVEN:
        job["direction"] = _direction(source, node)
        _count_children(marks, sides, rows, source.counts, node["n_children"])
        return
    column, position = tag >> COLUMN_SHIFT, (tag >> 1) & 0x7FFF_FFFF
    count_rows(source, work, scratch, node)
    own, feature = column_of(source, work, scratch, node, column), source.features[column]
    last = last_group(own)
    has_gaps = feature["has_missing"] and np.isnan(value_at(own, last))
    node["column"], node["n_children"], node["missing"], node["n_levels"] = column, 2, -1, 0

    # The column falls into runs of entries, each of which goes to one child.
    if feature["unordered"] and not tag & BY_PRESENCE:
        groups, vectors, keys = scratch.groups, scratch.vectors, scratch.keys
        count = n_runs = add_up_levels(job, own, groups, marks)
        if feature["is_pooled"]:
            count = pool_levels(source, work, scratch, node, feature, own, count, has_gaps)
        if job["multiway"]:
            node["n_children"] = give_children(job, count, marks)
        elif tag & BY_SUBSETS and are_few(count, has_gaps):
            for group in range(count):
                marks[CHILD, group] = ~((position ^ position >> 1) >> group) & 1
        else:
            ranking = scratch.ranking
            rank_levels(job, count, groups, vectors, keys[0], marks, ranking)
            if tag & BY_SUBSETS:
                list_fillings(job, count, groups, marks, ranking)
            for group in range(count):
                marks[CHILD, group] = 1
            for at in range(position):  # each entry joins the first side, or leaves it again
                moved = np.int64(ranking[at] >> 1)
                marks[CHILD, moved - count * (moved >= count)] ^= 1
        if feature["is_pooled"] and job["has_pool"]:
            node["missing"] = marks[CHILD, count - 1]
            for level in range(n_runs - 1, -1, -1):
                group = marks[GROUPS, level]
                marks[CHILD, level] = node["missing"] if group < 0 else marks[CHILD, group]
        node["n_levels"] = n_runs
    else:
        position = last if tag & BY_PRESENCE else position
        n_runs = 2 + (has_gaps & (position < last))
        node["below"], node["above"] = value_at(own, position - 1), value_at(own, position)
        marks[STARTS, 0], marks[STARTS, 1], marks[STARTS, 2] = 0, position, last
        marks[CHILD, 0], marks[CHILD, 1], marks[CHILD, 2] = 0, 1, ~tag & 1
        marks[STARTS, n_runs] = len(own.entries)
    job["direction"] = _direction(source, node)
    if has_gaps:
        node["missing"] = marks[CHILD, n_runs - 1]
    for run in range(n_runs):
        child = marks[CHILD, run]
        for at in range(marks[STARTS, run], marks[STARTS, run + 1]):
            own.sides[own.entries[np.uintp(at)] >> 1] = child
    for at in range(len(rows) if feature["is_counted"] else 0):
        sides[at] = own.sides[source.codes[rows[at], np.uintp(feature["place"])]]
    _count_children(marks, sides, rows, source.counts, node["n_children"])


@routine
def _direction(source: Source, node: Record) -> int:
    """That of the split's column, unless the split only asks whether there is a value."""
    return 0 if np.isnan(node["above"]) else int(source.features[node["column"]]["direction"])


@routine
def _count_children(marks: Ints, sides: Array, rows: Array, counts: Ints, n_children: int) -> None:
    """Find the children's offsets and sizes."""
    for child in range(n_children + 1):
        marks[OFFSETS, child] = marks[CHILD_SIZES, child] = 0
    if n_children == 2:
        n_second = 0
        for at in range(len(rows)):
            n_second += sides[at]
        marks[OFFSETS, 1], marks[OFFSETS, 2] = len(rows) - n_second, n_second
    else:
        for at in range(len(rows)):
            marks[OFFSETS, sides[at] + 1] += 1
    for at in range(len(rows) if len(counts) else 0):
        marks[CHILD_SIZES, sides[at]] += counts[rows[at]] - 1
    for child in range(n_children):
        marks[CHILD_SIZES, child] += marks[OFFSETS, child + 1]
        marks[OFFSETS, child + 1] += marks[OFFSETS, child]


@on_demand
def real_gain(work: Work, scratch: Scratch, node: Record) -> float:
    """The gain of the split just assigned, by its rows' own sums; -inf if it is forbidden.

    The children's sums are left in `scratch.groups`.
    """
    job, block, vectors, sums = scratch.job[0], scratch.block, scratch.vectors, scratch.groups
    sides, stats = work.sides, work.stats
    for child in range(node["n_children"]):
        for k in range(job["width"]):
            sums[child, k] = 0.0
    for at in range(node["start"], node["stop"]):
        if job["layout"] == MANY_CLASSES:
            sums[sides[at], np.uintp(stats[at, 1])] += stats[at, 0]
        else:
            for k in range(job["searched"]):
                sums[sides[at], k] += stats[at, k]
    gain: float = job["unsplit"]
    if node["n_children"] == 2:
        for k in range(job["width"]):
            block[k, 0] = sums[0, k]
        job["tags"][0] = np.int64(node["column"]) << COLUMN_SHIFT
        score_candidates(job, block, vectors, 1)
        gain -= job["scores"][0]
    else:
        for child in range(node["n_children"]):
            gain -= risk_of_child(job, block, vectors, sums[child])
    return gain if abs(gain) > job["slack"] else 0.0
