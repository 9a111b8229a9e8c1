"""The door to a packed tree: its nodes' figures as named arrays."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from attrs import frozen

from weakestlink._engine.packed import Packed
from weakestlink.data.schema import Schema
from weakestlink.measures import Measure
from weakestlink.numerics import Array, Bools, Floats, Ints, cached_property, read_only


class NodeArrays:
    """Each array has an item for each node, in the order of `walk`."""

    if TYPE_CHECKING:

        @property
        def packed(self) -> Packed: ...
        @property
        def schema(self) -> Schema: ...
        @property
        def criterion(self) -> Measure: ...
        @property
        def risk(self) -> Measure: ...

    @property
    def is_leaf(self) -> Bools:
        """Which nodes are leaves."""
        return self.packed.is_leaf

    @property
    def parents(self) -> Ints:
        """The index of each node's parent; -1 at the root."""
        return self.packed.nodes["parent"]

    @property
    def ends(self) -> Ints:
        """The index after each node's last descendant."""
        return self.packed.nodes["end"]

    @property
    def depths(self) -> Ints:
        """The number of splits above each node."""
        return self.packed.nodes["depth"]

    @property
    def leaf_numbers(self) -> Ints:
        """Each leaf's number, from 1, left to right."""
        return self.packed.leaf_numbers

    @property
    def row_counts(self) -> Ints:
        """The number of training rows in each node."""
        return self.packed.nodes["n_rows"]

    @property
    def weights(self) -> Floats:
        """The weight of each node's training rows."""
        return self.packed.nodes["weight"]

    @property
    def sums(self) -> Floats:
        """The sums of each node's stats."""
        return self.packed.sums

    @property
    def values(self) -> Floats:
        """Each node's class probabilities, or the number or numbers that it predicts."""
        return self.packed.values

    @cached_property
    def labels(self) -> Ints | None:
        """The index of the class that each node predicts; None if there are no classes."""
        labels = self.packed.labels
        labels = self.schema.target.decide(self.values) if labels is None else labels
        return None if labels is None else read_only(labels)

    @cached_property
    def predictions(self) -> Array:
        """What `predict` gives for a row that ends in each node."""
        return read_only(self.schema.target.predictions(self.values, self.labels))

    @property
    def used_columns(self) -> list[int]:
        """The positions in the schema of the features that some split asks about."""
        return self.packed.used_columns

    def children(self, index: int) -> Iterator[int]:
        """The indices of a node's children."""
        return self.packed.children(index)

    def place(self, index: int) -> tuple[int, ...]:
        """The place of the node at `index`."""
        return self.packed.place(index)

    def index(self, place: tuple[int, ...]) -> int:
        """The index of the node at `place`."""
        return self.packed.index(place)

    def over_children(self, amounts: Floats) -> Floats:
        """For each node, the sum of its children's `amounts`."""
        return self.packed.over_children(amounts)


@frozen(slots=False, eq=False, repr=False)
class Forest(NodeArrays):
    """Trees that were grown in one call, end to end: the folds of a small table."""

    packed: Packed
    schema: Schema
    criterion: Measure
    risk: Measure
