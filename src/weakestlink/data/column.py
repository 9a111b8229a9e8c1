"""One feature, as a tree knows it."""

import datetime as dt
import math
from collections.abc import Iterable
from typing import Literal, TypeAlias

from attrs import field, frozen

from weakestlink.data.cells import Content
from weakestlink.data.reading import Level, Reading
from weakestlink.numerics import cached_property
from weakestlink.wording import suggestion

Point: TypeAlias = float | dt.date | dt.datetime | str
"""A place on an ordered column: a number, a date, or a level of an ordered category."""
Kind: TypeAlias = Literal["number", "date", "datetime", "category", "ordered"]
Numbers: TypeAlias = Literal["any", "whole", "flags"]

_EPOCH = dt.datetime(1970, 1, 1)
_MICROSECOND = dt.timedelta(microseconds=1)


def _levels(levels: Iterable[Level]) -> tuple[Level, ...]:
    return tuple(levels)


@frozen(slots=False)
class Column:
    """One feature. Kernels see a float: the number, microseconds since 1970, or a level's index.

    Booleans are a category with the levels `False` and `True`. `has_missing` tells whether any
    training row lacked a value. `utc` marks times that had a zone; they are held in UTC.
    `numbers` tells whether those of training were all "whole", or all 0 or 1, which are "flags".
    """

    name: str
    kind: Kind = "number"
    levels: tuple[Level, ...] = field(default=(), converter=_levels)
    has_missing: bool = False
    utc: bool = False
    reading: Reading = field(factory=Reading, repr=False)
    numbers: Numbers = field(default="any", eq=False, repr=False)

    @cached_property
    def codes(self) -> dict[Level, int]:
        """Each level's index."""
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def keys(self) -> dict[str, Level]:
        """The level that each key stands for, in a column of text."""
        pairs = [*self.reading.spellings, *((str(level), level) for level in self.levels)]
        return {self.reading.key(text): level for text, level in pairs}

    @cached_property
    def content(self) -> Content:
        """What the column's cells hold."""
        if self.kind not in ("category", "ordered"):
            return "numbers" if self.kind == "number" else "dates"
        if not self.levels:
            return "nothing"
        first = self.levels[0]
        return (
            "text" if isinstance(first, str) else "booleans" if type(first) is bool else "numbers"
        )

    @cached_property
    def rereads_values(self) -> bool:
        """Whether even numbers and dates that come as such must pass through the reading."""
        reading = self.reading
        has_codes = any(str(code).lstrip("-")[:1].isdigit() for code in reading.missing)
        has_codes = has_codes or not {"inf", "-inf"}.isdisjoint(reading.missing)
        return has_codes or reading.unit == "%" or reading.fragile

    @cached_property
    def takes_numbers(self) -> bool:
        """Whether an array of numbers is this column as it stands."""
        return self.kind == "number" and not self.rereads_values

    def code(self, level: Level) -> int:
        """The index of a level that the column must have."""
        if level not in self.codes:
            hint = suggestion(str(level), map(str, self.levels))
            raise ValueError(f"column {self.name!r} has no level {level!r}; {hint}")
        return self.codes[level]

    def encode(self, point: Point) -> float:
        """The float that kernels compare in place of `point`."""
        if self.kind == "ordered" and not isinstance(point, dt.date):
            return float(self.code(point))
        if self.kind == "number" and not isinstance(point, str | dt.date) and point < math.inf:
            return float(point)
        if self.kind in ("date", "datetime") and isinstance(point, dt.date):
            if not isinstance(point, dt.datetime):
                point = dt.datetime.combine(point, dt.time())
            elif point.tzinfo is not None:
                point = point.astimezone(dt.UTC).replace(tzinfo=None)
            return float((point - _EPOCH) // _MICROSECOND)
        raise ValueError(f"column {self.name!r} is a {self.kind} and cannot be cut at {point!r}")

    def decode(self, number: float) -> Point:
        """The inverse of `encode`."""
        if self.kind == "number":
            return number
        if self.kind == "ordered":
            return self.levels[int(number)]
        moment = _EPOCH + int(number) * _MICROSECOND
        if self.kind == "date" and moment.time() == dt.time():
            return moment.date()
        return moment.replace(tzinfo=dt.UTC) if self.utc else moment
