"""From cells to the floats that kernels read: NaN for a gap, an index for a level."""

from collections.abc import Sequence
from itertools import compress, count, repeat

import numpy as np

from weakestlink.data.cells import Cells, refuse_infinity
from weakestlink.data.cells import with_levels as with_levels
from weakestlink.data.column import Column, Kind, Numbers
from weakestlink.data.reading import Level, Reading
from weakestlink.data.rereading import reread
from weakestlink.data.schema import Schema
from weakestlink.data.tables import Columns, Table, as_matrix, is_unnamed, open_table
from weakestlink.data.text.labels import STRICT, lenient
from weakestlink.numerics import Floats
from weakestlink.threads import spread
from weakestlink.wording import counted

DAY = 86_400_000_000
_ROWS_FOR_THREADS = 200_000
_EXACT = 2**53
_CELLS_AT_ONCE = 50_000
_FIRST_DATE, _LAST_DATE = np.datetime64("0001-01-01", "us"), np.datetime64("9999-12-31T23:59:59")


def describe(cells: Cells, *, categorical: bool = False) -> tuple[Column, Floats]:
    """Decide what kind of feature a training column is, and encode it."""
    reading = reading_of(cells)
    if is_numeric(cells) and not categorical:
        values = exact_floats(cells)
        [(has_missing, numbers, _)] = survey(values[None])
        return Column(cells.name, "number", (), has_missing, False, reading, numbers), values
    has_missing = bool(np.count_nonzero(cells.missing))
    if cells.content == "dates":
        if categorical:
            raise ValueError(f"column {cells.name!r} holds dates; make them text to be categories")
        values = exact_floats(cells)
        kind: Kind = "datetime" if cells.utc or (values % DAY > 0).any() else "date"
        return Column(cells.name, kind, (), has_missing, cells.utc, reading), values
    cells = with_levels(cells)
    kind = "ordered" if cells.ordered and not categorical else "category"
    levels = (cells.levels or ()) if kind == "ordered" else levels_present(cells)
    column = Column(cells.name, kind, levels, has_missing, False, lenient(reading, levels))
    return column, as_codes(cells, levels)


def is_numeric(cells: Cells) -> bool:
    """Whether a training column is a number, unless the user says otherwise."""
    return cells.levels is None and cells.content in ("numbers", "nothing")


def reading_of(cells: Cells) -> Reading:
    """How a training column was read."""
    return cells.reading or (Reading(unit=cells.unit) if cells.unit else STRICT)


def survey(x: Floats) -> list[tuple[bool, Numbers, bool]]:
    """For each row of `x`: has it gaps, its sort of numbers, and may it have merged integers?"""
    found: list[tuple[bool, Numbers, bool]] = []
    step = max(1, _CELLS_AT_ONCE // max(1, x.shape[1]))
    for first in range(0, len(x), step):
        part = x[first : first + step]
        has_fractions = np.logical_or.reduce(np.floor(part) < part, 1).tolist()
        lows = np.minimum.reduce(part, 1, initial=np.inf).tolist()
        highs = np.fmax.reduce(part, 1, initial=-np.inf).tolist()
        for at, (is_broken, low, high) in enumerate(zip(has_fractions, lows, highs, strict=True)):
            if has_gaps := low != low:
                low = np.fmin.reduce(part[at]).item()
            numbers: Numbers = "any" if is_broken else "whole" if low < 0 or high > 1 else "flags"
            found.append((has_gaps, numbers, low <= -_EXACT or high >= _EXACT))
    return found


def encode(cells: Cells, column: Column) -> Floats:
    """Encode new rows of a known column. A level that training never saw becomes a gap."""
    cells = reread(cells, column)
    if np.count_nonzero(cells.missing) == len(cells):
        return np.full(len(cells), np.nan)
    expected = column.content
    is_indicator = cells.content == "booleans" and column.kind == "number"  # as get_dummies makes
    if expected not in (cells.content, "nothing") and not is_indicator:
        raise ValueError(
            f"column {column.name!r} held {expected} in training, but holds {cells.content} here"
        )
    if cells.utc != column.utc:
        then, now = ("a", "none") if column.utc else ("no", "one")
        raise ValueError(f"column {column.name!r} had {then} time zone in training, but has {now}")
    if column.kind in ("category", "ordered"):
        return as_codes(with_levels(cells), column.codes)
    return as_floats(cells, finite=False)


def encode_columns(columns: Columns, schema: Schema, used: Sequence[int]) -> list[Floats]:
    """The features at the schema's positions `used`."""

    def encoded(position: int) -> Floats:
        column = schema.columns[position]
        at = columns.position(column.name)
        if column.takes_numbers and (numbers := columns.numbers_at(at)) is not None:
            return numbers.astype(np.float64, copy=False)
        return encode(columns.read_at(at), column)

    return spread(encoded, used, worthwhile=columns.n_rows >= _ROWS_FOR_THREADS)


def open_like(table: Table, schema: Schema) -> Columns:
    """Open a table. The columns of an array take the schema's names, in order."""
    if not is_unnamed(table):
        return open_table(table)
    matrix = as_matrix(table)
    names = [column.name for column in schema.columns]
    if matrix.shape[1] == len(names) + len(schema.left_out):
        for position in schema.left_out:
            names.insert(position, "")
    if matrix.shape[1] != len(names):
        raise ValueError(
            f"the array has {counted(matrix.shape[1], 'column')}, "
            f"but the tree was grown on {len(names)}"
        )
    return open_table(matrix, names=names)


def as_floats(cells: Cells, *, finite: bool = True) -> Floats:
    """Numbers as they are, and dates as microseconds since 1970. The result may be a view."""
    values = cells.values if cells.levels is None else np.array(cells.levels)[cells.values]
    if cells.content == "dates":
        values = values.astype("datetime64[us]")
        if np.count_nonzero(cells.missing):
            values[cells.missing] = _FIRST_DATE
        if ((values < _FIRST_DATE) | (values > _LAST_DATE)).any():
            raise ValueError(f"column {cells.name!r} has a date outside the years 1 to 9999")
        values = values.view(np.int64)
    try:
        floats = values.astype(np.float64, copy=False)
    except OverflowError:
        raise ValueError(f"column {cells.name!r} has a number too large for float64") from None
    if finite and values.dtype.kind not in "iub":
        refuse_infinity(cells.name, floats)
    is_marked = cells.values.dtype.kind == "f" or not np.count_nonzero(cells.missing)
    return floats if is_marked else np.where(cells.missing, np.nan, floats)


def exact_floats(cells: Cells, *, finite: bool = True) -> Floats:
    """The same for training, where values that differ must do so as floats too."""
    _refuse_mergers(cells, floats := as_floats(cells, finite=finite))
    return floats


def levels_present(cells: Cells) -> list[Level]:
    """The sorted levels that some row has."""
    codes = cells.values[~cells.missing] if np.count_nonzero(cells.missing) else cells.values
    return sorted(compress(cells.levels or (), np.bincount(codes).tolist()))


def as_codes(cells: Cells, levels: Sequence[Level] | dict[Level, int]) -> Floats:
    """Each row's index among `levels`, or NaN if it has none."""
    codes = levels if isinstance(levels, dict) else dict(zip(levels, count()))
    known = [*map(codes.get, cells.levels or (), repeat(np.nan))]
    if known and known == [*range(len(known))]:
        encoded = cells.values.astype(np.float64)
    else:
        encoded = np.array([*known, np.nan]).take(cells.values)
    if np.count_nonzero(cells.missing):
        encoded[cells.missing] = np.nan
    return encoded


def _refuse_mergers(cells: Cells, floats: Floats) -> None:
    kind = cells.values.dtype.kind
    if kind == "f" or (kind in "iu" and not np.count_nonzero(np.abs(floats) >= _EXACT)):
        return
    present = ~cells.missing
    if (
        kind == "M"
        and (floats[present].astype(np.int64).view("M8[us]") == cells.values[present]).all()
    ):
        return
    if len(np.unique(floats[present])) < len(np.unique(cells.values[present])):
        if kind == "M":
            raise ValueError(
                f"column {cells.name!r} has times too close together to tell apart; "
                "round them to microseconds, or give them as offsets from the first"
            )
        raise ValueError(
            f"column {cells.name!r} has integers too large for float64 to tell apart; subtract "
            "an offset, or name the column in categorical= or ignore="
        )
