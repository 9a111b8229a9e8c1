"""The array view of a tree, which kernels read: one record for each node, in preorder."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from attrs import astuple, frozen

from weakestlink._engine.descent import Forks, lay_out
from weakestlink.numerics import Array, Bools, Floats, Ints, cached_property, copied, read_only

NODE = np.dtype(
    [
        ("threshold", np.float64),  # infinite for a Presence split, NaN for Subsets
        ("column", np.int32),  # -1 in a leaf
        ("second", np.int32),  # the second child; the first is the next node
        ("missing", np.int32),  # the child that missing values go to
        ("end", np.int32),  # the node after this one's subtree: its next sibling, if it has one
        ("first_route", np.int64),  # a Subsets split's slice of the routes
        ("n_routes", np.int32),
        ("parent", np.int32),  # -1 at the root
        ("depth", np.int32),
        ("reason", np.int32),  # a leaf's index into the reasons
        ("n_rows", np.int64),
        ("weight", np.float64),
        ("centre", np.float64),
    ],
    align=True,
)
ROUTE = np.dtype([("level", np.int32), ("child", np.int32)])
PRUNED = "pruned"


@frozen(slots=False, eq=False, repr=False)
class Packed:
    """A tree as read-only arrays. A node's index is its rank in preorder.

    `routes` lists, for each Subsets split, its levels in rising order with the child of each.
    `values` has a row of class probabilities for each node, or one number. `labels` has the index
    of the class that each node predicts, or is None if that follows from the probabilities.
    """

    nodes: Array
    routes: Array
    sums: Floats
    values: Floats
    labels: Ints | None
    reasons: tuple[str, ...]

    def __attrs_post_init__(self) -> None:
        for array in (self.nodes, self.routes, self.sums, self.values):
            read_only(array)

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, astuple(self, recurse=False)

    def __len__(self) -> int:
        return len(self.nodes)

    @cached_property
    def is_leaf(self) -> Bools:
        """Which nodes are leaves."""
        return read_only(self.nodes["column"] < 0)

    @cached_property
    def leaf_numbers(self) -> Ints:
        """Each leaf's number, from 1, left to right."""
        return read_only(np.cumsum(self.is_leaf))

    @cached_property
    def used_columns(self) -> list[int]:
        """The positions of the features that some split asks about."""
        return np.flatnonzero(np.bincount(self.nodes["column"] + 1)[1:]).tolist()

    def children(self, index: int) -> Iterator[int]:
        """The indices of a node's children."""
        ends = self.nodes["end"]
        child, end = index + 1, ends.item(index)
        while child < end:
            yield child
            child = ends.item(child)

    def place(self, index: int) -> tuple[int, ...]:
        """The place of the node at `index`."""
        steps = []
        while (parent := self.nodes["parent"].item(index)) >= 0:
            steps.append(list(self.children(parent)).index(index))
            index = parent
        return tuple(reversed(steps))

    def index(self, place: tuple[int, ...]) -> int:
        """The index of the node at `place`."""
        index = 0
        for step in place:
            children = list(self.children(index))
            if not 0 <= step < len(children):
                raise ValueError(f"the tree has no node at {place}")
            index = children[step]
        return index

    @cached_property
    def forks(self) -> Forks:
        """The nodes as routing reads them."""
        return lay_out(self.nodes, self.routes)

    @cached_property
    def roots(self) -> Ints:
        """The index of the root; of each root, in a forest."""
        return (self.nodes["parent"] < 0).nonzero()[0]

    @cached_property
    def root_weights(self) -> Floats:
        """For each node, the weight of its root."""
        tops = self.nodes.take(self.roots)
        return read_only(tops["weight"].repeat(tops["end"] - self.roots))

    def first(self) -> "Packed":
        """The tree under the first root."""
        nodes = copied(self.nodes[: (end := self.nodes["end"].item(0))])
        routes = copied(self.routes[: nodes["first_route"].item(-1)])
        sums, values = self.sums[:end].copy(), self.values[:end].copy()
        return Packed(nodes, routes, sums, values, None, self.reasons)

    def part(self, kept: Bools, ends_here: Bools) -> "Packed":
        """The subtree of the `kept` nodes, in which those marked `ends_here` are leaves."""
        at = kept.nonzero()[0]
        nodes, routes = self.nodes.take(at), self.routes
        for links in (nodes["second"], nodes["missing"], nodes["end"], nodes["parent"][1:]):
            links[:] = at.searchsorted(links)
        cut = (ends_here[at] & (nodes["column"] >= 0)).nonzero()[0]
        for name, value in {"column": -1, "n_routes": 0, "reason": len(self.reasons)}.items():
            nodes[name][cut] = value
        if len(routes):
            counts = nodes["n_routes"]
            firsts = counts.cumsum() - counts
            shifts = (nodes["first_route"] - firsts).repeat(counts)
            routes = routes.take(np.arange(len(shifts)) + shifts)
            routes["child"], nodes["first_route"] = at.searchsorted(routes["child"]), firsts
        labels = None if self.labels is None else self.labels[at]
        sums, values = self.sums.take(at, 0), self.values.take(at, 0)
        return Packed(nodes, routes, sums, values, labels, (*self.reasons, PRUNED))

    def at_or_above(self, indices: Iterable[int]) -> Bools:
        """Which nodes are among `indices`, or are an ancestor of one."""
        marks = np.zeros(len(self) + 1, np.int64)
        marks[np.fromiter(indices, np.intp) + 1] = 1
        before = marks.cumsum()
        return np.asarray(before[self.nodes["end"]] > before[:-1])

    def over_children(self, amounts: Floats) -> Floats:
        """For each node, the sum of its children's `amounts`."""
        return np.bincount(self.nodes["parent"][1:], amounts[1:], len(self)).astype(np.float64)
