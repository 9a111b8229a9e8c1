"""What a rule asks of one column. Every exporter renders these three, and nothing else.

Each says in `missing` whether a missing value passes. A level that the column's schema does not
list counts as missing.
"""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from attrs import frozen

from weakestlink.bulk import maker
from weakestlink.data.column import Column
from weakestlink.data.reading import Level
from weakestlink.tree.splits import Cut, Presence, Split, n_ways


@frozen
class Interval:
    """`low <= column < high`, on numbers or dates. None is no bound, so two mean any value."""

    column: str
    low: Any
    high: Any
    missing: bool


@frozen
class OneOf:
    """The column has one of `levels`, which are in the schema's order and never empty."""

    column: str
    levels: tuple[Level, ...]
    missing: bool


@frozen
class NoValue:
    """No value passes. That leaves missing ones, or nothing at all if a leaf cannot be reached."""

    column: str
    missing: bool = True


Condition: TypeAlias = Interval | OneOf | NoValue


def anything(column: Column) -> Condition:
    """The condition that every row meets."""
    if column.kind in ("category", "ordered"):
        return one_of(column.name, column.levels, missing=True)
    return Interval(column.name, None, None, True)


def one_of(name: str, levels: tuple[Level, ...], *, missing: bool) -> Condition:
    """`OneOf`, or `NoValue` if there are no levels."""
    return OneOf(name, levels, missing) if levels else NoValue(name, missing)


def divide(condition: Condition, split: Split, column: Column) -> list[Condition]:
    """What is left of `condition` in each child of a split on its column."""
    name, gap = column.name, split.missing if condition.missing else -1
    if isinstance(condition, Interval):
        low, high = condition.low, condition.high
        if isinstance(split, Presence):
            return [Interval(name, low, high, False), NoValue(name, gap == 1)]
        assert isinstance(split, Cut)
        cut: Any = split.threshold
        if low is not None and _before(cut, low, column):
            return [NoValue(name, gap == 0), Interval(name, low, high, gap == 1)]
        if high is not None and _before(high, cut, column):
            return [Interval(name, low, high, gap == 0), NoValue(name, gap == 1)]
        return [Interval(name, low, cut, gap == 0), Interval(name, cut, high, gap == 1)]
    levels = condition.levels if isinstance(condition, OneOf) else ()
    if isinstance(split, Presence):
        return [one_of(name, levels, missing=False), NoValue(name, gap == 1)]
    if isinstance(split, Cut):
        codes, cut = column.codes, column.encode(split.threshold)
        child_of = {level: int(codes[level] >= cut) for level in levels}
    else:
        child_of = {level: child for child, group in enumerate(split.groups) for level in group}
    return share_out(condition, child_of, range(n_ways(split)), split.missing)


def share_out(
    condition: Condition, child_of: Mapping[Level, int], children: Iterable[int], missing: int
) -> list[Condition]:
    """What is left of a condition on levels in each child. Any level not listed goes as a gap."""
    groups: dict[int, list[Level]] = {child: [] for child in children}
    for level in condition.levels if isinstance(condition, OneOf) else ():
        groups[child_of.get(level, missing)].append(level)
    name, gap, make = condition.column, missing if condition.missing else -1, maker(OneOf)
    return [
        make(name, tuple(group), gap == child) if group else NoValue(name, gap == child)
        for child, group in groups.items()
    ]


def _before(one: Any, other: Any, column: Column) -> bool:
    """Whether `one <= other`. Dates and times do not compare with each other as they are."""
    if column.kind == "number":
        return bool(one <= other)
    return column.encode(one) <= column.encode(other)
