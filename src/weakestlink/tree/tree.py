"""A root, with what is needed to read it."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any, Protocol, TypeAlias

import numpy as np
from attrs import Factory, field, frozen

from weakestlink._engine.deferring import collecting_later
from weakestlink._engine.packed import Packed
from weakestlink.data.schema import Schema
from weakestlink.measures import Measure
from weakestlink.numerics import TOLERANCE, Ints, cached_property
from weakestlink.tasks.task import Task
from weakestlink.tree.arrays import NodeArrays
from weakestlink.tree.monotony import upheld
from weakestlink.tree.nodes import Branch, Leaf, Node, preorder
from weakestlink.tree.packing import Parts, pack, read_parts, unpack
from weakestlink.wording import counted


def check_measure(measure: object, target: Task, *, role: str) -> Measure:
    """Refuse anything but a measure for this task."""
    if not isinstance(measure, Measure):
        raise TypeError(
            f"{role} must be a measure, such as wl.gini or a function under @wl.impurity, "
            f"not {measure!r}"
        )
    if not target.fits(measure):
        own = measure.task if len(target.columns) == 1 else measure.statistics.name
        raise ValueError(
            f"the {role} {measure.name} is for {own}, but {target.name!r} is a {target.task} target"
        )
    return measure


@frozen(slots=False)
class Deferred:
    """A subtree of another tree, whose nodes and whose arrays are each made only if needed."""

    root: Callable[[], Node]
    packed: Callable[[], Packed]
    n_leaves: int


@frozen(slots=False, eq=False, repr=False, match_args=False)
class Tree(NodeArrays):
    """A decision tree: `Tree(root, schema)`.

    `criterion` is the measure that it was grown by, which fixes the kind of stats that its nodes
    hold. `risk` is the one that it is pruned by unless another is named. Trees are equal when their
    roots and schemas are, and they prune alike.

    The arrays, such as `is_leaf`, have an item for each node in the order of `walk`.

    A grown tree starts as arrays and builds its nodes on first use; one made from nodes is packed
    on first use.
    """

    __match_args__ = ("root", "schema", "criterion", "risk")

    _root: Node | Packed | Deferred = field()
    schema: Schema
    criterion: Measure = Factory(lambda self: self.schema.target.criterion, True)
    risk: Measure = Factory(lambda self: self.schema.target.risk(self.criterion), True)

    @_root.validator
    def _check_root(self, attribute: object, root: object) -> None:
        if not isinstance(root, Leaf | Branch | Packed | Deferred):
            raise TypeError(f"a tree's root is a Leaf or a Branch, not {root!r}")

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.schema, Schema):
            raise TypeError(f"a tree's schema is a Schema, not {self.schema!r}")
        check_measure(self.criterion, self.schema.target, role="criterion")
        check_measure(self.risk, self.schema.target, role="risk")
        if isinstance(root := self._root, Packed | Deferred):
            # Arrays mean something only under their first schema, and `evolve` can bring another.
            schema, criterion = root.__dict__.setdefault("_read_by", (self.schema, self.criterion))
            own = self.criterion
            own.statistics.check_same(criterion.statistics, role="criterion", name=own.name)
            if schema is not self.schema and schema != self.schema:
                object.__setattr__(self, "_root", Tree(root, schema, criterion).root)

    @cached_property
    def root(self) -> Node:
        """The top node."""
        if isinstance(self._root, Deferred):
            return self._root.root()
        return self.node(0) if isinstance(self._root, Packed) else self._root

    @cached_property
    def packed(self) -> Packed:
        """The same tree as arrays."""
        if isinstance(self._root, Packed):
            return self._root
        if isinstance(self._root, Deferred):
            return self._root.packed()
        return pack(list(self._built.values()), self.schema)

    @property
    def began_packed(self) -> bool:
        """Whether the arrays came first. If the nodes did, their splits stand as written."""
        return isinstance(self._root, Packed)

    @property
    def n_leaves(self) -> int:
        """The number of leaves."""
        root = self._root
        return int(np.count_nonzero(root.is_leaf)) if isinstance(root, Packed) else root.n_leaves

    @property
    def depth(self) -> int:
        """The number of splits above the deepest leaf."""
        root = self._root
        return (
            root.depth if isinstance(root, Leaf | Branch) else int(self.packed.nodes["depth"].max())
        )

    def node(self, index: int) -> Node:
        """The node at `index` in preorder. Only its own subtree is built."""
        built = self._built
        return built[index] if index in built else self.build([index])[index]

    def build(self, tops: Iterable[int]) -> dict[int, Node]:
        """Build the subtrees at these indices, which rise; give all nodes so far by index."""
        built, ends = self._built, self.packed.nodes["end"]
        spans = (range(top, ends.item(top)) for top in tops if top not in built)
        if new := [index for span in spans for index in span if index not in built]:
            with collecting_later():
                unpack(self.packed, new, self.parts(np.array(new)), built)
        return built

    def parts(self, indices: Ints) -> list[Parts]:
        """The split, stats, value and reason of some packed nodes, without building them."""
        if isinstance(self._root, Packed):
            return read_parts(self.packed, self.schema, self.labels, indices)
        return [
            (node.split, node.stats, node.value, "")
            if isinstance(node, Branch)
            else (None, node.stats, node.value, node.reason)
            for node in map(self._built.__getitem__, indices.tolist())
        ]

    @property
    def _built(self) -> dict[int, Node]:
        # setdefault, so that threads which race here agree on one dict and so on each node.
        if "_nodes" not in self.__dict__:
            nodes = {} if isinstance(self._root, Packed) else dict(enumerate(preorder(self.root)))
            self.__dict__.setdefault("_nodes", nodes)
        built: dict[int, Node] = self.__dict__["_nodes"]
        return built

    def with_root(self, root: Node) -> "Tree":
        """This tree over another root, or this very tree if that is the root it has.

        It warns if the new nodes may go against a `monotone` direction, and drops that promise.
        """
        own = self._built.get(0) if isinstance(self._root, Packed) else self.root
        if root is own:
            return self
        tree = Tree(root, self.schema, self.criterion, self.risk)
        schema = upheld(tree.packed, self.schema) if self.schema.monotone else self.schema
        return tree if schema is self.schema else Tree(root, schema, self.criterion, self.risk)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return self is other or (
            self.schema == other.schema
            and self.root == other.root
            and self._agree(self.risk, other.risk)
            and self._agree(self.criterion, other.criterion)
        )

    def _agree(self, one: Measure, other: Measure) -> bool:
        """Whether two measures say the same of these nodes. Without its code, a name must do."""
        if one is other:
            return True
        with suppress(ValueError):
            noise = TOLERANCE * abs(one(self.root.stats))
            return all(abs(one(n.stats) - other(n.stats)) <= noise for n in preorder(self.root))
        return one.name == other.name

    def __hash__(self) -> int:
        return hash(self.root)

    def __reduce__(self) -> tuple[Any, ...]:
        root = self.packed if isinstance(self._root, Deferred) else self._root
        return Tree, (root, self.schema, self.criterion, self.risk)

    def __repr__(self) -> str:
        size = counted(self.n_leaves, "leaf", "leaves")
        return f"Tree({size}, depth {self.depth}, predicts {self.schema.target.name!r})"

    def __str__(self) -> str:
        from weakestlink.display.text import outline  # a display hook may import upwards

        return outline(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))  # so that hypothesis shows a failing tree whole

    def _repr_html_(self) -> str:
        from weakestlink.display.notebook import tree_html

        return tree_html(self)


class _HasTree(Protocol):
    @property
    def tree(self) -> Tree: ...
    @property
    def rules(self) -> object: ...


TreeOrFit: TypeAlias = Tree | _HasTree


def tree_of(given: TreeOrFit) -> Tree:
    """A tree, or the one that a `Fit` chose."""
    tree = getattr(given, "tree", given) if hasattr(given, "rules") else given
    if not isinstance(tree, Tree):
        raise TypeError(f"expected a Tree or a Fit, not {type(given).__name__}")
    return tree


def check_tree(tree: object) -> None:
    """Refuse anything else where a tree is needed."""
    if not isinstance(tree, Tree):
        raise TypeError(f"expected a Tree, such as a fit's .tree, not {type(tree).__name__}")
