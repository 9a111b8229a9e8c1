"""Score every subtree of a sequence in one pass over the held-out rows.

As the tree shrinks, a row's leaf moves up its path to the root. So each node is the leaf of its
rows over one *span* of steps, and a step's total is a running sum of the spans that start and end.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from weakestlink._engine.visits import SPAN, find_spans, list_visits, sum_up, tally
from weakestlink.data.dataset import Dataset
from weakestlink.measures import Measure
from weakestlink.numerics import Array, Floats, Ints, copied
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.selection.curve import Errors, smallest_within, unit_of
from weakestlink.selection.fold_trees import Pruned
from weakestlink.selection.losses import checked_losses, forecasts
from weakestlink.tasks.task import Task

_MOST_KEPT = 300_000
"""With more visits than this, a part works out its losses again where that takes less memory."""
_ONE_EACH = np.empty(0)


class Visits(NamedTuple):
    """Some `spans` over rows, and a function for the `losses` of each span's rows in turn.

    `counts` is empty if each row stands for one. `largest` has the size of any loss and weight.
    """

    spans: Array
    losses: Callable[[], Floats]
    weights: Floats
    counts: Floats
    largest: tuple[float, float]


def starts_of(path: Subtrees, fold: Pruned) -> Ints:
    """The step of `path` from which each of a fold's nodes is no longer a branch."""
    return fold.steps.copy() if fold is path else path.takeovers(fold).take(fold.steps)


def visits(
    path: Subtrees, fold: Pruned, held_out: Dataset, reached: Ints, starts: Ints, loss: Measure
) -> Visits:
    """The losses that `fold`'s stand-ins for the trees of `path` take on some rows.

    `reached` holds the leaf of `fold.tree` that each row reaches.
    """
    tree, size = fold.tree, len(starts)
    before, order = np.zeros(size + 1, np.int64), np.empty(len(reached), np.int64)
    spans = np.empty(size, SPAN)
    size, count = find_spans(tree.packed.nodes, starts, len(path), reached, before, order, spans)
    spans = copied(spans[:size])
    told = forecasts(tree, loss, path.tree, spans["node"].astype(np.intp))
    y, weights = held_out.y.take(order, axis=0), held_out.weights.take(order)
    work_out = partial(_losses, tree.schema.target, loss, *told, spans, y, count)
    losses, largest = work_out()
    is_kept = count <= max(_MOST_KEPT, told[0].size + y.size)
    counts = _ONE_EACH if held_out.counts is None else held_out.counts[order].astype(np.float64)
    again = (lambda: losses) if is_kept else (lambda: work_out()[0])
    return Visits(spans, again, weights, counts, (largest, weights.item(weights.argmax())))


def tallied(n_steps: int, parts: Sequence[Visits], repeats: float = 1) -> Errors:
    """Each step's error, its standard error, and that of its difference from the best.

    Rows that were scored `repeats` times count once in the spread.
    """
    largest, heaviest = map(max, zip(*[part.largest for part in parts], strict=True))
    units = unit_of(largest), unit_of(heaviest)

    def mean_and_error(against: int) -> tuple[Floats, Floats]:
        changes, means, errors = np.zeros((n_steps + 2, 3)), np.empty(n_steps), np.empty(n_steps)
        for spans, losses, weights, counts, _ in parts:
            rows = np.empty((len(weights), 3))
            tally(spans, losses(), weights, counts, units, against, rows, changes)
        sum_up(changes, units[0], float(repeats), means, errors)
        return means, errors

    errors, std_errors = mean_and_error(-1)
    best = smallest_within(errors, 0.0)
    paired = mean_and_error(best)[1]
    paired[best] = 0.0
    return errors, std_errors, paired


def _losses(
    target: Task,
    loss: Measure,
    values: Floats,
    labels: Ints | None,
    spans: Array,
    y: Floats,
    count: int,
) -> tuple[Floats, float]:
    visited, actual = np.empty(count, np.int64), np.empty((count, *y.shape[1:]))
    list_visits(spans, y.reshape(len(y), -1), visited, actual.ravel())
    return checked_losses(target, loss, values, labels, visited, actual)
