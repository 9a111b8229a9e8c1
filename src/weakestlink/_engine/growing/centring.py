"""Statistics that are taken afresh about each node's own rate or quantile."""

import numpy as np

from weakestlink._engine.deviance import row_deviance
from weakestlink._engine.growing.quantiles import pinball_of, pull_of, quantile_of
from weakestlink._engine.jit import on_demand
from weakestlink.numerics import Array, Floats, Record

_LEAST = 1e-100
"""Of a node's events, expected of any row, so that a level with no exposure can be ranked."""


@on_demand
def centre_counts(
    table: Floats, job: Record, node: Record, rows: Array, stats: Floats, sums: Floats
) -> bool:
    """From rows' weights in `stats` and their (exposure, rate) in `table`. Is the rate constant?"""
    events = exposure = excesses = deviance = size = highest = 0.0
    lowest = np.inf
    for at in range(len(rows)):
        own, rate = stats[at, 0] * table[rows[at], 0], table[rows[at], 1]
        stats[at, 0], stats[at, 1] = own, rate
        events, exposure = events + own * rate, exposure + own
        lowest = rate if (rate < lowest) & (own > 0) else lowest
        highest = rate if rate > highest else highest
    varies = highest - lowest > 4e-16 * highest  # 1 in 0.3 and 3 in 0.9 may differ by that much
    centre = node["centre"] = events / exposure if varies else highest
    for at in range(len(rows)):
        own, rate = stats[at, 0], stats[at, 1]
        expected, excess = own * centre, own * (rate - centre) * varies
        part = row_deviance(expected, excess) if rate > 0 else 2 * expected
        stats[at, 0], stats[at, 1] = expected + _LEAST * events, excess
        if job["searched"] > 2:
            stats[at, 2], stats[at, 3] = part, own
        excesses, deviance, size = excesses + excess, deviance + part, size + abs(excess)
    sums[0], sums[1], sums[2], sums[3] = events, excesses, deviance, exposure
    job["spread"] = size / events if size > 0 else 1.0
    return not varies


@on_demand
def centre_on_quantile(
    y: Floats, weights: Floats, job: Record, node: Record, rows: Array, stats: Floats, sums: Floats
) -> None:
    """From rows' (weight, value) in `stats`.

    A row's statistic is its pull on the quantile, less the mean pull, and scaled so that the
    squares add up to the node's pinball loss. As many rows lie within reach of the quantile as on
    its smaller side; for a median, the reach is the median absolute deviation.
    """
    share, total = job["quantile"], node["weight"]
    centre = node["centre"] = quantile_of(stats, len(rows), share * total)
    loss = pinball_of(stats, len(rows), centre, share)
    for at in range(len(rows)):
        stats[at, 1] = abs(stats[at, 1] - centre)
    reach = quantile_of(stats, len(rows), min(share, 1 - share) * total)
    mean = squares = 0.0
    for at in range(len(rows)):
        weight, pull = weights[rows[at]], pull_of(y[rows[at]] - centre, reach)
        stats[at, 0], stats[at, 1] = weight, pull
        mean, squares = mean + weight * pull, squares + weight * pull * pull
    mean /= total
    variance = squares / total - mean * mean
    scale = np.sqrt(loss / total / variance) if variance > 0 else 0.0
    for at in range(len(rows)):
        pull = (stats[at, 1] - mean) * scale
        stats[at, 1] = stats[at, 0] * pull
        if job["searched"] > 2:
            stats[at, 2], stats[at, 3] = stats[at, 1] * pull, 0.0
    sums[0], sums[1], sums[2] = total, 0.0, loss
    job["spread"] = np.sqrt(loss / total) if loss > 0 else 1.0


@on_demand
def children_loss(
    y: Floats, weights: Floats, share: float, rows: Array, sides: Array, ways: int, pairs: Floats
) -> float:
    """The pinball loss that a split leaves, each child about its own quantile."""
    loss = 0.0
    for child in range(ways):
        count, total = 0, 0.0
        for at in range(len(rows)):
            if sides[at] == child:
                pairs[count, 0], pairs[count, 1] = weights[rows[at]], y[rows[at]]
                count, total = count + 1, total + weights[rows[at]]
        loss += pinball_of(pairs, count, quantile_of(pairs, count, share * total), share)
    return loss
