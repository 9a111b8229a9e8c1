"""A nested sequence of subtrees, built on demand, that share all they can."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import repeat, zip_longest
from typing import Any, overload

import numpy as np
from attrs import astuple, field, frozen

from weakestlink._engine.packed import Packed
from weakestlink.measures import Measure
from weakestlink.numerics import TOLERANCE, Floats, Ints, cached_property, read_only
from weakestlink.pruning.comparing import is_subtree
from weakestlink.pruning.sharing import Versions
from weakestlink.tree.nodes import Node
from weakestlink.tree.risks import node_risks, risk_of
from weakestlink.tree.tree import Deferred, Tree, check_measure, check_tree, tree_of
from weakestlink.wording import counted

_MOST_IDLE_STEPS = 1_000_000


def _own_steps(given: Sequence[int] | Ints) -> Ints:
    steps = np.asarray(given)
    if steps.dtype.kind not in "iub":
        raise ValueError(f"steps must be whole numbers, not {steps.dtype}")
    return read_only(steps.astype(np.int64))


@frozen(slots=False, eq=False, repr=False)
class Subtrees(Sequence[Tree]):
    """Subtrees of `tree`, from the biggest to the root, each inside the one before.

    `steps` has a number for each node of `tree`, in the order of `walk`: in the `k`th subtree the
    node is a branch if `k < steps[node]`. It is 0 for a leaf, and never above that of the node's
    parent. `risk` is the measure that `risks` reports.

    A subtree that is the same at two steps is one object, in whatever order they are asked for,
    and one that nothing was cut from is `tree`'s own.
    """

    tree: Tree
    risk: Measure
    steps: Ints = field(converter=_own_steps)

    def __attrs_post_init__(self) -> None:
        check_tree(self.tree)
        size, steps = len(self.tree.is_leaf), self.steps
        check_measure(self.risk, self.tree.schema.target, role="risk")
        if steps.shape != (size,):
            raise ValueError(f"steps needs a number for each of the tree's {size:,} nodes")
        # Steps cannot rise on the way down to a leaf's 0, so none is negative.
        if (steps[1:] > steps[self.tree.parents[1:]]).any() or steps[self.tree.is_leaf].any():
            raise ValueError("steps must be 0 for a leaf, and never above that of a node's parent")
        if steps[0] > size + _MOST_IDLE_STEPS:
            raise ValueError(f"steps reach {steps[0]:,}; number the subtrees 0, 1, 2 and so on")

    @staticmethod
    def of(trees: Iterable[Tree], *, risk: Measure | None = None) -> "Subtrees":
        """The sequence of some trees, each a subtree of the one before. It ends at their root."""
        if isinstance(trees, Subtrees):
            return trees
        if not (listed := list(map(tree_of, trees))):
            raise ValueError("a sequence of subtrees needs at least one tree")
        whole = listed[0]
        steps = np.zeros(len(whole.is_leaf), np.int64)
        for step, (big, small) in enumerate(zip_longest(listed, listed[1:]), 1):
            if small is not None and not is_subtree(small, big):
                raise ValueError(f"tree {step} of this sequence is not a subtree of the one before")
            # Whatever `big` shares with `small` is marked again at a later step.
            waiting = [(0, big.root, small and small.root)]
            while waiting:
                index, node, later = waiting.pop()
                if node.children and node is not later:
                    steps[index] = step
                    laters = later.children if later and later.children else repeat(None)
                    waiting += zip(whole.children(index), node.children, laters, strict=False)
        return Subtrees(whole, risk_of(whole, risk), steps)

    @cached_property
    def n_leaves(self) -> Ints:
        """The number of leaves of each subtree."""
        size = len(self) + 1
        changes = np.bincount(self.steps, None, size) - np.bincount(self.ends, None, size)
        return read_only(changes[:-1].cumsum())

    @cached_property
    def risks(self) -> Floats:
        """The mean training risk of each subtree."""
        risks = node_risks(self.tree, self.risk)
        saved = risks - self.tree.over_children(risks)
        saved[(self.steps == 0) | (np.abs(saved) <= TOLERANCE * np.abs(risks))] = 0.0
        first = risks[self.leaves_at(0)].sum()
        return read_only(first + np.bincount(self.steps, saved, len(self)).cumsum())

    @cached_property
    def ends(self) -> Ints:
        """The step at which each packed node is cut away. It is a leaf from its own until then."""
        ends = self.steps[self.tree.parents]
        ends[0] = len(self)
        return read_only(ends)

    @cached_property
    def successors(self) -> Ints:
        """For each node, the ancestor that becomes a leaf when it is cut away; -1 at the root."""
        successors, is_ever_leaf = self.tree.parents.astype(np.int64), self.steps < self.ends
        while len(passing := np.flatnonzero(~is_ever_leaf[successors] & (successors >= 0))):
            successors[passing] = successors[successors[passing]]
        return read_only(successors)

    def leaves_at(self, step: int) -> Ints:
        """The packed nodes of `tree` that are the leaves of one subtree, left to right."""
        return np.flatnonzero((self.steps <= step) & (step < self.ends))

    def step_of(self, tree: Tree) -> int | None:
        """The index of `tree` among the subtrees, if it is one of them."""
        alike = np.flatnonzero(self.n_leaves == tree.n_leaves).tolist()
        return next((step for step in alike if self[step] == tree), None)

    def takeovers(self, fold: Any) -> Ints:
        """For each subtree of a fold's sequence, the first step here that it stands in for.

        The stand-in for a subtree is the fold's biggest with no more leaves.
        """
        return np.append(0, np.searchsorted(-self.n_leaves, -fold.n_leaves[:-1], side="right"))

    def counterparts(self, fold: Any) -> Ints:
        """For each subtree here, the one of a fold's sequence that stands in for it."""
        return self.takeovers(fold).searchsorted(np.arange(len(self)), side="right") - 1

    def settings(self) -> dict[str, Floats | Ints]:
        """The named figures that tell the subtrees apart in a printed table."""
        return {}

    def __len__(self) -> int:
        return int(self.steps.item(0)) + 1

    @overload
    def __getitem__(self, step: int) -> Tree: ...
    @overload
    def __getitem__(self, step: slice) -> list[Tree]: ...
    def __getitem__(self, step: int | slice) -> Tree | list[Tree]:
        if isinstance(step, slice):
            return [self[each] for each in range(len(self))[step]]
        if not -(size := len(self)) <= step < size:
            raise IndexError(f"there is no step {step} among {counted(size, 'subtree')}")
        step = range(size)[step]
        trees: dict[int, Tree] = self.__dict__.setdefault("_trees", {})
        if step not in trees:
            tree = self.tree
            if step or self._cuts_at_once:
                own = Deferred(
                    partial(self._root, step), partial(self._packed, step), self.n_leaves.item(step)
                )
                tree = Tree(own, tree.schema, tree.criterion, tree.risk)
            trees.setdefault(step, tree)
        return trees[step]

    def __iter__(self) -> Iterator[Tree]:
        return map(self.__getitem__, range(len(self)))

    @property
    def _cuts_at_once(self) -> bool:
        return bool(self.n_leaves[0] < self.tree.n_leaves)

    def _root(self, step: int) -> Node:
        if "_versions" not in self.__dict__:  # threads that race here agree on one memo
            self.__dict__.setdefault("_versions", Versions(self.tree, self.steps))
        versions: Versions = self.__dict__["_versions"]
        return versions.root(step)

    def _packed(self, step: int) -> Packed:
        return self.tree.packed.part(step < self.ends, self.steps <= step)

    def __eq__(self, other: object) -> bool:
        if type(other) is not type(self):
            return NotImplemented
        mine, theirs = self.settings(), other.settings()
        return (
            self.risk.name == other.risk.name
            and np.array_equal(self.steps, other.steps)
            and all(np.array_equal(mine[name], theirs[name]) for name in mine)
            and self.tree == other.tree
        )

    def __hash__(self) -> int:
        return hash((self.tree.schema, len(self)))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), astuple(self, recurse=False)

    def __repr__(self) -> str:
        biggest = counted(int(self.n_leaves[0]), "leaf", "leaves")
        size = counted(len(self), "subtree")
        return f"{type(self).__name__}({size}, from {biggest} to 1, risk={self.risk.name})"

    def __str__(self) -> str:
        from weakestlink.display.tables import path_table  # a display hook may import upwards

        return path_table(self)

    def _repr_html_(self) -> str:
        from weakestlink.display.notebook import path_html

        return path_html(self)
