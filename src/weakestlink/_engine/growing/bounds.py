"""Monotone growth: the bounds that a node's value, and every value below it, must keep within.

A split on a column with a direction puts a bound half way between its children's values. No split
may take a class's rate past a bound. One without a direction may take a number past it, and
`passes.capped` brings that back. Values are compared as `sums[about] / weight`, which for centred
sums is relative to the node's centre.
"""

import numpy as np

from weakestlink._engine.growing.buffers import CENTRED_COUNTS, MANY_CLASSES, TOTAL
from weakestlink._engine.jit import on_demand, routine
from weakestlink.numerics import TOLERANCE, Floats, Record


@on_demand
def take_bounds(job: Record, node: Record) -> None:
    """Make a node's bounds the job's, less a margin that rounding cannot cross."""
    centre = node["centre"]
    unit = job["unit"] = centre if job["layout"] == CENTRED_COUNTS else 1.0
    margin = job["margin"] = TOLERANCE * job["spread"] + 1e-15 * abs(centre / unit)
    job["low"] = (node["low"] - centre) / unit + margin
    job["high"] = (node["high"] - centre) / unit - margin


@routine
def value_of(job: Record, sums: Floats) -> float:
    """What a child with these sums would predict."""
    weight = sums[0]
    for k in range(1, job["width"] if job["layout"] <= MANY_CLASSES else 0):
        weight += sums[k]
    value: float = sums[job["about"]] / weight
    return value


@routine
def forbid_outside(job: Record, block: Floats, vectors: Floats, count: int, bar: float) -> float:
    """Forbid the candidates that leave the bounds or go against the job's direction.

    Those that score over the `bar` cannot win, so they are forbidden unseen. Gives the least left.
    """
    scores, about, whole, lowest = job["scores"], job["about"], 0.0, np.inf
    n_weights = job["width"] if job["layout"] <= MANY_CLASSES else 1
    for k in range(n_weights):
        whole += vectors[TOTAL, k]
    for at in range(count):
        is_allowed = False
        if scores[at] <= bar:
            weight = 0.0
            for k in range(n_weights):
                weight += block[k, at]
            first = block[about, at] / weight
            second = (vectors[TOTAL, about] - block[about, at]) / (whole - weight)
            is_free = (job["direction"] == 0) | (job["tags"][at] == job["presence"])
            is_allowed = is_free | ((second - first) * job["direction"] > 2 * job["margin"])
            least, most = (first, second) if first < second else (second, first)
            if is_free & (job["layout"] > MANY_CLASSES):  # so long as both do not get one cap
                least, most = most, least
            is_allowed &= (job["low"] < least) & (most < job["high"])
        scores[at] = scores[at] if is_allowed else np.inf
        lowest = scores[at] if scores[at] < lowest else lowest
    return lowest


@on_demand
def hand_down(job: Record, node: Record, below: Record, child: int, sums: Floats) -> None:
    """Give a child its bounds. If the split has a direction, `sums` are those of its two sides."""
    below["low"], below["high"] = node["low"], node["high"]
    if job["direction"]:
        middle = job["unit"] * (value_of(job, sums[0]) + value_of(job, sums[1])) / 2
        if (child == 0) == (job["direction"] > 0):
            below["high"] = node["centre"] + middle
        else:
            below["low"] = node["centre"] + middle
