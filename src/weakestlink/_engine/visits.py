"""Add up held-out rows' losses at each step of a path, node by node.

Rows are put in the preorder of their leaves, so those of any node lie side by side. A node's *span*
is that range of rows, and the steps over which it is their leaf. A *visit* is one row in one span.
"""

import math

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Floats, Ints

SPAN = np.dtype([(name, np.int32) for name in ("node", "start", "stop", "first_step", "end_step")])


@kernel
def find_spans(
    nodes: Array, starts: Ints, n_steps: int, reached: Ints, before: Ints, order: Ints, spans: Array
) -> tuple[int, int]:
    """Fill `order` and `spans`, and count spans and visits. The first node has a span in any case.

    A node is no longer a branch from its one of `starts` on. `before` comes as zeros.
    """
    for row in range(len(reached)):
        before[reached[row]] += 1
    for index in range(len(nodes)):
        before[index + 1] += before[index]
    for row in range(len(reached) - 1, -1, -1):
        before[reached[row]] -= 1
        order[before[reached[row]]] = row
    n_spans = n_visits = 0
    for index in range(len(nodes)):
        span, parent = spans[n_spans], nodes[index]["parent"]
        first, end = starts[index], n_steps if parent < 0 else starts[parent]
        start = before[index]
        size = (before[nodes[index]["end"]] - start) * (first < end)
        span["node"], span["start"], span["stop"] = index, start, start + size
        span["first_step"], span["end_step"] = first, end
        n_spans, n_visits = n_spans + ((size > 0) | (index == 0)), n_visits + size
    return n_spans, n_visits


@kernel
def list_visits(spans: Array, y: Floats, visited: Ints, actual: Floats) -> None:
    """Each visit's span, and its row of `y`. `actual` is flat."""
    width, at = y.shape[1], 0
    for index in range(len(spans)):
        start, size = spans[index]["start"], spans[index]["stop"] - spans[index]["start"]
        for row in range(size):
            visited[np.uintp(at + row)] = index
        for column in range(width):
            for row in range(size):
                actual[np.uintp((at + row) * width + column)] = y[np.uintp(start + row), column]
        at += size


@kernel
def tally(
    spans: Array,
    losses: Floats,
    weights: Floats,
    counts: Floats,
    units: tuple[float, float],
    against: int,
    rows: Floats,
    changes: Floats,
) -> None:
    """Add up changes in weight * d, square * d and square * d² at each step.

    d is the loss less that at step `against`, and a row's square is that of its weight. Losses and
    weights are counted in their `units`. The last row of `changes` gets all weights and squares.
    """
    for row in range(len(weights)):
        weight = weights[row] / units[1]
        # The rows that a counted row stands for each have a part of its weight.
        square = weight * weight / counts[row] if len(counts) else weight * weight
        rows[row, 0], rows[row, 1], rows[row, 2] = weight, square, 0.0
        changes[-1, 0] += weight
        changes[-1, 1] += square
    at, scale = 0, 1 / units[0]
    for span in spans:
        if span["first_step"] <= against < span["end_step"]:
            for row in range(span["start"], span["stop"]):
                rows[row, 2] = losses[at + row - span["start"]]
        at += span["stop"] - span["start"]
    at = 0
    for span in spans:
        mean = first = second = 0.0
        for row in range(span["start"], span["stop"]):
            d = (losses[np.uintp(at)] - rows[np.uintp(row), 2]) * scale
            mean += rows[np.uintp(row), 0] * d
            first += rows[np.uintp(row), 1] * d
            second += rows[np.uintp(row), 1] * d * d
            at += 1
        for step, sign in ((span["first_step"], 1.0), (span["end_step"], -1.0)):
            changes[step, 0] += sign * mean
            changes[step, 1] += sign * first
            changes[step, 2] += sign * second


@kernel
def sum_up(changes: Floats, unit: float, repeats: float, means: Floats, errors: Floats) -> None:
    weight, square = changes[-1, 0], changes[-1, 1]
    total = first = second = 0.0
    for step in range(len(means)):
        total += changes[step, 0]
        first += changes[step, 1]
        second += changes[step, 2]
        mean = total / weight
        variance = max(second - 2 * mean * first + mean * mean * square, 0.0)
        means[step], errors[step] = mean * unit, math.sqrt(variance * repeats) / weight * unit
