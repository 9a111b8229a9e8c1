"""One column of any make, read into NumPy with its kind of value and its gaps."""

import datetime as dt
import enum
import numbers
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from itertools import compress, repeat
from operator import is_
from typing import Any, Literal, TypeAlias

import narwhals as nw
import numpy as np
from attrs import evolve, frozen

from weakestlink.data import native
from weakestlink.data.reading import Level, Reading
from weakestlink.numerics import Array, Bools

Content: TypeAlias = Literal["numbers", "booleans", "text", "dates", "nothing"]
_DURATIONS = dt.timedelta | np.timedelta64
_LOOKED_AT = 20
_READ_NATIVELY = (nw.Implementation.POLARS, nw.Implementation.PYARROW)


@frozen(eq=False)
class Cells:
    """A column's values, or if it has `levels` their indices. Gaps hold NaN, or anything valid.

    Cells that have a `reading` have been read by it already. Durations have the `unit` seconds.
    """

    name: str
    content: Content
    values: Array
    missing: Bools
    levels: Sequence[Level] | None = None
    ordered: bool = False
    utc: bool = False
    reading: Reading | None = None
    unit: str = ""
    from_pandas: bool = False

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice) -> "Cells":
        return self.take(rows)

    def take(self, rows: Array | slice) -> "Cells":
        """The same column on some of its rows."""
        return evolve(self, values=self.values[rows], missing=self.missing[rows])

    def with_gaps(self, gaps: Bools) -> "Cells":
        """The same column with these further gaps."""
        values = self.values
        if values.dtype.kind == "f":
            values = np.where(gaps, np.nan, values)
        return evolve(self, values=values, missing=self.missing | gaps)

    def relabelled(self, labels: Sequence[Level]) -> "Cells":
        """The same column with a new label for each level. Equal labels become one level."""
        if labels == self.levels:
            return self
        codes = {label: code for code, label in enumerate(dict.fromkeys(labels))}
        values = np.array([*map(codes.__getitem__, labels), 0]).take(self.values)
        return evolve(self, values=values, levels=list(codes))

    def compacted(self) -> "Cells":
        """The same column without the levels that no row has."""
        levels = self.levels or ()
        used = np.bincount(self.values[~self.missing], minlength=len(levels) + 1) > 0
        if used[:-1].all():
            return self
        values = np.maximum(used.cumsum() - 1, 0).take(self.values)
        return evolve(self, values=values, levels=list(compress(levels, used.tolist())))


def labelled(name: str, labels: Sequence[Level | None]) -> Cells:
    """A column of labels, with None for a gap."""
    return _from_codes(name, native.without_none(native.numbered(labels)))


def with_levels(cells: Cells) -> Cells:
    """The same column as indices into its distinct values; whole numbers become integers."""
    if cells.levels is not None:
        return cells
    if cells.content == "booleans":
        return evolve(cells, values=cells.values.astype(np.int8), levels=(False, True))
    if cells.values.dtype.kind == "f":
        refuse_infinity(cells.name, cells.values)
    distinct = np.unique(cells.values[~cells.missing])
    levels = distinct.tolist()
    if all(level % 1 == 0 for level in levels):
        levels = [int(level) for level in levels]
    codes = np.where(cells.missing, 0, np.searchsorted(distinct, cells.values))
    return evolve(cells, values=codes, levels=levels)


def refuse_infinity(name: str, values: Array) -> None:
    """Only a numeric feature can be infinite."""
    if np.count_nonzero(infinite := np.isinf(values)):
        raise ValueError(
            f"column {name!r} has an infinite value at index {infinite.argmax()}; "
            "replace it with a finite number or a missing value"
        )


def read_cells(name: str, source: Any) -> Cells:
    """Read a series, an array or a sequence."""
    if isinstance(source, np.ndarray):
        return _from_array(name, source)
    if isinstance(source, Cells):
        return evolve(source, name=name)
    if isinstance(source, (list, tuple, range)):
        return _from_objects(name, list(source))
    if hasattr(source, "factorize") and hasattr(source, "isna"):
        return from_pandas(name, source)
    if isinstance(source, nw.Series) and source.implementation in _READ_NATIVELY:
        source = source.to_native()
    arrow, polars = nw.dependencies.get_pyarrow(), nw.dependencies.get_polars()
    is_arrow = arrow and isinstance(source, arrow.ChunkedArray)
    if is_arrow or (polars and isinstance(source, polars.Series)):
        array = (native.arrow_numbers if is_arrow else native.polars_numbers)(source)
        if array is not None:
            return _from_array(name, array)
        if coded := (native.arrow_labels if is_arrow else native.polars_labels)(source):
            return _from_codes(name, coded)
    series = nw.from_native(source, series_only=True, pass_through=True)
    if isinstance(series, nw.Series):
        return _from_series(name, series)
    if isinstance(source, str) or not hasattr(source, "__len__"):
        raise ValueError(f"column {name!r} must be a sequence, one value a row, not {source!r}")
    if arrow and isinstance(source, arrow.Array):
        return read_cells(name, arrow.chunked_array([source]))
    return _from_array(name, np.asarray(source))


def from_pandas(name: str, series: Any) -> Cells:
    """Read a pandas series or array. Its own calls cost a tenth of those through narwhals."""
    cells = _from_pandas(name, series)
    return evolve(cells, from_pandas=True) if np.count_nonzero(cells.missing) else cells


def _from_pandas(name: str, series: Any) -> Cells:
    dtype = series.dtype
    if isinstance(dtype, np.dtype):
        return _from_array(name, series if isinstance(series, np.ndarray) else series.to_numpy())
    array = getattr(series, "array", series)
    if dtype.name.startswith(("dictionary", "string_view")):
        return read_cells(name, array.__arrow_array__())
    if coded := native.pandas_labels(array):
        return _from_codes(name, coded)
    if dtype.name.startswith("period"):
        return _from_array(name, np.asarray(array.to_timestamp()))
    return _from_series(
        name, nw.from_native(nw.dependencies.get_pandas().Series(array), series_only=True)
    )


def _from_series(name: str, series: "nw.Series[Any]") -> Cells:
    dtype = series.dtype
    if dtype == nw.Float32:  # once widened, it would not equal a code such as -99.9
        return _from_array(name, series.to_numpy())
    if dtype.is_float():
        return _from_array(name, series.cast(nw.Float64).to_numpy())
    if dtype in (nw.Int128, nw.UInt128):  # NumPy has no such type
        return _from_objects(name, series.to_list())
    if dtype.is_integer() or dtype == nw.Boolean:
        if not series.null_count():
            return _from_array(name, series.to_numpy())
        filled = series.fill_null(False if dtype == nw.Boolean else 0).to_numpy()
        return evolve(_from_array(name, filled), missing=series.is_null().to_numpy())
    if isinstance(dtype, nw.Datetime) and dtype.time_zone is not None:
        naive = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        return evolve(_from_array(name, naive.to_numpy()), utc=True)
    if dtype in (nw.Datetime, nw.Date, nw.Duration):
        return _from_array(name, series.to_numpy())
    return _from_objects(name, series.to_list())


def _from_array(name: str, array: Array) -> Cells:
    if array.ndim != 1:
        raise ValueError(f"column {name!r} must have one value a row, not shape {array.shape}")
    if isinstance(array, np.ma.MaskedArray):
        return _from_objects(name, array.tolist())
    kind = array.dtype.kind
    if kind == "f":
        return Cells(name, "numbers", array, np.isnan(array))
    if kind in "iub":
        content: Content = "booleans" if kind == "b" else "numbers"
        return Cells(name, content, array, np.zeros(len(array), np.bool_))
    if kind == "M":
        return Cells(name, "dates", array, np.isnat(array))
    if kind == "m" and np.datetime_data(array.dtype)[0] not in ("Y", "M"):
        seconds = array / np.timedelta64(1, "s")
        return Cells(name, "numbers", seconds, np.isnan(seconds), unit="seconds")
    if kind in "OUT":
        return _from_objects(name, array.tolist())
    raise _unusable(name, str(array.dtype))


def _from_codes(name: str, coded: native.Coded) -> Cells:
    codes, levels, ordered = coded
    if not levels:
        return Cells(name, "nothing", np.full(len(codes), np.nan), np.ones(len(codes), np.bool_))
    missing, types = codes < 0, set(map(type, levels))
    codes = np.maximum(codes, 0) if np.count_nonzero(missing) else codes
    if types == {str}:
        return Cells(name, "text", codes, missing, levels, ordered)
    if not types <= {str, int, float, bool}:
        levels = [_plain(level) for level in levels]
        types = set(map(type, levels))
    contents = set(map(_content, types))
    if contents not in ({"text"}, {"numbers"}, {"booleans"}):
        levels, contents = [str(level) for level in levels], {"text"}  # such as pandas.cut's bins
        if len(set(levels)) < len(levels):
            raise ValueError(f"column {name!r} has different levels that read the same as text")
    return Cells(name, contents.pop() or "text", codes, missing, levels, ordered)


def _from_objects(name: str, values: list[Any]) -> Cells:
    if str in map(type, values[:_LOOKED_AT]) and (text := _from_text(name, values)) is not None:
        return text
    types = set(map(type, values))
    if float in types and types <= {float, type(None)}:
        return _from_array(name, np.array(values, np.float64))
    if types == {int}:
        with suppress(OverflowError):
            return _from_array(name, np.fromiter(values, np.int64, len(values)))
    if types <= {str, int, float, bool, type(None)}:
        if float in types:
            values = [value if value == value else None for value in values]
            types = set(map(type, values))
    else:
        values = [None if _is_gap(value) else _plain(value) for value in values]
        types = set(map(type, values))
        if types - {type(None)} and all(issubclass(kind, _DURATIONS | None) for kind in types):
            return _from_array(name, np.array(values, "m8[us]"))
    content = _only_content(name, values, types - {type(None)})
    if content == "text":
        return labelled(name, values)
    missing = np.fromiter(map(is_, values, repeat(None)), np.bool_, len(values))
    if content == "dates":
        return _from_dates(name, values, missing)
    filled = [False if value is None else value for value in values]
    if content == "booleans":
        return Cells(name, content, np.array(filled, np.bool_), missing)
    array = np.array(filled)
    if (
        array.dtype.kind not in "iu"
        and ((np.abs(array) >= 2**53) & (np.abs(array) != np.inf)).any()
    ):
        array = np.array(filled, dtype=object)  # kept exact, so that a merger can be noticed
    elif array.dtype.kind not in "iu":
        array = np.where(missing, np.nan, array.astype(np.float64))
    return Cells(name, content, array, missing)


def _from_text(name: str, values: list[Any]) -> Cells | None:
    """Text and gaps, of which only the distinct ones need a look. None if there is more."""
    try:
        codes, distinct, _ = native.numbered(values)
    except TypeError:  # such as a list, which has no hash
        return None
    labels = [value if type(value) is str else None for value in distinct]
    others = (value for value in distinct if type(value) is not str and value is not None)
    if not all(map(_is_gap, others)):
        return None
    return _from_codes(name, native.without_none(native.Coded(codes, labels)))


def _from_dates(name: str, values: list[Any], missing: Bools) -> Cells:
    zoned = {getattr(value, "tzinfo", None) is not None for value in values if value is not None}
    if len(zoned) > 1:
        raise ValueError(f"column {name!r} mixes times with and without a time zone")
    if utc := zoned.pop():
        values = [value and value.astimezone(dt.UTC).replace(tzinfo=None) for value in values]
    return Cells(name, "dates", np.array(values, "datetime64[us]"), missing, utc=utc)


def _only_content(name: str, values: list[Any], types: set[type]) -> Content:
    found: set[Content] = set()
    for kind in types:
        if (content := _content(kind)) is None:
            raise _unusable(name, kind.__name__)
        found.add(content)
    if len(found) > 1:
        rows = {_content(type(v)): row for row, v in reversed(list(enumerate(values)))}
        examples = [f"{each} ({values[rows[each]]!r} at index {rows[each]})" for each in found]
        raise ValueError(
            f"column {name!r} mixes {' and '.join(sorted(examples))}; give it one type, "
            "with None for a missing value"
        )
    return found.pop() if found else "nothing"


def _content(kind: type) -> Content | None:
    if issubclass(kind, str):
        return "text"
    if issubclass(kind, bool | np.bool_):
        return "booleans"
    if issubclass(kind, dt.date | np.datetime64):
        return "dates"
    if issubclass(kind, numbers.Real | Decimal) and not issubclass(kind, np.timedelta64):
        return "numbers"
    return None


def _plain(value: Any) -> Any:
    """What stands for a member of an enum, a subclass of `str` or a pandas period."""
    if isinstance(value, enum.Enum):
        value = value.value
    if isinstance(value, str):
        return str(value)
    return value.to_timestamp() if type(value).__name__ == "Period" else value


def _is_gap(value: object) -> bool:
    # pandas.NA refuses to be compared; NaN and NaT are the values that differ from themselves.
    return type(value).__name__ == "NAType" or (
        (_content(type(value)) is not None or isinstance(value, _DURATIONS)) and value != value
    )


def _unusable(name: str, kind: str) -> ValueError:
    return ValueError(
        f"column {name!r} holds values of type {kind}; turn them into numbers, text or dates, "
        "or leave the column out with ignore="
    )
