"""What a rule asks of one column. Every exporter renders these three, and nothing else.

Each says in `missing` whether a missing value passes. A level that the column's schema does not
list counts as missing.
"""

from typing import Any, TypeAlias

from attrs import frozen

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
    groups: list[list[Level]] = [[] for _ in range(n_ways(split))]
    if isinstance(split, Cut):
        codes, cut = column.codes, column.encode(split.threshold)
        for level in levels:
            groups[codes[level] >= cut].append(level)
    else:
        child_of = {level: child for child, group in enumerate(split.groups) for level in group}
        for level in levels:
            groups[child_of.get(level, split.missing)].append(level)
    return [one_of(name, tuple(group), missing=gap == child) for child, group in enumerate(groups)]


def _before(one: Any, other: Any, column: Column) -> bool:
    """Whether `one <= other`. Dates and times do not compare with each other as they are."""
    if column.kind == "number":
        return bool(one <= other)
    return column.encode(one) <= column.encode(other)
