"""What a tree knows about the table that it was grown on."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from attrs import field, frozen

from weakestlink.data.column import Column
from weakestlink.data.reading import Level
from weakestlink.numerics import Array, cached_property, read_only
from weakestlink.wording import suggestion

if TYPE_CHECKING:
    from weakestlink.tasks.task import Task


def _columns(columns: "Iterable[Column]") -> "tuple[Column, ...]":
    return tuple(columns)


@frozen
class Monotone:
    """A tree's promise: as each named column rises, its value never falls (1) or never rises (-1).

    With classes, that value is the rate of the `positive` one.
    """

    directions: tuple[tuple[str, int], ...]
    positive: Level | None = None


@frozen(slots=False)
class Schema:
    """The features and the target.

    `left_out` holds the positions, among the table's other columns, of those that were ignored.
    It lets an array, which has no names, be given again just as it was in training. `weights`
    and `counts` name the columns that had those roles, and have them in any table that is scored.
    `monotone` is what the tree was grown to keep to, for as long as no edit has broken it.
    """

    columns: tuple[Column, ...] = field(converter=_columns)
    target: "Task"
    left_out: tuple[int, ...] = field(default=(), eq=False, repr=False)
    weights: str | None = field(default=None, eq=False, repr=False)
    counts: str | None = field(default=None, eq=False, repr=False)
    monotone: Monotone | None = field(default=None, eq=False, repr=False, kw_only=True)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each column's index."""
        return {column.name: position for position, column in enumerate(self.columns)}

    @cached_property
    def is_numeric(self) -> bool:
        """Whether every feature is a number."""
        return all(column.kind == "number" for column in self.columns)

    @cached_property
    def takes_numbers(self) -> bool:
        """Whether an array of numbers is the features as it stands."""
        return all(column.takes_numbers for column in self.columns)

    @cached_property
    def unordered(self) -> Array:
        """Which features are unordered categories."""
        return read_only(np.array([column.kind == "category" for column in self.columns], np.bool_))

    @cached_property
    def most_levels(self) -> int:
        """The most levels that any feature has."""
        return max((len(column.levels) for column in self.columns), default=0)

    def position(self, name: str) -> int:
        """The index of a column that the schema must have."""
        if name not in self.positions:
            raise ValueError(f"no feature is named {name!r}; {suggestion(name, self.positions)}")
        return self.positions[name]

    def column(self, name: str) -> Column:
        """The column of this name."""
        return self.columns[self.position(name)]
