"""From nodes to the packed view, and back."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from weakestlink._engine.packed import NODE, ROUTE, Packed
from weakestlink.bulk import maker
from weakestlink.data.column import Column
from weakestlink.data.reading import Level
from weakestlink.data.schema import Schema
from weakestlink.measures import Stats
from weakestlink.numerics import Ints
from weakestlink.tasks.outputs import Value
from weakestlink.tree.nodes import Branch, Leaf, Node
from weakestlink.tree.splits import Cut, Presence, Split, Subsets

Parts: TypeAlias = tuple[Split | None, Stats, Value, str]


def pack(nodes: Sequence[Node], schema: Schema) -> Packed:
    """The arrays of a tree whose `nodes` are given in preorder. Checks them against `schema`."""
    ends = list(range(1, len(nodes) + 1))
    parents, depths = [-1] * len(nodes), [0] * len(nodes)
    below: list[Sequence[int]] = [()] * len(nodes)
    for index in reversed(range(len(nodes))):
        if type(nodes[index]) not in (Leaf, Branch):
            raise ValueError(f"a node is a Leaf or a Branch, not a {type(nodes[index]).__name__}")
        if ways := len(nodes[index].children):
            below[index] = children = []
            for _ in range(ways):
                children.append(child := ends[index])
                parents[child], ends[index] = index, ends[child]
    records: list[tuple[Any, ...]] = []
    routes: list[tuple[int, int]] = []
    reasons: dict[str, int] = {}
    for index, node in enumerate(nodes):
        depths[index] = depth = depths[parents[index]] + 1 if index else 0
        first_route, reason = len(routes), 0
        if isinstance(node, Leaf):
            asks: tuple[Any, ...] = (0.0, -1, 0, 0)
            reason = reasons.setdefault(node.reason, len(reasons))
        else:
            position, children_at = schema.position(node.split.column), below[index]
            threshold = _encode(node.split, schema.columns[position], children_at, routes)
            asks = (threshold, position, children_at[1], children_at[node.split.missing])
        shape = (ends[index], first_route, len(routes) - first_route, parents[index], depth, reason)
        records.append((*asks, *shape, node.stats.n_rows, node.stats.weight, node.stats.centre))
    values, labels = schema.target.as_arrays([node.value for node in nodes])
    width = len(schema.target.classes) or len(nodes[0].stats.sums)
    if any(len(node.stats.sums) != width for node in nodes):
        raise ValueError(f"every node of this tree needs {width} sums in its stats")
    sums = np.array([node.stats.sums for node in nodes], np.float64)
    table = np.array(records, NODE)
    if not all(np.isfinite(each).all() for each in (sums, values, table["weight"])):
        raise ValueError("the weights, sums and values of all nodes must be finite")
    if min(table["weight"].min(), table["n_rows"].min()) < 0:
        raise ValueError("no node can have a negative weight or number of rows")
    return Packed(table, np.array(routes, ROUTE), sums, values, labels, tuple(reasons))


def _encode(
    split: Split, column: Column, children: Sequence[int], routes: list[tuple[int, int]]
) -> float:
    """A split's threshold. The routes of a Subsets split are added to `routes`."""
    if type(split) not in (Cut, Subsets, Presence):
        raise ValueError(
            f"a split is a Cut, Subsets or Presence, and {type(split).__name__} would be taken for "
            "one; add a column that asks its question"
        )
    if isinstance(split, Presence):
        return math.inf
    if isinstance(split, Cut):
        return column.encode(split.threshold)
    if column.kind not in ("category", "ordered"):
        raise ValueError(f"column {column.name!r} is a {column.kind}, and has no levels to split")
    pairs = zip(split.groups, children, strict=True)
    own = {column.code(level): child for group, child in pairs for level in group}
    if len(own) < sum(map(len, split.groups)):
        raise ValueError(f"a split of column {column.name!r} names a level twice")
    routes.extend(sorted(own.items()))
    return math.nan


def unpack(packed: Packed, indices: list[int], parts: list[Parts], built: dict[int, Node]) -> None:
    """Add the nodes at `indices`, which rise, to `built`; their children are in one or the other.

    A node that is there already stays, so each is one object whoever asks first.
    """
    ends = packed.nodes["end"]
    for index, (split, stats, value, reason) in zip(indices[::-1], parts[::-1], strict=True):
        if split is None:
            built.setdefault(index, Leaf(stats, value, reason))
            continue
        children, child, end = [], index + 1, ends.item(index)
        while child < end:
            children.append(built[child])
            child = ends.item(child)
        built.setdefault(index, Branch(split, children, stats, value))


def read_parts(packed: Packed, schema: Schema, labels: Ints | None, indices: Ints) -> list[Parts]:
    """The split, stats, value and reason of each node at `indices`."""
    values = schema.target.as_values(
        packed.values[indices], None if labels is None else labels[indices]
    )
    reasons = map(packed.reasons.__getitem__, packed.nodes["reason"][indices].tolist())
    splits, stats = read_splits(packed, schema, indices), read_stats(packed, indices)
    return list(zip(splits, stats, values, reasons, strict=True))


def read_stats(packed: Packed, indices: Ints) -> list[Stats]:
    """The stats of each node at `indices`."""
    nodes, sums = packed.nodes.take(indices), zip(*packed.sums[indices].T.tolist(), strict=True)
    n_rows, weights, centres = (nodes[name].tolist() for name in ("n_rows", "weight", "centre"))
    return list(map(maker(Stats), n_rows, weights, sums, centres))


def read_splits(packed: Packed, schema: Schema, indices: Ints) -> list[Split | None]:
    """The split of each node at `indices`; None for a leaf."""
    fields = (packed.nodes[name][indices].tolist() for name in ("column", "threshold", "missing"))
    return [
        None if position < 0 else split_at(packed, schema.columns[position], index, cut, missing)
        for index, position, cut, missing in zip(indices.tolist(), *fields, strict=True)
    ]


def children_by_level(packed: Packed, column: Column, index: int) -> dict[Level, int]:
    """The index of the child that each level goes to, at a Subsets split."""
    first, levels = packed.nodes["first_route"].item(index), column.levels
    routes = packed.routes[first : first + packed.nodes["n_routes"].item(index)]
    return {levels[code]: child for code, child in routes.tolist()}


def split_at(packed: Packed, column: Column, index: int, threshold: float, missing: int) -> Split:
    """The split of the branch at `index`, given its column and two fields of its record."""
    if threshold == math.inf:
        return Presence(column.name)
    if threshold == threshold:
        return Cut(column.name, column.decode(threshold), int(missing != index + 1))
    groups: dict[int, list[Any]] = {child: [] for child in packed.children(index)}
    for level, child in children_by_level(packed, column, index).items():
        groups[child].append(level)
    return Subsets(column.name, tuple(map(tuple, groups.values())), list(groups).index(missing))
