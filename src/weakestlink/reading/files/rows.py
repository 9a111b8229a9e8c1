"""Which rows below a header hold data."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress

import numpy as np
from attrs import define, evolve, field, frozen

from weakestlink.reading.files.header import Header
from weakestlink.reading.files.sheet import (
    JOINT,
    Block,
    Held,
    Row,
    Sheet,
    Source,
    are_skipped,
    column_name,
    extent,
)
from weakestlink.reading.files.summaries import find_summaries
from weakestlink.reading.options import Options
from weakestlink.wording import counted

_MOST_MISFITS = 100  # more than there can be notes under a table


@frozen
class Request:
    """What to look for in a file, and how. With `keep`, the rows are read once and held.

    `progress` hears the number of the latest row that was read.
    """

    wanted: tuple[str, ...]
    options: Options
    keep: bool = False
    progress: Callable[[int], None] = lambda _: None


@define
class _Count:
    """How many rows of some kind there are, and the first."""

    size: int = 0
    first: int = 0

    def add(self, number: int) -> None:
        self.size, self.first = self.size + 1, self.first or number


@define
class _Scan:
    """One pass over a file's blocks, and what it has met so far."""

    outline: Sheet
    header: Header
    options: Options
    titles: _Count = field(factory=_Count)
    empty: _Count = field(factory=_Count)
    repeats: _Count = field(factory=_Count)
    misfits: dict[int, int] = field(factory=dict)
    usual: int = 0  # the width of the first row of data
    last_filled: int = 0
    last_row: int = 0

    def part(self, block: Block) -> Sheet:
        """A block without its empty and skipped rows and repeats of the header, as columns."""
        header, widths = self.header, block.widths
        width, numbers = len(header.cells), block.first + np.arange(len(widths))
        self.last_row = block.first + len(widths) - 1
        is_kept = ~are_skipped(numbers, self.options.skip_rows) & (numbers != header.row)
        if block.columns and self.usual and is_kept.all() and self._is_all_data(block):
            self.last_filled = self.last_row
            return evolve(self.outline, rows=numbers, column=Held([block.columns]))
        cells, starts = block.cells(), np.cumsum(widths) - widths

        def row(at: int) -> Row:
            return cells[starts[at] : starts[at] + widths[at]]

        # Only a row of another width, or one that starts like a gap or the header, needs a look.
        is_odd = (widths != width) | (numbers < header.start)
        is_even = not is_odd.any()
        padded = [*cells, ""] if not is_even else cells
        firsts = cells[::width] if is_even else [padded[at] for at in starts.tolist()]
        odd = {"", header.cells[0].strip(), "\ufeff" + header.cells[0].strip()}
        if not odd.isdisjoint(map(str.strip, firsts)):
            is_odd |= np.array([cell.strip() in odd for cell in firsts])
        for at in np.flatnonzero(is_odd & is_kept).tolist():
            is_kept[at] = self._is_data(block.first + at, row(at))
        if not self.usual and is_kept.any():
            self.usual = int(widths[is_kept.argmax()])
        kept = np.flatnonzero(is_kept)
        filled = (block.first + int(at) for at in kept[::-1] if extent(row(at)))
        self.last_filled = next(filled, self.last_filled)
        if (widths[kept] != width).any():
            data = [c for at in kept.tolist() for c in self._evened(block.first + at, row(at))]
        elif len(kept) < len(widths):
            data = list(compress(cells, np.repeat(is_kept, widths).tolist()))
        else:
            data = cells
        return evolve(self.outline, rows=numbers[kept], column=lambda at: data[at::width])

    def notes(self) -> Iterator[str]:
        """What was left out."""
        if self.titles.size:
            row, start = self.header.row, self.header.start
            place = f"The header is row {row}" if row else f"The data starts in row {start}"
            yield f"{place}; the rows above it are not data."
        if self.empty.size:
            count = counted(self.empty.size, "row")
            yield f"Left out {count} of empty cells, the first being row {self.empty.first}."
        if self.repeats.size:
            count = counted(self.repeats.size, "repeat")
            yield f"Left out {count} of the header, the first in row {self.repeats.first}."

    def _is_all_data(self, block: Block) -> bool:
        """Whether each row has a cell that is neither empty nor the name of its column."""
        doubtful: Sequence[int] = range(len(block.widths))
        for name, text in zip(self.header.cells, block.columns, strict=True):
            odd, cells = {"", name.strip(), "\ufeff" + name.strip()}, text.split(JOINT)
            if not (doubtful := [at for at in doubtful if cells[at].strip() in odd]):
                return True
        return False

    def _is_data(self, number: int, row: Row) -> bool:
        names, is_filled = self.header.cells, any(map(str.strip, row))
        if number < self.header.start:
            met = self.titles if is_filled else None
        elif len(names) == 1:
            return True  # in a lone column, an empty row is a gap
        elif not is_filled:
            met = self.empty if len(row) == len(names) else None
        elif self.header.row and [row[0].removeprefix("\ufeff"), *row[1:]] == names:
            met = self.repeats
        else:
            return True
        if met:
            met.add(number)
        return False

    def _evened(self, number: int, row: Row) -> Row:
        """A row cut or filled to the header's width. It is a misfit if cells may have shifted."""
        names, size = self.header.cells, len(row)
        # Some programs end the header, or else every other row, with a separator.
        is_usual = size == self.usual and extent(row) <= extent(names) <= size
        fits = size == len(names) or is_usual or not extent(row)
        if not fits and len(self.misfits) < _MOST_MISFITS:
            self.misfits[number] = size
        return row[: len(names)] + [""] * (len(names) - size)


def tabulate(
    outline: Sheet,
    blocks: Callable[[], Iterator[Block]],
    header: Header,
    request: Request,
    *,
    may_have_summaries: bool = True,
) -> Source:
    """Go through the blocks once to learn which rows are data, and refuse any of a wrong width."""
    file, width = outline.file, len(header.cells)
    if not extent(header.cells):
        raise ValueError(f"{file} is empty, or its first rows hold no column names")
    if header.is_data:
        raise ValueError(
            f"{file} has no column {request.wanted[0]!r}, and row {header.row} looks like data, "
            f"not names; if so, say --no-header, which calls the columns 1 to {width}"
        )
    outline = evolve(outline, names=list(map(column_name, header.cells)), header_row=header.row)
    scan, held = _Scan(outline, header, request.options), list[Sheet]()

    def first_pass() -> Iterator[Sheet]:
        for part in map(scan.part, blocks()):
            request.progress(scan.last_row)
            if request.keep:
                held.append(part.packed())
            yield part

    def again() -> Iterator[Sheet]:
        later = _Scan(outline, header, request.options)
        return iter(held) if request.keep else map(later.part, blocks())

    parts = first_pass()
    found = find_summaries(parts, again) if may_have_summaries and width > 1 else {}
    for _ in parts:
        pass
    if number := next((number for number in scan.misfits if number not in found), None):
        raise ValueError(
            f"{file}, row {number}: {counted(scan.misfits[number], 'cell')}, but "
            f"{'the header has' if header.row else 'most rows have'} {width}; "
            f"correct the row, or leave it out with --skip-rows {number}"
        )
    omitted = np.array(list(found), np.int64)

    def data() -> Iterator[Sheet]:
        for part in again():
            own = part.only((part.rows <= scan.last_filled) & ~np.isin(part.rows, omitted))
            yield own.packed() if request.keep else own

    notes = (*outline.notes, *scan.notes(), *_summary_notes(found))
    widest = max(width, scan.usual)
    return Source(evolve(outline, notes=notes), data, blocks, scan.last_row, width, widest)


def blank(file: str) -> Sheet:
    """The outline of a file of which nothing is known yet."""
    return Sheet(file, [], 0, np.zeros(0, np.int64), lambda _: [])


def _summary_notes(found: dict[int, str]) -> Iterator[str]:
    for kind in dict.fromkeys(found.values()):
        first, *others = sorted(number for number in found if found[number] == kind)
        if others:
            count = counted(len(others) + 1, "row")
            yield f"Left out {count} of {kind}, the first being row {first}."
        else:
            yield f"Left out row {first}, which holds {kind}."
