"""Several trees grown in one call, on different rows of one table.

On a small table a tree takes less time to grow than Python takes to ask for it. So folds are grown,
pruned and scored together, as one `Forest`.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from weakestlink.data.dataset import Dataset
from weakestlink.growth.grower import Grower, grow, grow_packed, plan_of
from weakestlink.growth.stop_steps import needs_python, program
from weakestlink.growth.stopping import never
from weakestlink.growth.workspace import Bundle
from weakestlink.measures.split_scores import node_measure
from weakestlink.numerics import Array
from weakestlink.tree.arrays import Forest
from weakestlink.tree.tree import Tree

_ONE_AT_A_TIME = {"max_leaves", "max_splits", "chooser"}


def can_bundle(grower: Grower, data: Dataset) -> bool:
    """Whether `grower` is `grow`, with options that the kernel applies by itself, for one task."""
    if data.schema.target.adapts:
        return False
    if type(grower) is not partial:
        return grower is grow
    if grower.func is not grow or grower.args or _ONE_AT_A_TIME & grower.keywords.keys():
        return False
    if isinstance(grower.keywords.get("min_leaf"), float | np.floating):  # a share of each tree's
        return False
    return not needs_python(program(grower.keywords.get("stop", never), data.schema.target))


def bundle(data: Dataset, parts: Sequence[Array]) -> Bundle:
    """The rows of `data` under each of some masks or indices, end to end."""
    indices = [part.nonzero()[0] if part.dtype.kind == "b" else part for part in parts]
    every, sizes = np.concatenate(indices), tuple(map(len, indices))
    counts = None if data.counts is None else data.counts.take(every)
    return Bundle(data.schema, data.store, data.rows.take(every), counts=counts, sizes=sizes)


def grow_forest(grower: Grower, rows: Bundle) -> Forest:
    """A tree for each part of a bundle, as a grower that `can_bundle` would grow it."""
    plan = plan_of(rows, getattr(grower, "keywords", {}))
    packed, _ = grow_packed(plan, plan.data, 0, plan.seed)
    risk = rows.schema.target.risk(node_measure(plan.criterion))
    return Forest(packed, plan.schema, plan.criterion, risk)


def first_tree(forest: Forest) -> Tree:
    """The first of several trees grown together."""
    return Tree(forest.packed.first(), forest.schema, forest.criterion, forest.risk)
