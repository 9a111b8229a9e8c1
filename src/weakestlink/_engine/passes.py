"""Single passes over a packed tree, from the leaves up or from the root down."""

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink._engine.packed import Packed
from weakestlink.numerics import TOLERANCE, Array, Bools, Floats, Ints, read_only


def rolled_up(packed: Packed, amounts: Array) -> Floats:
    """For each node, the sum of `amounts` over itself and all below it."""
    totals = np.array(amounts, np.float64, order="C")
    _add_to_parents(packed.nodes, totals.reshape(len(totals), -1))
    return totals


def cheaper_as_leaves(packed: Packed, costs: Floats, margin: float) -> Bools:
    """Which nodes cost at most `margin` more than the best subtree below them."""
    where = np.zeros(len(costs), np.bool_)
    _mark_cheaper(packed.nodes, costs, float(margin), np.zeros(len(costs)), where)
    return where


def shrunk(packed: Packed, values: Floats, strength: float) -> Floats:
    """The nodes' `values`, with each step divided by `1 + strength / the parent's rows`."""
    pulled = np.empty(values.shape)
    table = read_only(values.reshape(len(values), -1))
    _shrink(packed.nodes, table, float(strength), pulled.reshape(table.shape))
    return pulled


def capped(nodes: Array, directions: Ints, values: Floats, bounds: Floats) -> Floats:
    """Numbers that are kept, below each cut with a direction, to their side of its middle.

    `bounds` has a low and a high for each node. Those of the roots are read, and the rest written.
    """
    values = values.copy()
    _cap(nodes, directions, values, bounds)
    return values


@kernel
def _cap(nodes: Array, directions: Ints, values: Floats, bounds: Floats) -> None:
    for index in range(len(nodes)):
        low, high, first = bounds[index, 0], bounds[index, 1], index + 1
        values[index], child = min(max(values[index], low), high), first
        while child < nodes[index]["end"]:
            bounds[child, 0], bounds[child, 1], child = low, high, nodes[child]["end"]
        if directions[index]:
            second, rises = nodes[index]["second"], int(directions[index] > 0)
            middle = min(max((values[first] + values[second]) / 2, low), high)
            bounds[first, rises] = bounds[second, 1 - rises] = middle


@kernel
def _add_to_parents(nodes: Array, totals: Floats) -> None:
    for index in range(len(nodes) - 1, 0, -1):
        for column in range(totals.shape[1]):
            totals[nodes[index]["parent"], column] += totals[index, column]


@kernel
def _mark_cheaper(nodes: Array, costs: Floats, margin: float, below: Floats, where: Bools) -> None:
    for index in range(len(nodes) - 1, -1, -1):
        is_cheaper = costs[index] - TOLERANCE * abs(costs[index]) <= below[index] + margin
        where[index] = is_cheaper or nodes[index]["column"] < 0
        if index:
            below[nodes[index]["parent"]] += costs[index] if where[index] else below[index]


@kernel
def _shrink(nodes: Array, values: Floats, strength: float, pulled: Floats) -> None:
    pull = strength * nodes[0]["weight"] / nodes[0]["n_rows"]
    for k in range(values.shape[1]):
        pulled[0, k] = values[0, k]
    for index in range(1, len(nodes)):
        parent = nodes[index]["parent"]
        kept = nodes[parent]["weight"] / (nodes[parent]["weight"] + pull)
        for k in range(values.shape[1]):
            pulled[index, k] = pulled[parent, k] + kept * (values[index, k] - values[parent, k])
