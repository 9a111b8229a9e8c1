"""The weakest-link sequence that `definition.py` states, for the whole path at once."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from attrs import frozen

from weakestlink._engine.links import collapse_steps
from weakestlink._engine.packed import PRUNED
from weakestlink.measures import Measure
from weakestlink.numerics import TOLERANCE, Floats, Ints, cached_property, check_amount, read_only
from weakestlink.pruning.cutting import cut_at
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.tree.arrays import NodeArrays
from weakestlink.tree.risks import node_noise, node_risks, risk_of
from weakestlink.tree.traversal import Place
from weakestlink.tree.tree import Tree, TreeOrFit, tree_of


@frozen(slots=False, eq=False, repr=False)
class Path(Subtrees):
    """Every subtree that has the least `risk + alpha * leaves` for some alpha, the biggest first.

    `path[k]` is the smallest such tree from `alphas[k]` up to, but not at, `alphas[k + 1]`.
    """

    alphas: Floats

    def __attrs_post_init__(self) -> None:
        super().__attrs_post_init__()
        if np.shape(self.alphas) != (len(self),):
            raise ValueError(f"alphas needs a number for each of the {len(self):,} subtrees")
        if not (self.alphas[0] >= 0 and (self.alphas[1:] >= self.alphas[:-1]).all()):
            raise ValueError("alphas must rise from 0")
        read_only(self.alphas)

    def at(self, alpha: float) -> Tree:
        """The subtree for `alpha`. At a breakpoint the smaller one wins."""
        check_amount("alpha", alpha)
        step = int(self.alphas.searchsorted(float(alpha) * (1 + TOLERANCE), side="right")) - 1
        return self[step + self._is_tie(step, float(alpha))]

    def _is_tie(self, step: int, alpha: float) -> bool:
        """Whether the next tree costs the same, to the tolerance of the nodes that fall."""
        if step + 1 == len(self):
            return False
        short = self.alphas[step + 1] - alpha
        return bool(short < alpha - self.alphas[step] and short <= self._slacks[step])

    @cached_property
    def _slacks(self) -> Floats:
        """How far below each breakpoint after the first an alpha is still on it."""
        noise = np.zeros(len(self))
        np.maximum.at(
            noise, self.steps, node_noise(self.tree, self.risk, node_risks(self.tree, self.risk))
        )
        return noise[1:] / -np.diff(self.n_leaves)

    def takeovers(self, fold: Any) -> Ints:
        """A fold's tree stands in pruned at the geometric mean of each interval of alpha here."""
        # CART scales a total alpha by the fold's share of the weight before priors change it.
        alphas = fold.alphas * (_inflation(fold.tree) / _inflation(self.tree) / (1 + TOLERANCE))
        roots = np.sqrt(self.alphas)
        return np.asarray((roots[:-1] * roots[1:]).searchsorted(alphas))

    def settings(self) -> dict[str, Floats | Ints]:
        """Alpha in three units: as a mean, over the root's risk (rpart), and as a total (ISLR)."""
        weight = self.tree.weights[0]
        cp = self.alphas / (self.risks[-1] or 1.0)
        return {"alpha": self.alphas, "cp": cp, "total alpha": self.alphas * weight}


def _inflation(tree: NodeArrays) -> float:
    """The factor by which class weights raise the root's weight."""
    if tree.schema.target.class_weights is None:
        return 1.0
    weight = tree.weights[:1]
    return float(weight[0] / tree.schema.target.plain_weights(tree.sums[:1], weight)[0])


def pruning_path(tree: TreeOrFit, *, risk: Measure | None = None) -> Path:
    """The exact nested sequence of weakest-link pruning, in O(n log n) for n nodes.

    `risk` defaults to the tree's own: entropy, the mean cost under a loss matrix, or squared error.

    >>> from weakestlink import dataset, grow
    >>> data = dataset({"x": [1, 2, 3, 4], "y": [0, 1, 10, 11]}, "y", task="regression")
    >>> path = pruning_path(grow(data))
    >>> path.alphas.tolist(), path.n_leaves.tolist()
    ([0.0, 0.125, 25.0], [4, 2, 1])
    """
    tree = tree_of(tree)
    risk = risk_of(tree, risk)
    return found_path(tree, risk, *steps_and_alphas(tree, risk))


def found_path(tree: Tree, risk: Measure, steps: Ints, alphas: Floats) -> Path:
    """`Path` without its checks, for the result of `steps_and_alphas`."""
    path = object.__new__(Path)
    path.__dict__.update(tree=tree, risk=risk, steps=read_only(steps), alphas=read_only(alphas))
    return path


def steps_and_alphas(tree: NodeArrays, risk: Measure) -> tuple[Ints, Floats]:
    """The step at which each node collapses, and each step's alpha; in a forest, tree by tree."""
    risks = node_risks(tree, risk)
    return collapse_steps(tree.packed, risks, node_noise(tree, risk, risks))


def prune(tree: TreeOrFit, alpha: float, *, risk: Measure | None = None) -> Tree:
    """The smallest subtree with the least `risk + alpha * leaves`."""
    return pruning_path(tree, risk=risk).at(alpha)


def weakest_links(tree: TreeOrFit, *, risk: Measure | None = None) -> tuple[Place, ...]:
    """The places of the branches that save the least risk for each leaf they add, left to right.

    A branch below another such branch falls with it, and is not listed. A leaf has none.
    """
    tree = tree_of(tree)
    path, is_branch = pruning_path(tree, risk=risk), ~tree.is_leaf
    if not is_branch.any():
        return ()
    cut = path.leaves_at(int(path.steps[is_branch].min()))
    return tuple(map(tree.place, cut[is_branch[cut]].tolist()))


def collapse(tree: TreeOrFit, places: Iterable[Place]) -> Tree:
    """`tree` with a leaf at each of `places`. Only their ancestors are rebuilt."""
    tree = tree_of(tree)
    places = list(places)
    if any(isinstance(place, int) for place in places):
        raise TypeError(f"places must hold places, such as [(0, 1)], not {places!r}")
    indices = (tree.index(tuple(place)) for place in places)
    return cut_at(tree, {index: PRUNED for index in indices if not tree.is_leaf[index]})
