"""The features of a training table: what kind each is, and its values as floats."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from types import MappingProxyType
from typing import Any

import numpy as np
from attrs import evolve

from weakestlink.data.cells import Cells, read_cells, with_levels
from weakestlink.data.column import Column
from weakestlink.data.encoding import describe, exact_floats, is_numeric, reading_of, survey
from weakestlink.data.reading import Level, Reading
from weakestlink.data.rereading import reread_classes
from weakestlink.data.tables import Columns
from weakestlink.data.text import gaps
from weakestlink.data.text.dates import may_be_date, read_dates
from weakestlink.data.text.labels import STRICT, trimmed
from weakestlink.data.text.numbers import read_numbers
from weakestlink.data.text.parsed import BadCell
from weakestlink.numerics import Bools, Floats
from weakestlink.wording import listed

NONE: Mapping[str, Any] = MappingProxyType({})
_ROWS_AT_ONCE = 4096


def read_features(
    columns: Columns,
    positions: Sequence[int],
    kept: Bools | None,
    *,
    categorical: Collection[int],
    missing: Mapping[str, Any] = NONE,
    ordered: Mapping[str, Sequence[Level]] = NONE,
) -> tuple[list[Column], Floats]:
    """The columns at `positions`, on the `kept` rows, with one feature to a row of the array."""
    codes = _by_position(columns, positions, "missing", missing)
    orders = _by_position(columns, positions, "ordered", ordered)
    x = np.empty((len(positions), columns.n_rows if kept is None else np.count_nonzero(kept)))
    features: dict[int, Column] = {}
    readings: dict[int, Reading] = {}
    strided = []
    for place, at in enumerate(positions):
        is_plain = kept is None and not (at in categorical or at in codes or at in orders)
        if is_plain and (array := columns.numbers_at(at)) is not None:
            if len(array) > _ROWS_AT_ONCE and not array.flags.contiguous:
                strided.append((x[place], array))
            else:
                x[place] = array
            continue
        cells = columns.read_at(at)
        cells = cells if kept is None else cells.take(kept)
        if at in codes:
            cells = _with_codes(cells, codes[at])
        if cells.content == "text":
            cells = trimmed(cells)
            if not (at in categorical or at in orders or cells.ordered):
                cells = _as_values(cells, has_codes=at in codes)
        if at in orders:
            if at in categorical:
                raise ValueError(f"column {cells.name!r} cannot be both ordered and categorical")
            cells = in_order(cells, orders[at])
        if is_numeric(cells) and at not in categorical:
            readings[at], x[place] = reading_of(cells), exact_floats(cells, finite=False)
        else:
            features[at], x[place] = describe(cells, categorical=at in categorical)
    # The columns of an array lie between each other, so they are copied while in the same cache.
    for first in range(0, x.shape[1] if strided else 0, _ROWS_AT_ONCE):
        for row, array in strided:
            row[first : first + _ROWS_AT_ONCE] = array[first : first + _ROWS_AT_ONCE]
    for at, (has_gaps, numbers, is_huge) in zip(positions, survey(x), strict=True):
        if at not in features:
            if is_huge and at not in readings:
                exact_floats(columns.read_at(at), finite=False)
            reading = readings.get(at, STRICT)
            features[at] = Column(
                columns.names[at], "number", (), has_gaps, False, reading, numbers
            )
    return [features[at] for at in positions], x


def in_order(cells: Cells, order: Iterable[Level]) -> Cells:
    """A column as ordered levels, among which each of its labels must be."""
    name = cells.name
    is_listed = isinstance(order, Iterable) and not isinstance(order, str | set | frozenset)
    given = read_cells(name, list(order) if is_listed else [])
    if given.content in ("dates", "nothing") or cells.content == "dates" or given.missing.any():
        raise ValueError(f"the order of {name!r} must be a list of its labels or numbers")
    given = trimmed(with_levels(given))
    levels = [(given.levels or ())[code] for code in given.values.tolist()]
    if len(set(levels)) < len(levels):
        raise ValueError(f"the order of {name!r} names a level twice")
    reading = cells.reading
    cells = with_levels(reread_classes(evolve(cells, reading=None), levels)).compacted()
    places = {level: place for place, level in enumerate(levels)}
    if absent := [level for level in cells.levels or () if level not in places]:
        raise ValueError(
            f"column {name!r} has {listed(absent)}, which its order lacks; "
            "add that to the order, or name it as missing"
        )
    ranks = np.array([*map(places.__getitem__, cells.levels or ()), 0]).take(cells.values)
    return Cells(name, given.content, ranks, cells.missing, levels, True, reading=reading)


def _by_position(
    columns: Columns, positions: Sequence[int], option: str, given: Mapping[str, Any]
) -> dict[int, Any]:
    if given is NONE:
        return {}
    if not isinstance(given, Mapping):
        raise ValueError(f"{option}= takes a dict from a column's name to a list, not {given!r}")
    found = {columns.position(str(name)): value for name, value in given.items()}
    for at in found.keys() - positions if found else ():
        raise ValueError(f"{option}= names {columns.names[at]!r}, which is not a feature")
    return found


def _with_codes(cells: Cells, given: Any) -> Cells:
    listed_codes = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    codes = gaps.missing_codes(listed_codes, cells.name)
    cells = gaps.without_codes(cells, codes)
    if cells.ordered:  # an ordered column keeps the levels that no row has
        gone = {*gaps.gap_words(codes), *codes}
        rest = [level for level in cells.levels or () if level not in gone]
        cells = in_order(cells, rest) if rest else evolve(cells, ordered=False)
    return evolve(cells, reading=Reading(missing=codes, unit=cells.unit))


def _as_values(cells: Cells, *, has_codes: bool) -> Cells:
    """Text that is all dates, as dates; or as numbers, if only its codes for no value were not."""
    first = next((x for x in cells.levels or () if x not in gaps.AMONG_VALUES), "")
    if not has_codes and (cells.reading is not None or not may_be_date(str(first))):
        return cells
    present = cells.compacted()
    texts = list(map(str, present.levels or ()))
    with suppress(BadCell):
        if has_codes and texts and all(map(_is_amount, texts)):
            parsed = read_numbers(texts, (), ".", forced=True)
        else:
            parsed = read_dates(texts, gaps.AMONG_VALUES, None, None, forced=False)
        if parsed is not None:
            found = parsed.values.take(present.values).with_gaps(cells.missing)
            seen = gaps.AMONG_VALUES.intersection(texts) - {""}
            codes = gaps.missing_codes([*(cells.reading or Reading()).missing, *seen])
            reading = evolve(found.reading or Reading(), missing=codes)
            return evolve(gaps.without_codes(found, codes), name=cells.name, reading=reading)
    return cells


def _is_amount(text: str) -> bool:
    """Whether as a number this would lose nothing, as 007 or a long code would."""
    is_code = text.isdecimal() and (len(text) > 15 or (text[0] == "0" and len(text) > 1))
    return not is_code and gaps.as_number(text) is not None
