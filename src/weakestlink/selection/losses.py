"""The loss of a training node's value on a held-out row."""

import math

from weakestlink.measures import Measure
from weakestlink.measures.statistics import COUNTS
from weakestlink.numerics import Floats, Ints
from weakestlink.tasks.task import Task
from weakestlink.tree.arrays import NodeArrays
from weakestlink.tree.tree import Tree, check_measure

PSEUDO_ROWS = 2


def loss_of(measure: Measure, target: Task) -> Measure:
    """`measure` if it has a held-out loss of its own, or else the task's default."""
    return target.held_out_loss(check_measure(measure, target, role="loss"))


def forecasts(
    tree: NodeArrays, loss: Measure, whole: Tree, at: Ints | None = None
) -> tuple[Floats, Ints | None]:
    """The value of each node, or of those `at`; and its label, if that is what the loss scores.

    If the loss asks for it, values are smoothed by two rows of mean weight at the base rate, both
    taken from the root of `whole`. Of counts that adds at most one event, which would otherwise
    swamp what large counts say.
    """
    values, labels = tree.values, None if loss.loss else tree.labels
    if at is not None:
        values, labels = values.take(at, axis=0), None if labels is None else labels[at]
    if not loss.smoothed:
        return values, labels
    n_rows, weight = whole.row_counts.item(0), whole.weights.item(0)
    base = whole.schema.target.base_value(whole.values[0], n_rows)
    pseudo, sizes = PSEUDO_ROWS * weight / n_rows, tree.weights
    if tree.criterion.statistics == COUNTS:
        events, exposure, sizes = whole.sums.item(0, 0), whole.sums.item(0, 3), tree.sums[:, 3]
        pseudo = exposure / max(n_rows / PSEUDO_ROWS, events * n_rows / weight)
    pull = pseudo / ((sizes if at is None else sizes[at]) + pseudo)
    return values + (base - values) * (pull[:, None] if values.ndim == 2 else pull), labels


def losses_at(
    tree: NodeArrays,
    nodes: Ints,
    actual: Floats,
    loss: Measure,
    *,
    whole: Tree,
    task: Task | None = None,
) -> Floats:
    """The loss of each of some `nodes` on a row whose encoded target is `actual`."""
    target = task or tree.schema.target
    return checked_losses(target, loss, *forecasts(tree, loss, whole), nodes, actual)[0]


def checked_losses(
    target: Task, loss: Measure, values: Floats, labels: Ints | None, nodes: Ints, actual: Floats
) -> tuple[Floats, float]:
    """The task's `losses`, once they are known to be finite, and the size of the largest."""
    losses = target.losses(loss, values, labels, nodes, actual)
    largest = max(losses.item(losses.argmax()), -losses.item(losses.argmin()))  # or the first NaN
    if not math.isfinite(largest):
        raise ValueError(
            f"the {target.loss_name(loss)} is not finite on a held-out row of {target.name!r}; "
            "check the target's range" + ("" if loss.smoothed else ", or give it smoothed=True")
        )
    return losses, largest
