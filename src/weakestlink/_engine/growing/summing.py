"""What a node's rows add up to."""

import numpy as np

from weakestlink._engine.growing.buffers import (
    CENTRED_COUNTS,
    CENTRED_MOMENTS,
    CENTRED_QUANTILE,
    FEW_CLASSES,
    GIVEN_STATISTICS,
    MANY_CLASSES,
    TWO_CLASSES,
    Source,
)
from weakestlink._engine.growing.centring import centre_counts, centre_on_quantile
from weakestlink._engine.jit import kernel, on_demand
from weakestlink.numerics import Array, Floats, Record


@on_demand
def add_up_rows(
    source: Source, job: Record, node: Record, rows: Array, stats: Floats, sums: Floats
) -> bool:
    """Fill in each row's `stats` and the node's `sums`. Is the target constant?"""
    y, weights = source.y, source.weights
    first, n_unlike = y[rows[0]], 0
    total = offset = size = 0.0
    for k in range(len(sums) if job["layout"] != TWO_CLASSES else 0):
        sums[k] = 0.0
    if job["layout"] == TWO_CLASSES:
        zeros = ones = 0.0
        for at in range(len(rows)):
            label, weight = y[rows[at]], weights[rows[at]]
            n_unlike += label != first
            stats[at, 0], stats[at, 1] = weight * (1 - label), weight * label
            zeros += weight * (1 - label)
            ones += weight * label
        sums[0], sums[1], total = zeros, ones, zeros + ones
    else:
        for at in range(len(rows)):
            value, weight = y[rows[at]], weights[rows[at]]
            n_unlike += value != first
            stats[at, 0], stats[at, 1] = weight, value
            total += weight
            offset += weight * (value - first)
        centre = first + offset / total
        node["centre"] = centre if job["layout"] > MANY_CLASSES and job["has_centre"] else 0.0
        if job["layout"] == CENTRED_MOMENTS:
            deviations = squares = 0.0
            for at in range(len(rows)):
                weight, deviation = stats[at, 0], stats[at, 1] - centre
                stats[at, 1] = weight * deviation
                if job["searched"] > 2:
                    stats[at, 2], stats[at, 3] = weight * deviation * deviation, 0.0
                deviations += weight * deviation
                squares += weight * deviation * deviation
                size += abs(weight * deviation)
            sums[0], sums[1], sums[2] = total, deviations, squares
        elif job["layout"] == GIVEN_STATISTICS:
            for at in range(len(rows)):
                weight, row = stats[at, 0], rows[at]
                stats[at, stats.shape[1] - 1] = 0.0
                for k in range(job["searched"]):
                    stats[at, k] = weight * source.statistics[row, k]
                for k in range(job["width"]):
                    sums[k] += weight * source.statistics[row, k]
                size += abs(stats[at, 1])
            if not job["has_centre"]:
                n_unlike = _differ(source.statistics, rows)
        elif job["layout"] <= MANY_CLASSES:
            for at in range(len(rows)):
                weight, own = stats[at, 0], np.uintp(stats[at, 1])
                sums[own] += weight
                for k in range(stats.shape[1] if job["layout"] == FEW_CLASSES else 0):
                    stats[at, k] = weight if k == own else 0.0
    n_rows = 0 if len(source.counts) else len(rows)
    for at in range(len(rows) - n_rows):
        n_rows += source.counts[rows[at]]
    node["weight"], node["n_rows"] = total, n_rows
    job["spread"] = size / total if size > 0 else 1.0
    if job["layout"] == CENTRED_COUNTS:
        return centre_counts(source.statistics, job, node, rows, stats, sums)
    if job["layout"] == CENTRED_QUANTILE:
        centre_on_quantile(y, weights, job, node, rows, stats, sums)
    return n_unlike == 0


@on_demand
def _differ(table: Floats, rows: Array) -> bool:
    for at in range(1, len(rows)):
        for k in range(table.shape[1]):
            if table[rows[at], k] != table[rows[0], k]:
                return True
    return False


@kernel
def add_up_nodes(
    source: Source, job: Array, slots: Array, rows: Array, stats: Floats, sums: Floats
) -> None:
    """Add up each slot's range of `rows`, if it has any."""
    for index in range(len(slots)):
        start, stop = slots[index]["start"], slots[index]["stop"]
        if start < stop:
            add_up_rows(source, job[0], slots[index], rows[start:stop], stats, sums[index])
