"""New rows of a known column, read as it was in training. Frames and files both come here."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from inspect import currentframe
from types import MappingProxyType

import numpy as np
from attrs import evolve

from weakestlink.data.cells import Cells, labelled, with_levels
from weakestlink.data.column import Column
from weakestlink.data.reading import PADDING, Level, Reading
from weakestlink.data.text import gaps
from weakestlink.data.text.dates import read_dates
from weakestlink.data.text.labels import lenient, levels_meant
from weakestlink.data.text.numbers import is_money, read_numbers
from weakestlink.data.text.parsed import Ambiguous, BadCell, Hint, Parsed, no_hint
from weakestlink.numerics import Bools
from weakestlink.wording import counted

_NOTHING_SAID: Mapping[str, str] = MappingProxyType({})
_MOST_NAMED = 3


class UnseenLabelWarning(UserWarning):
    """New rows have labels that training never saw, which count as missing."""


def reread(cells: Cells, column: Column, *, warns: bool = True) -> Cells:
    """A frame's column with the model's levels, numbers or dates, however it was loaded."""
    if _is_as_trained(cells, column):
        return cells
    try:
        if cells.content == "text" and column.content in ("numbers", "dates"):
            present = cells.compacted()
            parsed = reread_texts(list(map(str, present.levels or ())), column)
            spread = parsed.values.take(present.values) if present.levels else cells
            cells = evolve(spread, name=cells.name).with_gaps(cells.missing)
            unseen = _unseen(cells, column)
        else:
            parsed = reread_values(cells, column)
            cells, unseen = parsed.values, parsed.unseen
    except BadCell as bad:
        problem = bad.problem
        if isinstance(bad, Ambiguous):
            problem = f"may have {bad.ways}; convert the column to {column.content} first"
        raise ValueError(
            f"column {column.name!r} held {column.content} in training, but {bad.cell!r} {problem}"
        ) from None
    if warns and unseen is not None and unseen.any():
        _warn(cells.take(unseen))
    return cells


def reread_classes(cells: Cells, classes: Sequence[Level]) -> Cells:
    """A target's cells as the `classes` that they stand for, despite padding, case or type."""
    column = Column(cells.name, "category", classes, reading=lenient(Reading(), classes))
    return reread(cells, column, warns=False)


def reread_texts(
    texts: list[str],
    column: Column,
    *,
    said: Mapping[str, str] = _NOTHING_SAID,
    words: Collection[str] = gaps.AMONG_VALUES,
    hint: Hint = no_hint,
) -> Parsed:
    """Texts as the values of `column`. The `words` are gaps, unless the model knows better.

    What the user has `said` of `decimal` and `dates` decides, and next what the texts prove. Then
    a doubt is settled as in training, unless a `hint` from the rest of a file points elsewhere.
    """
    if column.content not in ("numbers", "dates"):
        return reread_values(labelled(column.name, texts), column, words)
    texts = list(map(str.strip, texts))
    blank = {"", *words, *gaps.gap_words(column.reading.missing)}
    try:
        parsed = _parse(texts, column, blank, said)
    except Ambiguous as doubt:
        answer = _settle(doubt, column.reading, *hint(doubt))
        parsed = _parse(texts, column, blank, {doubt.option: answer})
        parsed = evolve(parsed, remark=parsed.remark or "decimal point", shows={})
    cells = gaps.without_codes(parsed.values, column.reading.missing)
    return evolve(parsed, values=cells, unseen=_unseen(cells, column))


def reread_values(
    cells: Cells, column: Column, words: Collection[str] = gaps.AMONG_LABELS
) -> Parsed:
    """Labels, or values that have a type already, as those of `column`."""
    reading = column.reading
    if reading.fragile:
        _refuse_damage(cells, column)
    if cells.content == "numbers" and column.content == "numbers":
        cells = gaps.without_codes(cells, reading.missing)
        _refuse_other_scale(cells, column)
    elif cells.content in ("dates", "nothing") or column.content not in ("text", "booleans"):
        cells = gaps.without_codes(cells, reading.missing)
    else:
        cells = _without_words(with_levels(cells), column, words).compacted()
        meant = cells.relabelled(levels_meant(cells.levels or (), column))
        cells = evolve(meant, content=column.content)
    return Parsed(evolve(cells, reading=reading), unseen=_unseen(cells, column))


def _is_as_trained(cells: Cells, column: Column) -> bool:
    """Whether there is nothing to do, as with most frames and with all that a file has given."""
    if cells.reading is not None:
        return True
    reading = column.reading
    if cells.content != column.content or reading.fragile or cells.unit:
        return False
    if column.levels:
        return cells.content == "booleans" or (
            cells.levels is not None and all(map(column.codes.__contains__, cells.levels))
        )
    return not column.rereads_values


def _parse(texts: list[str], column: Column, blank: set[str], said: Mapping[str, str]) -> Parsed:
    reading = column.reading
    if column.content == "dates":
        parsed = read_dates(texts, blank, said.get("dates"), reading.years_from, forced=True)
    else:
        parsed = read_numbers(texts, blank, said.get("decimal"), forced=True)
    assert parsed is not None
    unit, trained = (parsed.values.reading or reading).unit, reading.unit
    # A bare number is in the unit of training, except that 5 may be 5% or 500%.
    fits = unit == trained or (trained != "%" if not unit else not trained and is_money(unit))
    if not fits and "unit" not in reading.unknown and not parsed.missing.all():
        cell = next(
            t for t, gap in zip(texts, parsed.missing, strict=True) if unit in t and not gap
        )
        now, then = (f"is in {each}" if each else "has no unit" for each in (unit, trained))
        raise BadCell(cell, f"{now}, and the model's column {then}; convert it")
    return evolve(parsed, values=evolve(parsed.values, name=column.name))


def _settle(doubt: Ambiguous, reading: Reading, hinted: str | None, is_proven: bool) -> str:
    if hinted and is_proven and not reading.told:
        return hinted
    trained: str | None = reading.date_order
    if doubt.option == "decimal":
        # Training that had no separators says nothing for reading 96,120 as thousands.
        applies = reading.decimal in doubt.cell or reading.thousands or reading.told
        applies = applies or doubt.implied == reading.decimal
        trained = reading.decimal if applies and "decimal" not in reading.unknown else None
    if len(answers := {answer for answer in (trained, hinted) if answer}) != 1:
        raise doubt
    return answers.pop()


def _refuse_other_scale(cells: Cells, column: Column) -> None:
    unit = column.reading.unit
    if cells.unit and cells.unit != unit:
        raise ValueError(f"column {column.name!r} held numbers in training, but holds durations")
    if unit == "%" and cells.levels is None:
        values = cells.values[~cells.missing]
        if len(large := values[np.abs(values) > (values.dtype.kind == "f")]):
            raise BadCell(
                str(large[0]).removesuffix(".0"),
                "has no unit, and the model's column is in %; give shares of up to 1, or text "
                "that ends in %",
            )


def _refuse_damage(cells: Cells, column: Column) -> None:
    """Look for the marks of a loader that has changed a `fragile` column."""
    if column.kind == "number" and cells.values.dtype.kind == "f":
        values = cells.values[np.isfinite(cells.values)]
        if len(broken := values[values % 1 != 0]):
            problem = "is not whole; training's point separated thousands, so load it as text"
            raise BadCell(str(broken[0]), problem)
    elif cells.from_pandas and cells.missing.any():
        there = {str(level).strip(PADDING) for level in cells.levels or ()}
        if lost := sorted(gaps.DROPPED_BY_PANDAS.intersection(column.codes) - there):
            raise ValueError(
                f"column {column.name!r} has the label {lost[0]!r}, which pandas reads as a gap; "
                "load it with keep_default_na=False, or fill true gaps with ''"
            )


def _without_words(cells: Cells, column: Column, words: Collection[str]) -> Cells:
    """The model's codes are always gaps, and the usual `words` unless it knows them as labels."""
    cells, key = gaps.without_codes(cells, column.reading.missing), column.reading.key
    blank = set(map(key, [*words, *gaps.gap_words(column.reading.missing)])) - column.keys.keys()
    found = [x not in column.codes and key(str(x).strip()) in blank for x in cells.levels or ()]
    return cells.with_gaps(np.array([*found, False]).take(cells.values)) if any(found) else cells


def _unseen(cells: Cells, column: Column) -> Bools | None:
    if not column.levels or cells.content != column.content:
        return None
    cells = with_levels(cells)
    new = [level not in column.codes for level in cells.levels or ()]
    found: Bools = np.array([*new, False]).take(cells.values) & ~cells.missing
    return found


def _warn(unseen: Cells) -> None:
    cells = with_levels(unseen).compacted()
    counts, labels = np.bincount(cells.values), cells.levels or ()
    commonest = np.argsort(-counts, kind="stable")[:_MOST_NAMED].tolist()
    named = ", ".join(f"{labels[at]!r} ({counts[at]:,})" for at in commonest)
    rest = f" and {len(labels) - _MOST_NAMED:,} more" if len(labels) > _MOST_NAMED else ""
    frame, depth = currentframe(), 1  # so that the warning points at the user's own line
    while frame and frame.f_globals.get("__name__", "").startswith(("weakestlink.", "contextlib")):
        frame, depth = frame.f_back, depth + 1
    warnings.warn(
        f"column {cells.name!r} has labels that training never saw in "
        f"{counted(len(cells), 'row')}, which count as missing: {named}{rest}",
        UnseenLabelWarning,
        stacklevel=depth,
    )
