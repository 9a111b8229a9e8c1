"""Folds that are grown, pruned and scored together."""

from collections.abc import Sequence

from attrs import frozen

from weakestlink.data.dataset import Dataset
from weakestlink.growth.bundles import bundle, first_tree, grow_forest
from weakestlink.growth.grower import Grower
from weakestlink.measures import Measure
from weakestlink.numerics import Floats, Ints
from weakestlink.pruning.path import Path, found_path, steps_and_alphas
from weakestlink.selection.folds import Fold
from weakestlink.tree.arrays import Forest
from weakestlink.tree.risks import risk_of
from weakestlink.tree.routing import route_dataset


@frozen(eq=False)
class Batch:
    """The paths of a forest's trees. The steps of each follow on from those of the one before."""

    tree: Forest
    risk: Measure
    steps: Ints
    alphas: Floats

    def first(self) -> Path:
        """The path of the first tree."""
        tree = first_tree(self.tree)
        steps = self.steps[: len(tree.packed)].copy()
        return found_path(tree, self.risk, steps, self.alphas[: steps.item(0) + 1].copy())

    def held_out(self, data: Dataset, folds: Sequence[Fold]) -> tuple[Dataset, Ints]:
        """The folds' held-out rows, and the leaf of its own fold's tree that each reaches."""
        packed, rows = self.tree.packed, bundle(data, [fold.test for fold in folds])
        return rows, route_dataset(packed, rows, packed.roots.repeat(rows.sizes))


def batch_of(grow: Grower, risk: Measure | None, data: Dataset, folds: Sequence[Fold]) -> Batch:
    """Grow and prune a tree on each fold's training rows."""
    forest = grow_forest(grow, bundle(data, [fold.train for fold in folds]))
    risk = risk_of(forest, risk)
    return Batch(forest, risk, *steps_and_alphas(forest, risk))
