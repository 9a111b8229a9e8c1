"""The held-out squared error of every subtree, under several strengths of shrinkage."""

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink._engine.packed import Packed
from weakestlink.numerics import Array, Floats, Ints

_RATIO = 4.0
_STRENGTHS = (0.0, *(_RATIO**power for power in range(7)))
_COUNT = len(_STRENGTHS)


def error_changes(
    packed: Packed,
    values: Floats,
    centre: float,
    starts: Ints,
    n_steps: int,
    rows: tuple[Ints, Floats, Floats],
) -> Floats:
    """For each root, step and strength, how the error differs from that of the step before.

    A node is no longer a branch from its one of `starts` on. `rows` are the leaves that held-out
    rows reach, their targets and their weights. `values` has a row for each node: one number, which
    is best near the `centre`, or the probability of each class, whose index a target then is.
    """
    size, width = values.shape
    changes, held = np.zeros((len(packed.roots), n_steps + 1, _COUNT)), np.zeros((size, width + 1))
    _add_errors(
        packed.nodes, values, centre, *rows, held, starts, np.empty((size, _COUNT)), changes
    )
    return changes


def best_strengths(changes: Floats) -> Floats:
    """For each step, the strength of least error, from a parabola through the best three.

    `changes` are those of all roots together, and are used up.
    """
    best = np.empty(len(changes) - 1)
    _find_best(changes, best)
    return best


@kernel
def _add_errors(
    nodes: Array,
    values: Floats,
    centre: float,
    reached: Ints,
    y: Floats,
    weights: Floats,
    held: Floats,
    starts: Ints,
    pulled: Floats,
    changes: Floats,
) -> None:
    """`held` gets each node's held-out sums, then its weight. A number's are about `centre`."""
    width, rows_a_weight = values.shape[1], 1.0
    for row in range(len(reached)):
        leaf, weight = reached[row], weights[row]
        held[leaf, width] += weight
        if width == 1:
            held[leaf, 0] += weight * (y[row] - centre)
        else:
            held[leaf, int(y[row])] += weight
    for index in range(len(nodes) - 1, 0, -1):
        parent = nodes[index]["parent"]
        for k in range(width + 1 if parent >= 0 else 0):
            held[parent, k] += held[index, k]
    for k in range(width):
        root = -1
        for index in range(len(nodes)):
            parent, weight = nodes[index]["parent"], held[index, width]
            if parent < 0:  # its error is the same at every strength
                root += 1
                rows_a_weight = nodes[index]["n_rows"] / nodes[index]["weight"]
                for at in range(_COUNT):
                    pulled[index, at] = values[index, k] - centre
                continue
            if weight == 0:
                continue
            rows = nodes[parent]["weight"] * rows_a_weight
            move, twice = (values[index, k] - values[parent, k]) * rows, 2 * held[index, k]
            for at in range(_COUNT):
                pulled[index, at] = pulled[parent, at] + move / (rows + _STRENGTHS[at])
            first, end = starts[index], starts[parent]
            for at in range(_COUNT if first < end else 0):
                error = pulled[index, at] * (weight * pulled[index, at] - twice)
                changes[root, first, at] += error
                changes[root, end, at] -= error


@kernel
def _find_best(errors: Floats, best: Floats) -> None:
    """`errors` come as changes, and are summed on the way."""
    for step in range(len(best)):
        least = 0
        for at in range(_COUNT):
            errors[step + 1, at] += errors[step, at]
            least = at if errors[step, at] < errors[step, least] else least
        best[step] = _STRENGTHS[least]
        if 1 < least < _COUNT - 1:
            before = errors[step, least - 1] - errors[step, least]
            after = errors[step, least + 1] - errors[step, least]
            if before + after < np.inf:
                best[step] *= _RATIO ** ((before - after) / (before + after) / 2)
