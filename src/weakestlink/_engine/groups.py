"""Find rows that are alike, and deal groups of rows into parts."""

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Floats, Ints


@kernel
def add_hashes(columns: Floats, bits: Array, first: int, sums: Array) -> None:
    odd, half = np.uint64(0x9E3779B97F4A7C15), np.uint64(32)
    for column in range(len(columns)):
        salt = np.uint64(first + column + 1) * odd
        for at in range(len(sums)):
            value = columns[column, at]
            key = bits[column, at] * np.uint64(abs(value) > 0) + np.uint64(value != value)
            key = ((key ^ (key >> half)) + salt) * odd
            key = (key ^ (key >> half)) * odd
            sums[at] += key ^ (key >> half)


@kernel
def add_by_key(keys: Array, sizes: Floats, slots: Ints, totals: Floats) -> float:
    """Add each size to the total of the first row with its key, and count pairs of equal keys.

    The keys are hashes already. `slots` are zeros, a power of two of them and more than the keys.
    """
    last, pairs = len(slots) - 1, 0.0
    for row in range(len(keys)):
        slot = np.int64(keys[row]) & last
        while slots[slot] and keys[slots[slot] - 1] != keys[row]:
            slot = (slot + 1) & last
        if not slots[slot]:
            slots[slot] = row + 1
        first, size = slots[slot] - 1, sizes[row]
        pairs += size * (totals[first] + (size - 1) / 2)
        totals[first] += size
    return pairs


@kernel
def fill_parts(
    ends: Ints,
    strata: Ints,
    counts: Floats,
    totals: Floats,
    shares: Floats,
    loads: Floats,
    parts: Ints,
) -> None:
    """`loads` holds the rows of each stratum in each part so far, and last those of all strata."""
    start = 0
    for group in range(len(ends)):
        best, least, lightest = 0, np.inf, np.inf
        for part in range(len(shares)):
            crowding, load = 0.0, loads[-1, part] / shares[part]
            for row in range(start, ends[group]):
                crowding += counts[row] * loads[strata[row], part] / totals[strata[row]]
            crowding /= shares[part]
            if crowding < least or (crowding == least and load < lightest):
                best, least, lightest = part, crowding, load
        for row in range(start, ends[group]):
            loads[strata[row], best] += counts[row]
            loads[-1, best] += counts[row]
        parts[group], start = best, ends[group]
