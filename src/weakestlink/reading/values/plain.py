"""A long column of numbers as a program writes them, typed by a few cells that stand for all."""

import re
from collections.abc import Callable

import numpy as np
from attrs import evolve

from weakestlink._engine.scanning import FRACTION, GROUPED, OTHER, WHOLE, plain_numbers
from weakestlink.data.native import numbered
from weakestlink.data.text.gaps import AMONG_VALUES
from weakestlink.data.text.numbers import JOINT
from weakestlink.data.text.parsed import BadCell, Parsed
from weakestlink.numerics import Bools

FEWEST_ROWS = 30_000
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+|(?:\.[0-9]+)?[eE][-+]?[0-9]+)")
_START = 2000


def read_plain(
    text: str, n_rows: int, kept: Bools | None, typed: Callable[[list[str]], Parsed]
) -> Parsed | None:
    """What `typed` would make of the `kept` cells of `text`, or None if that needs them all.

    What a column of plain numbers is taken for depends only on which forms they have. So one cell
    of each form is `typed`, with the gaps and the numbers that are long or have an exponent.
    """
    start = text[:_START].split(JOINT)[:-1]
    if not all(cell.lstrip("-").isdecimal() or _is_usual(cell) for cell in start):
        return None
    if 2 * sum(len(cell) > 16 for cell in start) > len(start):
        return None
    data = (text + JOINT).encode()
    values, forms, starts = plain_numbers(data, n_rows)
    starts, ends = starts[:-1], starts[1:] - 1
    if kept is not None:
        values, forms, starts, ends = values[kept], forms[kept], starts[kept], ends[kept]
    found = {
        form: rows.argmax() for form in (WHOLE, GROUPED, FRACTION) if (rows := forms == form).any()
    }
    if GROUPED in found and FRACTION not in found:
        return None
    others = np.flatnonzero(forms == OTHER)
    rows = np.concatenate([others, np.array([*found.values()], np.int64)])
    spans = map(slice, starts[rows].tolist(), ends[rows].tolist())
    codes, distinct, _ = numbered([*map(data.__getitem__, spans)])
    cells = [cell.decode() for cell in distinct]
    if not all(map(_is_usual, cells[: len(cells) - len(found)])):
        return None
    try:
        parsed = typed(cells)
    except BadCell:
        return None
    if parsed.kind != "number":
        return None
    values[rows] = parsed.values.values[codes]
    return evolve(parsed, values=evolve(parsed.values, values=values, missing=np.isnan(values)))


def _is_usual(cell: str) -> bool:
    return cell in AMONG_VALUES or bool(_NUMBER.fullmatch(cell))
