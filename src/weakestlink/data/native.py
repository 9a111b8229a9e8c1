"""The commonest kinds of column, through their own libraries.

Going through narwhals would take several times as long as reading a short column does.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple

import narwhals as nw
import numpy as np

from weakestlink.numerics import Array, Ints

_FLOATS = {"Float16", "Float32", "Float64"}
_INTEGERS = {f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)}
_TEXT = ("str", "string", "string[pyarrow]", "large_string[pyarrow]")
# Polars plans a query for each call, which pays only on this many rows.
_FEWEST_TO_CODE, _FEWEST_TO_FILL = 1500, 8000


class Coded(NamedTuple):
    """A column as indices into `levels`, with -1 for a gap."""

    codes: Ints
    levels: list[Any]
    ordered: bool = False


def numpy_numbers(source: Any) -> Array | None:
    """The column itself, if it is an array of numbers in which only NaN can be a gap."""
    is_plain = type(source) is np.ndarray and source.dtype.kind in "fiu" and source.ndim == 1
    return source if is_plain else None


def polars_numbers(series: Any) -> Array | None:
    """The same for a Polars series."""
    kind = type(series.dtype).__name__
    if kind in _FLOATS and len(series) >= _FEWEST_TO_FILL and series.has_nulls():
        series = series.fill_null(np.nan)  # `to_numpy` would do that one value at a time
    is_plain = kind in _FLOATS or (kind in _INTEGERS and not series.has_nulls())
    return series.to_numpy() if is_plain else None


def arrow_numbers(column: Any) -> Array | None:
    """The same for a chunked array of Arrow's."""
    kind = str(column.type)
    is_plain = kind in ("double", "float") or (kind.startswith("int") and not column.null_count)
    return column.to_numpy() if is_plain else None


def numbered(values: Sequence[Any]) -> Coded:
    """Values as indices into the distinct ones, in the order in which those first come.

    >>> numbered(["b", "a", "b"])
    Coded(codes=array([0, 1, 0]), levels=['b', 'a'], ordered=False)
    """
    code_of: dict[Any, int] = defaultdict(count().__next__)
    return Coded(np.fromiter(map(code_of.__getitem__, values), np.intp, len(values)), [*code_of])


def without_none(coded: Coded) -> Coded:
    """The same column, with gaps where its level is None."""
    if None not in coded.levels:
        return coded
    is_level = np.array([level is not None for level in coded.levels])
    codes = np.where(is_level, is_level.cumsum() - 1, -1).take(coded.codes)
    return Coded(codes, [level for level in coded.levels if level is not None])


def pandas_labels(array: Any) -> Coded | None:
    """A pandas array of categories or of text."""
    dtype = array.dtype
    if dtype.name == "category":
        levels = dtype.categories
        is_arrow = _is_arrow_text(levels.dtype)  # which pandas would list one by one
        labels = levels.array.__arrow_array__().to_pylist() if is_arrow else levels.tolist()
        return Coded(array.codes, labels, dtype.ordered)
    if _is_arrow_text(dtype):
        return arrow_labels(array.__arrow_array__())
    if dtype.type is str:
        codes, levels = array.factorize()
        return Coded(codes, levels.tolist())
    return None


def polars_labels(series: Any) -> Coded | None:
    """A Polars series of categories or of text."""
    kind, polars = type(series.dtype).__name__, nw.dependencies.get_polars()
    if kind in ("String", "Categorical"):
        if len(series) < _FEWEST_TO_CODE:
            return without_none(numbered(series.to_list()))
        series = series if kind == "String" else series.cast(polars.String)
        # Polars finds them in another order each time, which would show in messages.
        levels = sorted(level for level in series.unique().to_list() if level is not None)
        series = series.cast(polars.Enum(levels))
    elif kind == "Enum":
        levels = series.dtype.categories.to_list()
    else:
        return None
    codes = series.to_physical()
    codes = codes.cast(int).fill_null(-1) if codes.has_nulls() else codes
    return Coded(codes.to_numpy().astype(np.intp, copy=False), levels, kind == "Enum")


def arrow_labels(column: Any) -> Coded | None:
    """A chunked array of Arrow's that holds categories or text."""
    arrow, kind = nw.dependencies.get_pyarrow(), column.type
    if arrow.types.is_dictionary(kind):  # chunks together may outgrow an index
        coded = column.cast(arrow.dictionary(arrow.int32(), kind.value_type, kind.ordered))
    elif (name := str(kind)) in ("string", "large_string"):
        coded = column.dictionary_encode()
    elif name == "string_view":
        coded = column.cast(arrow.large_string()).dictionary_encode()
    else:
        return None
    coded = coded.combine_chunks()
    if coded.dictionary.null_count:
        return None
    codes = coded.indices.fill_null(-1) if coded.null_count else coded.indices
    return Coded(codes.to_numpy(), coded.dictionary.to_pylist(), coded.type.ordered)


def _is_arrow_text(dtype: Any) -> bool:
    return getattr(dtype, "storage", "") == "pyarrow" and dtype.name in _TEXT
