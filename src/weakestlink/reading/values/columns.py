"""The one place where a column of a file gets its type."""

import re
from itertools import compress
from string import whitespace
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve

from weakestlink.data.cells import Cells, with_levels
from weakestlink.data.column import Column
from weakestlink.data.native import numbered
from weakestlink.data.reading import Reading
from weakestlink.data.rereading import reread_texts, reread_values
from weakestlink.data.text import gaps
from weakestlink.data.text.dates import may_be_date, read_dates
from weakestlink.data.text.numbers import JOINT, may_be_number, read_numbers
from weakestlink.data.text.parsed import Ambiguous, BadCell, Hint, Parsed, no_hint
from weakestlink.reading.files.sheet import Raw
from weakestlink.reading.options import Options
from weakestlink.reading.values.codes import are_mixed_codes, why_codes
from weakestlink.reading.values.labels import read_labels

Wish: TypeAlias = Column | Literal["number", "category", "classes"] | None
"""What a column must be: what a model knows it as, what the user says, or whatever it shows."""

_WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,14})([.,]00?)?")
_FIRST = 20
_DIGIT = re.compile(r"\d")


def type_column(
    name: str,
    raw: Raw,
    wish: Wish,
    options: Options,
    *,
    has_nulls: bool = False,
    hint: Hint = no_hint,
) -> Parsed:
    """Read a column as `wish` says, or else as numbers, dates or labels, whichever most cells are.

    Raises `BadCell` for a cell that does not fit. A format that `has_nulls` needs no word for them.
    For a cell that can be read in two ways, the rest of the file may give a `hint`.
    """
    if isinstance(wish, Column):
        return _as_known(raw, wish, options, hint)
    try:
        parsed = _as_shown(name, raw, wish, options, has_nulls)
    except Ambiguous as doubt:
        if (answer := hint(doubt)[0]) is None:
            raise
        settled = evolve(options, **{doubt.option: answer})  # type: ignore[arg-type]
        parsed = _as_shown(name, raw, wish, settled, has_nulls)
    parsed = _with_findings(parsed, name, raw, options)
    is_category = wish in ("category", "classes")
    return evolve(parsed, values=with_levels(parsed.values)) if is_category else parsed


def stored_as_text(raw: Raw) -> list[str]:
    """A column's cells as text, even if the file holds them as numbers."""
    if isinstance(raw, list):
        return raw
    return ["" if x != x else repr(x).removesuffix(".0") for x in raw.tolist()]


def _as_known(raw: Raw, column: Column, options: Options, hint: Hint) -> Parsed:
    """Read a column as a model does, but for what the user says of this file."""
    revoked = {*gaps.missing_codes(options.not_missing)}
    codes = [code for code in column.reading.missing if code not in revoked]
    reading = evolve(
        column.reading,
        missing=gaps.missing_codes([*codes, *options.missing]),
        years_from=options.years_from or column.reading.years_from,
    )
    column = evolve(column, reading=reading)
    if not isinstance(raw, list) and column.content == "numbers":
        return reread_values(Cells(column.name, "numbers", raw, np.isnan(raw)), column)
    said = {"decimal": options.decimal, "dates": options.dates}
    is_label = column.content in ("text", "booleans")
    return reread_texts(
        stored_as_text(raw),
        column,
        said={option: answer for option, answer in said.items() if answer},
        words=(gaps.AMONG_LABELS if is_label else gaps.AMONG_VALUES) - options.not_missing,
        hint=hint,
    )


def _as_shown(name: str, raw: Raw, wish: Wish, options: Options, has_nulls: bool) -> Parsed:
    if not isinstance(raw, list):
        if (
            wish in (None, "number")
            or (np.isnan(raw) | (np.abs(raw) < 1e15) & (raw == raw.round())).all()
        ):
            return Parsed(Cells(name, "numbers", raw, np.isnan(raw)))
        raw = stored_as_text(raw)
    said = {"", *options.missing, *gaps.gap_words(gaps.missing_codes(options.missing))}
    value_gaps = said | (gaps.AMONG_VALUES - options.not_missing)
    label_gaps = said if has_nulls else said | (gaps.AMONG_LABELS - options.not_missing)
    # Words are labels however often each comes, so only the distinct ones need a look.
    coded = numbered(raw) if wish != "number" and _are_words(raw[:_FIRST], value_gaps) else None
    few = coded.levels if coded and 10 * len(coded.levels) < len(raw) else []
    cells = few if _are_words(few, value_gaps) else raw
    text = JOINT.join(cells)
    if not text.isascii() or any(space in text for space in whitespace):
        cells = list(map(str.strip, cells))
        text = JOINT.join(cells)

    def labels(remark: str = "") -> Parsed:
        own, keep_apart = coded or numbered(raw), wish == "category"
        return read_labels(own, label_gaps, options, keep_apart=keep_apart, remark=remark)

    decimal = options.decimal
    if wish in ("category", "classes"):
        distinct = set(cells) - (value_gaps if wish == "classes" else label_gaps)
        if not all(map(_WHOLE.fullmatch, distinct)):
            return labels()
        decimal = None
    if wish is None:
        if not _DIGIT.search(text) and not label_gaps.issuperset(cells):
            return labels()
        if remark := why_codes(name, cells, text, value_gaps):
            return labels(remark)
    try:
        parsed = read_numbers(cells, value_gaps, decimal, forced=wish is not None)
        parsed = parsed or read_dates(
            cells, value_gaps, options.dates, options.years_from, forced=False
        )
    except BadCell as bad:
        if wish is not None or not are_mixed_codes(name, cells, value_gaps, bad):
            raise
        parsed = None
    return parsed or labels()


def _are_words(cells: list[str], value_gaps: set[str]) -> bool:
    """Whether some cell is no gap, and none could be a number or a date."""
    distinct = set(map(str.strip, cells)) - value_gaps
    return bool(distinct) and not any(may_be_number(x) or may_be_date(x) for x in distinct)


def _with_findings(parsed: Parsed, name: str, raw: Raw, options: Options) -> Parsed:
    """Record in the reading the words that stood for no value, and what loaders would damage."""
    cells, words = parsed.values, set[str]()
    if isinstance(raw, list) and cells.missing.any():
        blanks = set(compress(raw, cells.missing.tolist()))
        words = set(map(str.strip, blanks)) & gaps.AMONG_VALUES - {""}
    reading = cells.reading or Reading()
    reading = evolve(
        reading,
        missing=gaps.missing_codes([*options.missing, *words]),
        told=bool({"number": options.decimal, "date": options.dates}.get(parsed.kind)),
        fragile=reading.fragile or not gaps.DROPPED_BY_PANDAS.isdisjoint(cells.levels or ()),
    )
    remarks = [
        parsed.remark,
        *(f"{word} is no value" for word in sorted(words & gaps.SHEET_ERRORS)),
    ]
    cells = evolve(gaps.without_codes(cells, reading.missing), name=name, reading=reading)
    return evolve(parsed, values=cells, remark=", ".join(filter(None, remarks)))
