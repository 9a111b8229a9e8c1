"""Add up the levels of a category, and list them as entries that a scan can walk."""

import numpy as np

from weakestlink._engine.growing.buffers import (
    AXIS,
    CENTRE,
    CHILD,
    CURSORS,
    MANY_CLASSES,
    NEXT_AXIS,
    SIZES,
    STARTS,
    TOTAL,
)
from weakestlink._engine.growing.candidates import risk_of_child
from weakestlink._engine.growing.columns import Column
from weakestlink._engine.jit import on_demand, routine
from weakestlink.numerics import Array, Floats, Ints, Record

MOST_EXHAUSTIVE = 12
_POWER_STEPS = 8


@on_demand
def add_up_levels(job: Record, own: Column, groups: Floats, marks: Ints) -> int:
    """Find where each level starts and what its rows add up to. Gives the number of levels."""
    entries, rows, counts, stats, count = own.entries, own.rows, own.counts, own.stats, 0
    if job["layout"] == MANY_CLASSES:
        for at in range(len(entries)):
            if entries[at] & 1:
                marks[STARTS, np.uintp(count)] = at
                for k in range(job["width"]):
                    groups[np.uintp(count), k] = 0.0
                count += 1
            row = entries[at] >> 1
            groups[np.uintp(count - 1), np.uintp(stats[row, 1])] += stats[row, 0]
    for pair in range(0 if job["layout"] == MANY_CLASSES else (job["searched"] + 1) >> 1):
        k, j, count = 2 * pair, 2 * pair + 1, 0
        one, two = stats[entries[0] >> 1, k], stats[entries[0] >> 1, j]
        for at in range(1, len(entries)):
            if entries[at] & 1:
                groups[np.uintp(count), k], groups[np.uintp(count), j] = one, two
                one, two, count = 0.0, 0.0, count + 1
                marks[STARTS, np.uintp(count)] = at
            one += stats[entries[at] >> 1, k]
            two += stats[entries[at] >> 1, j]
        groups[count, k], groups[count, j] = one, two
        count += 1
    marks[STARTS, 0], marks[STARTS, count] = 0, len(entries)
    for level in range(count):
        start, stop = marks[STARTS, level], marks[STARTS, level + 1]
        size = 0 if len(counts) else stop - start
        for at in range(start, stop - size):
            size += counts[rows[entries[at] >> 1]]
        marks[SIZES, level] = size
    return count


@routine
def are_few(count: int, has_gaps: bool) -> bool:
    """Whether all subsets of this many levels can be tried."""
    return count - has_gaps <= MOST_EXHAUSTIVE


@on_demand
def list_subsets(job: Record, count: int, groups: Floats, marks: Ints, ranking: Array) -> int:
    """Entries that add or take away one level at a time, so as to pass through every subset.

    Before entry `i` the first side holds the levels whose bits are set in `i ^ i >> 1`. An entry
    starts a group only where both sides have enough rows. Gives the last entry to propose.
    """
    for level in range(count):
        for k in range(job["width"]):
            groups[count + level, k] = -groups[level, k]
    n_rows, n_subsets = 0, 1 << (count - 1)
    for at in range(n_subsets):
        level = 0
        while (at >> level) & 1:
            level += 1
        leaves = ((at ^ at >> 1) >> level) & 1
        allowed = (n_rows >= job["min_leaf"]) & (job["n_rows"] - n_rows >= job["min_leaf"])
        ranking[at] = (level + leaves * count) << 1 | allowed
        n_rows += (1 - 2 * leaves) * marks[SIZES, level]
    return n_subsets - 1


@on_demand
def rank_levels(
    job: Record,
    count: int,
    groups: Floats,
    vectors: Floats,
    keys: Floats,
    marks: Ints,
    ranking: Array,
) -> int:
    """Entries that list the levels in order, starting a group where both sides have enough rows."""
    width = job["searched"]
    for k in range(width):
        vectors[AXIS, k] = (k == 1) / job["spread"]
    if not job["ordered"]:
        _find_principal_axis(job, count, groups, vectors, keys)
    for level in range(count):
        along = 0.0
        for k in range(width):
            along += groups[level, k] * vectors[AXIS, k]
        # Rounded, so that levels with equal means keep their order whatever the noise in the sums.
        keys[level] = np.floor(along / weight_of(job, groups, level) * 2.0**33 + 0.318)
        ranking[level] = level
    gap = 1
    while gap < count // 5:
        gap = gap * 9 // 4 + 2
    while gap:  # Shell sort: it needs no buffer, and numba's own takes seconds to compile
        for at in range(gap, count):
            level, place = ranking[at], at
            while place >= gap:
                other = ranking[place - gap]
                if keys[other] < keys[level] or (keys[other] == keys[level] and other < level):
                    break
                ranking[place] = other
                place -= gap
            ranking[place] = level
        gap = (gap - 1) * 4 // 9
    n_rows = 0
    for at in range(count):
        level = ranking[at]
        allowed = (n_rows >= job["min_leaf"]) & (job["n_rows"] - n_rows >= job["min_leaf"])
        ranking[at] = level << 1 | allowed
        n_rows += marks[SIZES, level]
    return count - 1


@on_demand
def list_fillings(job: Record, count: int, groups: Floats, marks: Ints, ranking: Array) -> int:
    """After `rank_levels`: entries that fill up each end that is too small, by each other level.

    Gives the last entry to propose.
    """
    order = marks[CURSORS]
    for at in range(count):
        order[at] = ranking[at] >> 1
        for k in range(job["width"]):
            groups[count + at, k] = -groups[at, k]
    filled, least = 0, job["min_leaf"]
    for end in range(2):
        first, step, n_short, n_rows = end * (count - 1), 1 - 2 * end, 0, 0
        while n_rows + marks[SIZES, order[first + step * n_short]] < least:
            level = order[first + step * n_short]
            ranking[filled], n_rows = level << 1, n_rows + marks[SIZES, level]
            filled, n_short = filled + 1, n_short + 1
        for at in range(n_short, count if n_short else 0):
            level = order[first + step * at]
            size = n_rows + marks[SIZES, level]
            ranking[filled] = level << 1
            ranking[filled + 1] = (count + level) << 1 | (least <= size <= job["n_rows"] - least)
            filled += 2
        for at in range(n_short):
            ranking[filled] = (count + order[first + step * at]) << 1
            filled += 1
    return filled - 1


@on_demand
def multiway_score(
    job: Record, count: int, block: Floats, vectors: Floats, groups: Floats, marks: Ints
) -> float:
    """The risk with one child a level, or infinity if there would be just one child."""
    n_children = give_children(job, count, marks)
    for child in range(n_children):
        for k in range(job["width"]):
            groups[count + child, k] = 0.0
    for level in range(count):
        for k in range(job["width"]):
            groups[count + marks[CHILD, level], k] += groups[level, k]
    score = 0.0 if n_children > 1 else np.inf
    for child in range(n_children):
        score += risk_of_child(job, block, vectors, groups[count + child])
    return score


@on_demand
def give_children(job: Record, count: int, marks: Ints) -> int:
    """Give each level a child of its own. Gives the number of children.

    Levels with fewer than `min_leaf` rows share one last child. If they are too few even together,
    they join the largest level.
    """
    n_children = n_rare = most = largest = 0
    for level in range(count):
        n_rows = marks[SIZES, level]
        marks[CHILD, level] = -1
        if n_rows < job["min_leaf"]:
            n_rare += n_rows
        else:
            if n_rows > most:
                most, largest = n_rows, n_children
            marks[CHILD, level] = n_children
            n_children += 1
    has_pool = n_rare >= job["min_leaf"]
    for level in range(count):
        if marks[CHILD, level] < 0:
            marks[CHILD, level] = n_children if has_pool else largest
    return int(n_children + has_pool)


@routine
def weight_of(job: Record, sums: Floats, row: int) -> float:
    """The weight that one row of `sums` stands for."""
    weight: float = sums[row, 0]
    if job["layout"] <= MANY_CLASSES:
        for k in range(1, job["width"]):
            weight += sums[row, k]
    return weight


@on_demand
def _find_principal_axis(
    job: Record, count: int, groups: Floats, vectors: Floats, weights: Floats
) -> None:
    """Power iteration on the weighted covariance of the levels' means, from a fixed start."""
    width, total = job["searched"], weight_of(job, vectors, TOTAL)
    for level in range(count):
        weights[level] = weight_of(job, groups, level)
    for k in range(width):
        vectors[CENTRE, k] = vectors[TOTAL, k] / total
        vectors[AXIS, k] = 0.618034 * (k + 1) * (k + 1) - np.floor(0.618034 * (k + 1) * (k + 1))
    for _ in range(_POWER_STEPS):
        for k in range(width):
            vectors[NEXT_AXIS, k] = 0.0
        for level in range(count):
            along, weight = 0.0, weights[level]
            for k in range(width):
                along += (groups[level, k] - weight * vectors[CENTRE, k]) * vectors[AXIS, k]
            along /= weight * total
            for k in range(width):
                vectors[NEXT_AXIS, k] += along * (groups[level, k] - weight * vectors[CENTRE, k])
        size = 0.0
        for k in range(width):
            size += abs(vectors[NEXT_AXIS, k])
        if size < 1e-18 * job["spread"]:  # the levels are alike, and any order will do
            return
        for k in range(width):
            vectors[AXIS, k] = vectors[NEXT_AXIS, k] / (size * job["spread"])
