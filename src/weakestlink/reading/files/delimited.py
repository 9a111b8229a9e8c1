"""CSV, TSV and their kin."""

import csv
import io
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, repeat
from typing import IO, Any

import numpy as np
from attrs import evolve

from weakestlink._engine.scanning import split_columns
from weakestlink.reading.files.header import HEADER_WITHIN, Header, find_header
from weakestlink.reading.files.rows import Request, blank, tabulate
from weakestlink.reading.files.sheet import JOINT, Block, Source, block_of
from weakestlink.reading.files.text import BOM, Text

BLOCK_SIZE = 2**17
"""Characters in a block: few enough that its cells stay in the processor's cache."""
SCANNED_AFTER = 2**21
"""Characters after which a file is long enough to be split by a kernel."""

_DELIMITERS = ",;\t|"
_LONGEST_CELL = 2**24


def open_delimited(text: Text, request: Request) -> Source:
    """Read text whose delimiter is the one under which a row names the wanted columns."""
    csv.field_size_limit(_LONGEST_CELL)
    try:
        return _opened(text, request)
    except UnicodeError:  # even a lenient reading fails, as UTF-16 does without a BOM
        raise text.not_encoded("row 1, column 1") from None
    except csv.Error:
        raise ValueError(
            f"{text.file} has a cell of over {_LONGEST_CELL:,} characters, "
            "or a quotation mark that opens a cell but does not close it"
        ) from None


def _opened(text: Text, request: Request) -> Source:
    with text.opened("replace") as stream:
        top = list(islice(stream, 5 * HEADER_WITHIN)) or [""]  # a row may have several lines
    if top[0].count(JOINT) > len(top[0]) // 3 or top[0].startswith("\ufffd"):
        raise text.not_encoded("row 1, column 1")
    lines = [line.replace(JOINT, "") for line in [top[0].removeprefix(BOM), *top[1:]]]
    delimiter, header = _layout(lines, request)
    outline = evolve(blank(text.file), delimiter=delimiter)
    if text.member is not None:
        outline = evolve(outline, notes=(f"Read {text.member!r} from the archive.",))
    try:
        source = tabulate(
            outline, partial(_blocks, text, delimiter, len(header.cells)), header, request
        )
    except UnicodeError:
        raise text.not_encoded(_undecoded_place(text, delimiter, header)) from None
    line_end = "\r\n" if top[0].endswith("\r\n") else "\n"
    return evolve(source, line_end=line_end, has_bom=top[0].startswith(BOM))


def _layout(lines: list[str], request: Request) -> tuple[str, Header]:
    """The delimiter and the header."""
    whole, options = "".join(lines), request.options
    marks = [mark for mark in _DELIMITERS if mark in whole or mark == ","]
    found = {mark: find_header(_reader(lines, mark), request.wanted, options) for mark in marks}

    def rank(mark: str) -> tuple[object, ...]:
        # Without names to go by, a comma beside another mark is more likely a decimal one.
        is_parted = len(found[mark].cells) > 1 and not found[mark].merit[0] * options.has_header
        return found[mark].merit, is_parted, is_parted and mark != ","

    best = max(found, key=rank)
    return best, found[best]


def _reader(lines: Iterable[str], delimiter: str, *, strict: bool = False) -> Any:
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)


def _blocks(text: Text, delimiter: str, width: int, errors: str = "strict") -> Iterator[Block]:
    first, n_read = 1, 0
    with text.opened(errors) as stream:
        while whole := stream.read(BLOCK_SIZE) + stream.readline():
            whole = whole.removeprefix(BOM) if first == 1 else whole
            n_read += len(whole)
            is_worthwhile = n_read > SCANNED_AFTER and width > 1 and len(whole) < _LONGEST_CELL
            if is_worthwhile and (found := split_columns(whole, delimiter, width)):
                block = _from_columns(first, whole, *found)
            elif '"' in whole or JOINT in whole or (" " in whole and f"{delimiter} " in whole):
                block = _parsed(text.file, first, whole, stream, delimiter)
            else:
                block = _split(first, whole, delimiter)
            first += len(block.widths)
            yield block


def _from_columns(first: int, whole: str, n_rows: int, columns: list[str]) -> Block:
    def cells() -> list[str]:
        flat = [""] * (n_rows * len(columns))
        for at, column in enumerate(columns):
            flat[at :: len(columns)] = column.split(JOINT)
        return flat

    def lines() -> list[str]:
        return whole.replace("\r", "").removesuffix("\n").split("\n")

    return Block(first, np.full(n_rows, len(columns)), cells, lines, columns)


def _split(first: int, whole: str, delimiter: str) -> Block:
    """Lines in which every delimiter parts two cells. Splitting takes half the time of parsing."""
    if "\r" in whole:
        whole = whole.replace("\r\n", "\n").replace("\r", "\n")
    whole = whole.removesuffix("\n")
    codes = np.frombuffer(f"{whole}\n".encode(), np.uint8)
    marks, ends = np.flatnonzero(codes == ord(delimiter)), np.flatnonzero(codes == ord("\n"))
    return Block(
        first,
        np.diff(np.searchsorted(marks, ends), prepend=0) + 1,
        lambda: whole.replace("\n", delimiter).split(delimiter),
        lambda: whole.split("\n"),
    )


def _parsed(file: str, first: int, whole: str, rest: IO[str], delimiter: str) -> Block:
    """The rows that start in `whole`. The last may run on into the `rest`."""
    lines = io.StringIO(whole, newline="").readlines()
    # The added line is a row of its own only if every quotation mark before it is closed.
    if JOINT not in whole and len(rows := list(_reader([*lines, "\n"], delimiter))) > len(lines):
        return block_of(first, rows[:-1], list(map(str.rstrip, lines, repeat("\r\n"))))
    return _run_on(file, first, lines, rest, delimiter)


def _run_on(file: str, first: int, lines: list[str], rest: IO[str], delimiter: str) -> Block:
    """A block in which a row may have several lines.

    A space after a closing quote is harmless, but a stray quote would swallow the rows below it,
    so only a row that runs on is held to the letter of the format.
    """
    n_lines, own = len(lines), list[str]()

    def feed() -> Iterator[str]:
        for source in (lines, rest, ["\n"]):
            for line in source:
                own.append(line)
                yield line.replace(JOINT, "")

    rows: list[list[str]] = []
    records, reader = [], _reader(feed(), delimiter)
    try:
        while reader.line_num < n_lines:
            row = next(reader)
            if len(own) > 1:
                next(_reader(own, delimiter, strict=True))
            rows.append(row)
            records.append("".join(own).rstrip("\r\n"))
            own.clear()
    except csv.Error:
        raise ValueError(
            f"{file}, row {first + len(rows)}: a quotation mark opens a cell but does not "
            'close it; close it, and write a quotation mark inside a cell as ""'
        ) from None
    return block_of(first, rows, records)


def _undecoded_place(text: Text, delimiter: str, header: Header) -> str:
    """Where the first bytes are that the encoding has no character for."""
    for block in _blocks(text, delimiter, len(header.cells), "replace"):
        for at in (at for at, cell in enumerate(block.cells()) if "\ufffd" in cell):
            row = int(np.searchsorted(np.cumsum(block.widths), at, "right"))
            number, column = block.first + row, at - int(block.widths[:row].sum())
            is_named = number > header.row > 0 and column < len(header.cells)
            name = repr(header.cells[column].strip()) if is_named else column + 1
            return f"row {number}, column {name}"
    return "row 1, column 1"
