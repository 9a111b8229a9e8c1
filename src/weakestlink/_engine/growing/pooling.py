"""Pool the levels of a category that chance can explain, and shrink the rest.

A search over subsets of many levels finds a large gain in pure noise. So in each node a level keeps
its name only if its mean can be trusted, for one of two reasons:

- levels differ so much, and it has so many rows, that much of its deviation is signal;
- it lies further from the node's mean than the most extreme of so many levels would by chance.

The other levels and the missing values become one pool. Each named level's sums are pulled towards
the common mean by as much as they are noise, and the usual search then runs on these groups.
"""

import numpy as np

from weakestlink._engine.growing.buffers import (
    CENTRE,
    GROUPS,
    MANY_CLASSES,
    POOL,
    PRIOR,
    SIZES,
    STARTS,
    TOTAL,
    UNIT,
    Scratch,
    Source,
    Work,
)
from weakestlink._engine.growing.columns import Column
from weakestlink._engine.growing.levels import weight_of
from weakestlink._engine.jit import add_four, on_demand, routine
from weakestlink.numerics import Array, Floats, Record

MOST_UNPOOLED = 12
"""A column of so few levels gains little more from noise than a number does."""

_LEAST_TRUST = 1 / 3
"""The share of a level's deviation that must be signal for it to be named."""
_MARGIN = 2.0
"""In standard errors."""

# For a row or a level, the sums of: squared weighted residuals, row weights, and their squares.
_ENERGY, _MASS, _SQUARES = range(3)


@on_demand
def pool_levels(
    source: Source,
    work: Work,
    scratch: Scratch,
    node: Record,
    feature: Record,
    own: Column,
    count: int,
    has_gaps: bool,
) -> int:
    """Turn `count` levels into groups: the named ones in order, then any pool. Gives how many."""
    job, vectors, sums, marks = scratch.job[0], scratch.vectors, scratch.groups, scratch.marks
    start, stop = node["start"], node["stop"]
    rows, noise = work.rows[start:stop], work.noise[start:stop]
    if job["variance"] < 0:  # once for all of a node's columns
        _measure_noise(source, job, vectors, rows, work.stats[start:stop], noise)
    if feature["is_counted"]:
        place = np.uintp(feature["place"])
        for level in range(count):
            for k in range(3):
                scratch.bin_noise[own.entries[level] >> 1, k] = 0.0
        for at in range(len(rows)):
            amounts = noise[at, _ENERGY], noise[at, _MASS], noise[at, _SQUARES], 0.0
            add_four(scratch.bin_noise, 4 * source.codes[rows[at], place], amounts)
        noise = scratch.bin_noise
    _find_trusts(scratch, own.entries, noise, count)
    trusts, width = scratch.keys[0], job["searched"]
    if has_gaps:  # where they go, unseen labels go
        trusts[count - 1] = 0.0
    for k in range(width):
        vectors[POOL, k] = vectors[PRIOR, k] = 0.0
    n_named = n_pooled = 0
    for level in range(count):
        trust, size = trusts[level], marks[SIZES, level]
        for k in range(width):
            vectors[PRIOR, k] += (1 - trust) * sums[level, k]
        if trust > 0:
            for k in range(width):
                sums[n_named, k] = sums[level, k]
            marks[GROUPS, level], marks[SIZES, n_named], trusts[n_named] = n_named, size, trust
            n_named += 1
        else:
            for k in range(width):
                vectors[POOL, k] += sums[level, k]
            marks[GROUPS, level] = -1
            n_pooled += size
    for k in range(width):
        sums[n_named, k] = vectors[POOL, k]
    marks[SIZES, n_named], trusts[n_named] = n_pooled, 0.0
    job["has_pool"] = n_pooled > 0
    # The mean that groups are pulled to is that of their distrusted parts, so the total stays.
    distrusted = weight_of(job, vectors, PRIOR)
    for group in range(n_named + (n_pooled > 0) if distrusted > 0 else 0):
        share = (1 - trusts[group]) * weight_of(job, sums, group) / distrusted
        for k in range(width):
            sums[group, k] = trusts[group] * sums[group, k] + share * vectors[PRIOR, k]
    return int(n_named + (n_pooled > 0))


@routine
def _measure_noise(
    source: Source, job: Record, vectors: Floats, rows: Array, stats: Floats, noise: Floats
) -> None:
    """Find how far each row lies from the node's mean, and how much rows scatter.

    Class weights belong to the residual and not to the row's weight, since under chance a row could
    as well have had another class. Everything is scaled to about 1, so that nothing overflows.
    """
    width, total = job["searched"], weight_of(job, vectors, TOTAL)
    of_classes, squares, cubes = job["layout"] <= MANY_CLASSES, 0.0, 0.0
    for k in range(width):
        mean = vectors[CENTRE, k] = vectors[TOTAL, k] / total
        size = total if of_classes else 0.0
        if of_classes:
            squares, cubes = squares + mean * mean, cubes + mean * mean * mean
        elif k == 1 or (k > 1 and not job["ordered"]):
            for at in range(len(rows)):
                size += abs(stats[at, k] - stats[at, 0] * mean)
        vectors[UNIT, k] = 1 / size if size > 1e-12 * abs(vectors[TOTAL, k]) else 0.0
    all_energy, all_squares, unit = 0.0, 0.0, 1 / total
    for at in range(len(rows)):
        row, energy = rows[at], 0.0
        if of_classes:
            own = vectors[CENTRE, np.uintp(source.y[row])]
            energy = (source.weights[row] * unit) ** 2 * (1 - 2 * own + squares)
        else:
            for k in range(1, width):
                energy += (
                    (stats[at, k] - stats[at, 0] * vectors[CENTRE, k]) * vectors[UNIT, k]
                ) ** 2
        mass = weight = source.row_weights[row] * unit
        if len(source.counts):
            energy, mass = energy / source.counts[row], mass * source.counts[row]
        noise[at, _ENERGY], noise[at, _MASS], noise[at, _SQUARES] = energy, mass, mass * weight
        all_energy, all_squares = all_energy + energy, all_squares + mass * weight
    job["variance"], job["mean_square"] = all_energy / all_squares, all_squares / job["n_rows"]
    # In how many directions residuals scatter: 1 for two classes, and k - 1 for k equal ones.
    directions = (1 - squares) ** 2 / (squares - 2 * cubes + squares * squares)
    job["directions"] = directions if of_classes and 1 < directions < width else 1.0


@routine
def _find_trusts(scratch: Scratch, entries: Array, noise: Floats, count: int) -> None:
    """Set the first row of `keys` to the share of each level's deviation to keep; 0 pools it."""
    job, vectors, sums, marks = scratch.job[0], scratch.vectors, scratch.groups, scratch.marks
    trusts, sizes, directions = scratch.keys[0], scratch.keys[1], job["directions"]
    surprise = np.log(count)
    bar = directions - 1 + 2 * np.sqrt((directions - 1) * surprise) + 2 * surprise
    agreement = pairs = scatter = all_mass = all_size = 0.0
    top_agreement = top_distance = top_mass = 0.0
    top_size = 1.0
    for level in range(count):
        energy = mass = squares = distance = 0.0
        for at in range(marks[STARTS, level], marks[STARTS, level + 1]):
            row = entries[np.uintp(at)] >> 1
            energy += noise[row, _ENERGY]
            mass += noise[row, _MASS]
            squares += noise[row, _SQUARES]
        trusts[level], sizes[level], all_mass = 0.0, 1.0, all_mass + mass
        if marks[SIZES, level] == 1:  # one row says nothing of its level that it does not of itself
            all_size += 1
            continue
        weight = weight_of(job, sums, level)
        for k in range(job["searched"]):
            distance += ((sums[level, k] - weight * vectors[CENTRE, k]) * vectors[UNIT, k]) ** 2
        # Where weights follow the target, light rows could by chance as well have been heavy.
        usual = marks[SIZES, level] * job["mean_square"] * job["weights_follow"]
        chance, size = (
            (usual if usual > squares else squares) * job["variance"],
            mass * mass / squares,
        )
        # As in Bernstein's bound, a few wild rows count for less than many that agree.
        score = distance / (chance / directions + (energy > chance) * (energy - chance) / 3)
        trusts[level], sizes[level] = 1 - bar / score if score > bar else 0.0, size
        # Products of the residuals of two rows of one level average 0 unless levels differ.
        own = (distance - energy) / chance
        agreement, all_size = agreement + own, all_size + size
        pairs, scatter = pairs + size - 1, scatter + 1 - 1 / size
        if own > top_agreement:
            top_agreement, top_distance, top_mass, top_size = own, distance, mass, size
    # The share of the variance that lies between levels, less a margin for its own error.
    error = np.sqrt(2 * scatter / directions)
    between = (agreement - _MARGIN * error) / pairs + 1 / all_size
    # One odd level must not vouch for the rest, nor a few repeats for an identifier. So the others
    # must agree too, by more than they do through the oddest one's pull on the mean.
    pull = (pairs - top_size + 1) * top_distance / ((all_mass - top_mass) ** 2 * job["variance"])
    is_shared = (agreement - top_agreement - pull > error) & (2 * pairs >= count)
    between = 0.0 if not is_shared else 1.0 if between > 1 else between
    for level in range(count if between > 0 else 0):
        trust = sizes[level] * between / (sizes[level] * between + 1 - between)
        if ((trusts[level] > 0) | (trust >= _LEAST_TRUST)) & (trust > trusts[level]):
            trusts[level] = trust
    for level in range(count):
        trusts[level] = np.sqrt(trusts[level])  # a gain goes with the square of a deviation
