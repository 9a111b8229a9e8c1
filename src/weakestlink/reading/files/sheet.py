"""A table as a file holds it: names, and columns of cells that have no type yet."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import Any, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from weakestlink.numerics import Array, Bools, Ints

Row: TypeAlias = list[str]
Raw: TypeAlias = list[str] | Array
"""A column's cells: text, or floats where the format stores numbers as such."""

JOINT = "\0"
"""Stands between cells where a column is held as one string; readers take it out of cells."""

_ROW_LABELS = re.compile(r"Unnamed: \d+|__index_level_\d+__")  # as pandas names its index


@frozen(eq=False)
class Sheet:
    """The `names` of a file's columns, and the cells of each in some or all of the data `rows`.

    Rows are numbered from 1 as a spreadsheet shows them, and `header_row` is 0 if no such row holds
    the names. A column without a name has "". The file declares the columns at `categorical` so.
    """

    file: str
    names: list[str]
    header_row: int
    rows: Ints
    column: Callable[[int], Raw]
    notes: tuple[str, ...] = ()
    delimiter: str | None = field(default=None, kw_only=True)
    has_nulls: bool = field(default=False, kw_only=True)
    categorical: tuple[int, ...] = field(default=(), kw_only=True)

    def find(self, name: str) -> list[int]:
        """The columns of this name or, if there are none, of this name spelled another way."""
        exact = [at for at, own in enumerate(self.names) if own == name]
        key = name_key(name)
        return exact or [at for at, own in enumerate(self.names) if own and name_key(own) == key]

    def only(self, kept: Bools | slice) -> "Sheet":
        """Some of the rows."""

        def column(at: int) -> Raw:
            cells = self.column(at)
            if not isinstance(cells, list):
                return cells[kept]
            return cells[kept] if isinstance(kept, slice) else list(compress(cells, kept.tolist()))

        rows = self.rows[kept]
        return self if len(rows) == len(self.rows) else evolve(self, rows=rows, column=column)

    def packed(self) -> "Sheet":
        """The same with each column of text as one string, in a tenth of the memory."""
        if isinstance(self.column, Held):
            return self
        columns = map(self.column, range(len(self.names)))
        if not len(self.rows):
            return evolve(self, column=list(columns).__getitem__)
        held = [JOINT.join(cells) if isinstance(cells, list) else cells for cells in columns]
        return evolve(self, column=Held([held]))


@frozen(eq=False)
class Held:
    """A sheet's `column`, from `parts` of one row or more that have one string for each of text."""

    parts: Sequence[Sequence[Any]]

    def __call__(self, at: int) -> Raw:
        if (text := self.text(at)) is not None:
            return text.split(JOINT)
        return np.concatenate([part[at] for part in self.parts])

    def text(self, at: int) -> str | None:
        """A column as one string, unless it is numbers."""
        pieces = [part[at] for part in self.parts]
        return JOINT.join(pieces) if isinstance(pieces[0], str) else None


@frozen(eq=False)
class Block:
    """Rows that follow one another in a file, data or not, from the row numbered `first`.

    `cells` gives those of all the rows as one list, and `widths` says how many each row has.
    `stored` gives each row as the file does: its text without a line end, or a list of values.
    Rows of one width may come as `columns` too, each of them one string.
    """

    first: int
    widths: Ints
    cells: Callable[[], list[str]]
    stored: Callable[[], Sequence[Any]]
    columns: Sequence[str] = ()


@frozen(eq=False)
class Source:
    """An open file, which can be gone through again and again in bounded memory.

    `outline` has the names and the notes, and no rows. `parts` gives the rows of data as one sheet
    or more, and `blocks` gives every row up to `last_row`; names that stand in no row are row 0.
    The header has `width` cells, and no row of data has more than `widest`.
    """

    outline: Sheet
    parts: Callable[[], Iterator[Sheet]]
    blocks: Callable[[], Iterator[Block]]
    last_row: int
    width: int
    widest: int
    line_end: str = "\n"
    has_bom: bool = False
    title: str | None = None


def joined(sheets: Sequence[Sheet]) -> Sheet:
    """The rows of several parts of one table."""

    def column(at: int) -> Raw:
        first = sheets[0].column(at)
        if not isinstance(first, list):
            return np.concatenate([first, *(sheet.column(at) for sheet in sheets[1:])])
        cells = first.copy()
        for sheet in sheets[1:]:
            cells += sheet.column(at)
        return cells

    if len(sheets) == 1:
        return sheets[0]
    rows = np.concatenate([sheet.rows for sheet in sheets])
    held: list[Any] = [sheet.column for sheet in sheets if len(sheet.rows)]
    if held and all(isinstance(each, Held) for each in held):
        return evolve(sheets[0], rows=rows, column=Held([p for each in held for p in each.parts]))
    return evolve(sheets[0], rows=rows, column=column)


def block_of(first: int, rows: Sequence[Sequence[str]], stored: Sequence[Any]) -> Block:
    """Rows of cells as a block."""

    def cells() -> list[str]:
        flat: list[str] = []
        for row in rows:
            flat += row
        return flat

    return Block(first, np.fromiter(map(len, rows), np.int64, len(rows)), cells, lambda: stored)


def are_skipped(rows: Ints, spans: Sequence[range]) -> Bools:
    """Which of the numbered `rows` lie in one of the `spans`."""
    found = np.zeros(len(rows), np.bool_)
    for span in spans:
        found |= (rows >= span.start) & (rows < span.stop)
    return found


def extent(row: Sequence[str]) -> int:
    """The number of cells up to the last that holds something."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def name_key(name: str) -> str:
    """What is left of a column's name without its letter case and word breaks."""
    return "".join(unicodedata.normalize("NFC", name).casefold().split()).replace("_", "")


def column_name(cell: str) -> str:
    """The name that a cell of the header gives."""
    return "" if _ROW_LABELS.fullmatch(cell) else unicodedata.normalize("NFC", cell.strip())
