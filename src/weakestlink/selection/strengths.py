"""How strongly to shrink each subtree, judged by the folds that cross-validation has grown."""

import numpy as np

from weakestlink._engine.strengths import error_changes
from weakestlink.numerics import Floats, Ints, read_only
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.selection.fold_trees import GrownFold
from weakestlink.tasks.means import predicts_means, unweighed


def shrunk_errors(path: Subtrees, fold: GrownFold, starts: Ints) -> Floats | None:
    """A fold's `error_changes`; None if the tree does not predict means.

    `starts` has the step of `path` from which each of the fold's nodes is no longer a branch.
    """
    own, rows, reached = fold
    tree, target = own.tree, path.tree.schema.target
    if not predicts_means(target, tree.criterion):
        return None
    values = unweighed(target, tree.values).reshape(len(starts), -1)
    values = np.array(values[:, 1:] if values.shape[1] == 2 else values, order="C")
    weights = rows.weights if target.class_weights is None else read_only(rows.plain_weights)
    centre = path.tree.values.item(0) if tree.values.ndim == 1 else 0.0
    return error_changes(tree.packed, values, centre, starts, len(path), (reached, rows.y, weights))
