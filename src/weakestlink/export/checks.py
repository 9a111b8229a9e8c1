"""What a condition means to a program that has no schema. Every exporter spells these checks.

The schema is what tells a known level from a new one, and a new one counts as missing. So a
condition that lets missing values pass becomes a list of the levels that do *not* pass.
"""

import datetime as dt
import math
import sys
from collections.abc import Callable, Iterator
from typing import Any, Literal, TypeAlias, TypeVar

from weakestlink.data.column import Column
from weakestlink.rules.conditions import Condition, Interval, OneOf
from weakestlink.rules.matching import used_positions
from weakestlink.rules.rule import Rule, Rules

Form: TypeAlias = Literal["all", "none", "range", "in", "not in"]
"""Which values pass: all, none, `low <= value < high`, those listed, or all but those listed."""
Check: TypeAlias = tuple[Form, tuple[Any, ...], bool]
"""A form; its levels, or its two bounds, one of which may be None; and whether a gap passes."""

Spelling = TypeVar("Spelling")
_LEAST, _MOST, _LARGEST = -math.inf, math.inf, sys.float_info.max


def check_of(condition: Condition, column: Column) -> Check:
    """What a row's value must pass to meet `condition`.

    >>> check_of(OneOf("size", ("S",), True), Column("size", "category", ("L", "M", "S")))
    ('not in', ('L', 'M'), True)
    """
    if isinstance(condition, Interval):
        return _range(condition, column)
    passing = condition.levels if isinstance(condition, OneOf) else ()
    if column.kind not in ("category", "ordered") or not condition.missing:
        return "in" if passing else "none", passing, condition.missing
    excluded = set(passing)
    others = tuple([level for level in column.levels if level not in excluded])
    return "not in" if others else "all", others, True


def spelled(
    rules: Rules, spell: Callable[[Column, Check], Spelling]
) -> Iterator[tuple[Rule, list[Spelling]]]:
    """Each rule in the order to try them, with its checks as `spell` writes them.

    Checks that every row passes are left out. Rules share their conditions, and each is spelled
    once; a spelling must not be empty.
    """
    columns = {column.name: column for column in rules.schema.columns}
    known: dict[int, Spelling] = {}

    def learn(condition: Condition) -> Spelling | None:
        column = columns[condition.column]
        check = check_of(condition, column)
        if check[0] == "all" and check[2]:
            return None
        known[id(condition)] = spelling = spell(column, check)
        return spelling

    for rule in rules.in_full:
        yield (
            rule,
            [text for each in rule.conditions if (text := known.get(id(each)) or learn(each))],
        )


def tabulated(
    rules: Rules, spell: Callable[[Column, Check], Spelling]
) -> Iterator[tuple[Rule, dict[str, Spelling]]]:
    """The same for a decision table, which has one cell for each rule and column."""
    for rule, pairs in spelled(rules, lambda column, check: (column.name, spell(column, check))):
        cells = dict(pairs)
        if len(cells) < len(pairs):
            name = max(cells, key=[name for name, _ in pairs].count)
            raise ValueError(f"rule {rule.number} has two conditions on {name!r}; merge them")
        yield rule, cells


def used_columns(rules: Rules) -> list[Column]:
    """The columns that some rule asks about, in the schema's order."""
    return [rules.schema.columns[position] for position in used_positions(rules)]


def _range(interval: Interval, column: Column) -> Check:
    low, high = interval.low, interval.high
    if column.kind != "number":
        low, high = low and _moment(low, column), high and _moment(high, column)
    elif high == _LEAST:  # few formats can write infinity, so a bound there is restated
        return "none", (), interval.missing
    else:
        low = None if low is None or low == _LEAST else _LARGEST if low == _MOST else float(low)
        high = None if high is None or high == _MOST else float(high)
    if low is None and high is None:
        return "all", (), interval.missing
    return "range", (low, high), interval.missing


def _moment(point: dt.date, column: Column) -> Any:
    """A bound as its column holds it: a date if it can be, and in UTC if the column has a zone."""
    return column.decode(column.encode(point))
