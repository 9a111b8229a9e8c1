"""Names, figures and conditions in words."""

import math
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache

from weakestlink.data.column import Column, Point
from weakestlink.data.reading import Level
from weakestlink.rules.conditions import Condition, Interval, OneOf
from weakestlink.wording import quoted

MOST_LEVELS = 30
_MANY_LEVELS, _LEVELS_OF_A_SAMPLE = 12, 8
_LEFT_TO_RIGHT = "\u200e"


def literal(value: Level | Point) -> str:
    """A threshold, a level or a class, exactly.

    >>> import datetime as dt
    >>> literal(3.0), literal(0.0025), literal(dt.date(2025, 1, 31)), literal("Joe's")
    ('3', '0.0025', '2025-01-31', '"Joe\\'s"')
    """
    if isinstance(value, str):
        return quoted(value)
    return str(value).removesuffix(".0")


@lru_cache(maxsize=4096, typed=True)
def spelled(value: Level | Point) -> str:
    """A name or a `literal`, to stand among other words that people read."""
    return fenced(literal(value))


def fenced(text: str) -> str:
    """Right-to-left text between invisible marks, so that it cannot reorder the words around it.

    Without them `3 <= x < 50` is shown as `50 > x => 3` if `x` is in Hebrew.
    """
    if text.isascii() or {"R", "AL", "AN"}.isdisjoint(map(unicodedata.bidirectional, text)):
        return text
    return f"{_LEFT_TO_RIGHT}{text}{_LEFT_TO_RIGHT}"


def shortened(text: str, most: int) -> str:
    """`text` in at most `most` characters. Both its ends stay, as both tell things apart.

    >>> shortened("days_since_the_last_payment < 30", 20)
    'days_since…ment < 30'
    """
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - (most + 1) // 2 :]}"


def amount(number: float, *, digits: int = 4, grouped: bool = False) -> str:
    """A figure to read: all its whole digits, and at least `digits` significant ones."""
    return amount_words(digits, grouped)(number)


@cache
def amount_words(digits: int, grouped: bool, unknown: str = "nan") -> Callable[[float], str]:
    """`amount` with these options, and with a word for NaN."""
    comma, least = "," if grouped else "", 10.0 ** (digits - 1)
    whole, other = f"{comma}.0f", f"{comma}.{digits}g"
    return lambda x: f"{x:{whole if least <= abs(x) < 1e15 else other}}" if x == x else unknown


def percent(share: float) -> str:
    """A share to one decimal, never rounded to all or none."""
    if 0.0 < share < 0.0005 or 0.9995 <= share < 1.0:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:z.1%}"


def digits_for(numbers: Iterable[float]) -> int:
    """Enough significant digits to show how these numbers differ."""
    values = list(numbers)
    least, most = (min(values), max(values)) if values else (0.0, 0.0)
    if least == most:
        return 6
    return min(15, max(4, 3 + math.ceil(math.log10(max(most, -least) / (most - least)))))


def condition_phrase(condition: Condition, column: Column, *, gaps: bool) -> str:
    """A condition in words. Whether missing values pass is said only if `gaps`, or if it is all."""
    return condition_phrases([condition], column, gaps=gaps)[0]


def condition_phrases(conditions: Iterable[Condition], column: Column, *, gaps: bool) -> list[str]:
    """`condition_phrase` for many conditions on one column."""
    name, has_flags, phrases = spelled(column.name), column.numbers == "flags", []
    for each in conditions:
        if isinstance(each, Interval):
            low, high = each.low, each.high
            if has_flags and is_flag_test(each, column):
                phrase: str | None = f"{name} = {0 if low is None else 1}"
            elif low is None:
                phrase = None if high is None else f"{name} < {literal(high)}"
            elif high is None:
                phrase = f"{name} >= {literal(low)}"
            else:
                phrase = f"{literal(low)} <= {name} < {literal(high)}"
        elif isinstance(each, OneOf):
            phrase = _levels_phrase(name, each, column)
        else:
            phrases.append(f"{name} is missing" if each.missing else f"{name} in {{}}")
            continue
        if phrase is None:
            phrases.append(f"{name} is anything" if each.missing else f"{name} is not missing")
        else:
            phrases.append(f"({phrase} or missing)" if gaps and each.missing else phrase)
    return phrases


def is_flag_test(condition: Condition, column: Column) -> bool:
    """Whether a condition is a side of the cut at 1 in a column that held only 0 and 1."""
    if column.numbers != "flags" or not isinstance(condition, Interval):
        return False
    return (condition.low, condition.high) in ((None, 1), (1, None))


def is_abridged(condition: Condition, column: Column) -> bool:
    """Whether the words of a condition count some of its levels without naming them."""
    if not isinstance(condition, OneOf) or len(condition.levels) <= MOST_LEVELS:
        return False
    n_others = len(column.levels) - len(condition.levels)
    return n_others > MOST_LEVELS and not _is_long_run(condition, column)


def _levels_phrase(name: str, condition: OneOf, column: Column) -> str | None:
    """Name the levels that pass or, if they are far fewer, those that do not."""
    levels, n_others = condition.levels, len(column.levels) - len(condition.levels)
    if not n_others:
        return None
    if len(levels) == 1:
        return f"{name} = {spelled(levels[0])}"
    if _is_long_run(condition, column):
        return f"{spelled(levels[0])} <= {name} <= {spelled(levels[-1])}"
    is_most = len(levels) > max(_MANY_LEVELS, n_others)
    if not is_most and not (condition.missing and len(levels) > 2 * n_others + 2):
        return f"{name} in {_set_of(levels)}"
    passing = set(levels)
    others = [level for level in column.levels if level not in passing]
    # A new level goes where missing values go, so only then is it among "any other".
    rest = "any other" if condition.missing else "any other known value"
    return f"{name} is {rest} than {_set_of(others) if n_others > 1 else spelled(others[0])}"


def _is_long_run(condition: OneOf, column: Column) -> bool:
    levels = condition.levels
    if column.kind != "ordered" or len(levels) <= _MANY_LEVELS:
        return False
    return column.codes[levels[-1]] - column.codes[levels[0]] == len(levels) - 1


def _set_of(levels: Sequence[Level]) -> str:
    if len(levels) <= MOST_LEVELS:
        return f"{{{', '.join(map(spelled, levels))}}}"
    sample = ", ".join(map(spelled, levels[:_LEVELS_OF_A_SAMPLE]))
    return f"{{{sample} and {len(levels) - _LEVELS_OF_A_SAMPLE:,} more}}"
