"""A tree cut at each depth."""

from typing import Any

import numpy as np
from attrs import frozen

from weakestlink.measures import Measure
from weakestlink.numerics import Floats, Ints, cached_property, read_only
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.tree.risks import risk_of
from weakestlink.tree.tree import TreeOrFit, tree_of


@frozen(slots=False, eq=False, repr=False)
class DepthPath(Subtrees):
    """A tree at its full depth, then at one less, and so on to the root."""

    @cached_property
    def depths(self) -> Ints:
        """The depth of each subtree."""
        return read_only(np.arange(len(self))[::-1].copy())

    def takeovers(self, fold: Any) -> Ints:
        """A fold's tree stands in cut at the same depth."""
        return np.append(0, np.maximum(len(self) - 1 - fold.depths[1:], 0))

    def settings(self) -> dict[str, Floats | Ints]:
        """The depth."""
        return {"depth": self.depths}


def depth_path(tree: TreeOrFit, *, risk: Measure | None = None) -> DepthPath:
    """The sequence of `tree` cut at each depth, for `validate` or `cross_validate(sequence=)`."""
    tree = tree_of(tree)
    steps = np.where(tree.is_leaf, 0, tree.depth - tree.depths.astype(np.int64))
    return DepthPath(tree, risk_of(tree, risk), steps)
