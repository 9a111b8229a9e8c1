"""What a reader must know beyond the rules' own words."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from weakestlink.data.column import Column
from weakestlink.data.schema import Monotone
from weakestlink.display.asking import Asked, asked_by
from weakestlink.display.phrases import (
    MOST_LEVELS,
    condition_phrase,
    is_abridged,
    is_flag_test,
    spelled,
)
from weakestlink.rules.conditions import Condition, Interval, OneOf
from weakestlink.rules.rule import Rules
from weakestlink.scoring.ranking import share_phrase
from weakestlink.wording import series

NEW_LEVELS = "A category that training never saw counts as missing."
FLAGS = "In a column that held only 0 and 1, a number below 1 counts as 0, and any other as 1."
ABRIDGED = f"A list of over {MOST_LEVELS} levels is cut short here; the SQL names them all."
_MOST_READINGS, _MOST_SENTENCES, _MOST_RUNS = 8, 3, 6
_MOST_LISTED = 100
"""With more conditions than this that let a gap pass, their rules are not worth listing."""


def notes_on(rules: Rules, asked: Asked | None = None) -> list[str]:
    """The rules' own notes, how to read their figures, and where unforeseen values go."""
    columns, notes = (asked or asked_by(rules.rules, rules.schema)).columns, list(rules.notes)
    if rules.otherwise is not None and len(rules) > 1:
        notes.append("A row takes the first rule that it meets, and counts for that rule alone.")
    notes += deciding_notes(rules)
    is_cut_short = has_flags = has_levels = False
    for column, conditions in columns:
        has_levels |= bool(column.levels)
        if len(column.levels) > MOST_LEVELS and not is_cut_short:
            is_cut_short = any(is_abridged(each, column) for each in conditions)
        if column.numbers == "flags" and not has_flags:
            has_flags = any(is_flag_test(each, column) for each in conditions)
    notes += [ABRIDGED] * is_cut_short + _gap_notes(rules, columns)
    return notes + [FLAGS] * has_flags + [NEW_LEVELS] * has_levels


def deciding_notes(rules: Rules) -> list[str]:
    """What, besides the rates that are shown, sets the predictions of any subtree."""
    notes, cutoff = [], rules.cutoff
    if promise := rules.schema.monotone:
        notes.append(_monotone_note(promise, rules.schema.target.titles[0]))
    if cutoff is not None:
        label, above = spelled(cutoff.label), share_phrase(cutoff.above)
        notes.append(f"Cut-off: predict {label} wherever its rate is above {above}.")
    if rules.schema.target.class_weights is not None:
        steered = "probabilities" if cutoff else "predictions"
        notes.append(
            f"Rates are those of the rows. Class weights set only the splits and {steered}."
        )
    return notes


def _monotone_note(promise: Monotone, title: str) -> str:
    what = spelled(title) if promise.positive is None else f"rate of {spelled(promise.positive)}"
    ways = (
        f"never {verb} with {' or '.join(names)}"
        for way, verb in ((-1, "rises"), (1, "falls"))
        if (names := [spelled(name) for name, own in promise.directions if own == way])
    )
    caps = " To that end it may be capped." if promise.positive is None else ""
    return f"All else equal, the tree's {what} {', and '.join(ways)}.{caps}"


def _gap_notes(rules: Rules, asked: Sequence[tuple[Column, list[Condition]]]) -> list[str]:
    """Where a missing value goes, for the columns whose conditions do not say."""
    readings: list[str] = []
    sentences: list[str] = []
    others = []
    numbers: dict[str, list[int]] = {}
    for column, conditions in asked:
        if column.has_missing or not (passing := [each for each in conditions if each.missing]):
            continue
        has_room = len(readings) < _MOST_READINGS
        if has_room and (alike := _treated_as_missing(conditions, passing, column)):
            readings.append(condition_phrase(alike, column, gaps=False))
            continue
        name = spelled(column.name)
        has_room = len(sentences) < _MOST_SENTENCES and len(passing) <= _MOST_LISTED
        numbers = _passing(rules) if has_room and not numbers else numbers
        if has_room and (runs := _runs(numbers[column.name])):
            named = f"{'rules' if len(numbers[column.name]) > 1 else 'rule'} {series(runs)}"
            sentences.append(f"If {name} is missing, it meets the condition in {named}.")
        else:
            others.append(name)
    if readings:
        sentences.insert(0, f"Where no rule says, a missing value counts as {'; '.join(readings)}.")
    if others:
        names = others if len(others) <= 3 else [*others[:2], f"{len(others) - 2:,} more columns"]
        sentences.append(
            f"For {series(names)}, explain() or the SQL tells where a missing value goes."
        )
    return sentences


def _passing(rules: Rules) -> dict[str, list[int]]:
    """For each column, the numbers of the rules whose condition on it lets a gap pass."""
    numbers = defaultdict(list)
    for rule in rules.rules:
        for condition in rule.conditions:
            if condition.missing:
                numbers[condition.column].append(rule.number)
    return numbers


def _treated_as_missing(
    conditions: list[Any], passing: list[Any], column: Column
) -> Condition | None:
    """The values that meet just the `passing` conditions, as a missing value does, if any do."""
    if column.levels:
        left = set(column.levels)
        for each in conditions:
            levels = each.levels if isinstance(each, OneOf) else ()
            left = left.intersection(levels) if each.missing else left.difference(levels)
            if not left:
                return None
        return OneOf(column.name, tuple(filter(left.__contains__, column.levels)), True)
    at: Any = float if column.kind == "number" else column.encode
    low, high, start, end = None, None, -math.inf, math.inf
    for each in passing:
        if not isinstance(each, Interval):
            return None
        if each.low is not None and (low is None or at(each.low) > start):
            low, start = each.low, at(each.low)
        if each.high is not None and (high is None or at(each.high) < end):
            high, end = each.high, at(each.high)
        if start >= end:
            return None
    for each in conditions:
        if not each.missing and (
            not isinstance(each, Interval)
            or (
                (each.low is None or at(each.low) < end)
                and (each.high is None or start < at(each.high))
            )
        ):
            return None
    return Interval(column.name, low, high, True)


def _runs(numbers: list[int]) -> list[str]:
    """Numbers in order, with runs shortened; nothing if that is still too long.

    >>> _runs([1, 2, 3, 8, 9])
    ['1 to 3', '8', '9']
    """
    words, numbers, first = [], sorted(numbers), 0
    for end, number in enumerate(numbers, 1):
        if end == len(numbers) or numbers[end] != number + 1:
            run, first = numbers[first:end], end
            words += [f"{run[0]} to {number}"] if len(run) > 2 else list(map(str, run))
            if len(words) > _MOST_RUNS:
                return []
    return words
