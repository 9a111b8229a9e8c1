"""Go through the bytes of a long text file without making a Python string of each cell.

These kernels take only what is beyond doubt. A short file never needs them, nor their compiling.
"""

from itertools import pairwise

import numpy as np

from weakestlink._engine.jit import kernel
from weakestlink.numerics import Array, Floats, Ints

WHOLE, GROUPED, FRACTION, OTHER = range(4)
"""The forms of a cell. In a `GROUPED` one, such as 1.250, the point might separate thousands."""

_LINE, _RETURN, _SPACE, _QUOTE, _MINUS, _POINT, _ZERO = b'\n\r "-.0'
_MOST_DIGITS = 15  # so that the digits and the power of ten are exact, and so is their quotient


def split_columns(lines: str, delimiter: str, width: int) -> tuple[int, list[str]] | None:
    """The number of lines, and each column as one string with NUL between its cells.

    None unless every line has `width` cells, each of them bare or wholly in quotation marks.

    >>> split_columns('1,"a, b"\\n2,\\n', ",", 2)
    (2, ['1\\x002', 'a, b\\x00'])
    """
    data = np.frombuffer((lines.removesuffix("\n") + "\n").encode(), np.uint8)
    spans, out = np.empty(2 * len(data), np.int64), np.empty(len(data), np.uint8)
    bounds = np.zeros(width + 1, np.int64)
    if not (n_rows := _split_columns(data, ord(delimiter), spans, bounds, out)):
        return None
    text = out.data
    return n_rows, [str(text[start : end - 1], "utf-8") for start, end in pairwise(bounds.tolist())]


def plain_numbers(data: bytes, n_rows: int) -> tuple[Floats, Array, Ints]:
    """For cells that each end with NUL: their values, their forms, and where each starts.

    Only short numbers such as -12.5 are read. Any cell of the form `OTHER` has no true value.
    """
    values, forms = np.empty(n_rows), np.empty(n_rows, np.uint8)
    starts = np.zeros(n_rows + 1, np.int64)
    _plain_numbers(np.frombuffer(data, np.uint8), values, forms, starts)
    return values, forms, starts


@kernel
def _split_columns(data: Array, delimiter: int, spans: Ints, bounds: Ints, out: Array) -> int:
    width, at, n_cells, n_rows = len(bounds) - 1, 0, 0, 0
    while at < len(data):
        for column in range(width):
            byte = data[np.uintp(at)]
            if byte == _SPACE:
                return 0
            is_quoted = byte == _QUOTE
            start = at = at + is_quoted
            stop, byte = _QUOTE if is_quoted else delimiter, data[np.uintp(at)]
            while (byte != stop) & (byte != _LINE) & (byte != _RETURN) & (byte != 0):
                at += 1
                byte = data[np.uintp(at)]
            spans[np.uintp(2 * n_cells)], spans[np.uintp(2 * n_cells + 1)] = start, at
            n_cells += 1
            if is_quoted and byte != _QUOTE:
                return 0
            at += is_quoted
            is_last = column == width - 1
            at += is_last & (data[np.uintp(at)] == _RETURN)
            if data[np.uintp(at)] != (_LINE if is_last else delimiter):
                return 0
            at += 1
        n_rows += 1
    size = 0
    for column in range(width):
        for cell in range(column, n_cells, width):
            for place in range(spans[np.uintp(2 * cell)], spans[np.uintp(2 * cell + 1)]):
                out[np.uintp(size)] = data[np.uintp(place)]
                size += 1
            out[np.uintp(size)] = 0
            size += 1
        bounds[column + 1] = size
    return n_rows


@kernel
def _plain_numbers(data: Array, values: Floats, forms: Array, starts: Ints) -> None:
    for row in range(len(values)):
        is_negative = data[np.uintp(starts[row])] == _MINUS
        first = starts[row] + is_negative
        at, number, scale, point, is_plain = first, 0, 1, -1, True
        while data[np.uintp(at)] != 0:
            byte = data[np.uintp(at)]
            if byte == _POINT and point < 0:
                point = at
            else:
                is_plain &= (byte >= _ZERO) & (byte <= _ZERO + 9)
                number, scale = 10 * number + byte - _ZERO, scale * 10 if point >= 0 else 1
            at += 1
        n_whole, n_decimals = (at - first, 0) if point < 0 else (point - first, at - point - 1)
        has_zero = data[np.uintp(first)] == _ZERO
        is_plain &= (n_whole > 0) & (n_whole + n_decimals <= _MOST_DIGITS) & (point != at - 1)
        is_plain &= (n_whole == 1) | (not has_zero)
        form = WHOLE if point < 0 else GROUPED if n_decimals == 3 and not has_zero else FRACTION
        values[row] = number / scale * (1 - 2 * is_negative)
        forms[row], starts[row + 1] = form if is_plain else OTHER, at + 1
