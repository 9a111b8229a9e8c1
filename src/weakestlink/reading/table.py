"""A file's columns with their types, and messages that say where in the file a fault lies."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from itertools import compress

import numpy as np
from attrs import evolve, frozen

from weakestlink.data.column import Column
from weakestlink.data.schema import Schema
from weakestlink.data.text.parsed import Ambiguous, BadCell, Parsed
from weakestlink.numerics import Bools, Ints
from weakestlink.reading.faults import BadCells, Fault
from weakestlink.reading.files.sheet import Held, Raw, Sheet
from weakestlink.reading.options import Options
from weakestlink.reading.values import plain
from weakestlink.reading.values.columns import Wish, stored_as_text, type_column
from weakestlink.wording import counted, suggestion


@frozen(eq=False, slots=False)
class Table:
    """The rows of `sheet` that are `kept`, or all of them, read under `options`."""

    sheet: Sheet
    options: Options
    kept: Bools | None = None

    @property
    def rows(self) -> Ints:
        """The number that each row has in the file."""
        return self.sheet.rows if self.kept is None else self.sheet.rows[self.kept]

    def positions(self, name: str) -> list[int]:
        """Every column of this name; there must be one."""
        if not (found := self.sheet.find(name)):
            hint = suggestion(name, filter(None, self.sheet.names))
            raise ValueError(f"{self.sheet.file} has no column {name!r}; {hint}")
        return found

    def position(self, name: str) -> int:
        """The only column of this name."""
        first, *others = self.positions(name)
        if others:
            raise ValueError(
                f"{self.sheet.file}: columns {first + 1} and {others[0] + 1} are both named "
                f"{name!r}; rename one of them"
            )
        return first

    def read(self, at: int, wish: Wish = None, *, advice: str = "") -> Parsed:
        """A column with its type. If it can be read in two ways, the other columns may tell which.

        `advice` is added to that for a stray cell.
        """
        name, has_nulls = self.sheet.names[at], self.sheet.has_nulls
        if wish in (None, "number") and (numbers := self._read_plain(at, wish)):
            return numbers
        raw = self.cells(at)
        try:
            return type_column(
                name,
                raw,
                wish,
                self.options,
                has_nulls=has_nulls,
                hint=lambda doubt: self._hint(doubt, wish),
            )
        except BadCell as bad:
            texts = {cell.strip() for cell in (bad.cell, *bad.others)}
            rows = zip(self.rows.tolist(), map(str.strip, stored_as_text(raw)), strict=True)
            fault = Fault(name, bad, [(row, cell) for row, cell in rows if cell in texts], advice)
            raise BadCells(self.sheet.file, [fault]) from None

    def read_all(self, wishes: Mapping[int, Wish], *, advice: str = "") -> dict[int, Parsed]:
        """Several columns, or else one error for the bad cells of them all."""
        columns, faults = {}, list[Fault]()
        for at, wish in wishes.items():
            try:
                columns[at] = self.read(at, wish, advice="" if wish else advice)
            except BadCells as error:
                faults += error.faults
        if faults:
            raise BadCells(self.sheet.file, faults)
        return columns

    def read_like(self, schema: Schema, columns: Iterable[Column]) -> dict[str, Parsed]:
        """Some of a model's columns, each read as in training."""
        known = {}
        for column in columns:
            own = self.sheet.names[at := self.position(column.name)]
            if (own != column.name and own in schema.positions) or at in known:
                raise ValueError(f"{self.sheet.file} has no column {column.name!r}, only {own!r}")
            known[at] = column
        return {known[at].name: parsed for at, parsed in self.read_all(known).items()}

    @cached_property
    def shows(self) -> dict[str, str]:
        """The options on which the columns that are beyond doubt agree."""
        found: set[tuple[str, str]] = set()
        # In a workbook or a Parquet file, no one hand or program spelled all the columns.
        for at in range(len(self.sheet.names) if self.sheet.delimiter else 0):
            with suppress(BadCell):
                parsed = self._read_plain(at, None) or type_column(
                    self.sheet.names[at], self.cells(at), None, self.options
                )
                found.update(parsed.shows.items())
        options = [option for option, _ in found]
        return {option: answer for option, answer in found if options.count(option) == 1}

    def cells(self, at: int) -> Raw:
        """A column before it has a type."""
        raw = self.sheet.column(at)
        if self.kept is None:
            return raw
        return list(compress(raw, self.kept.tolist())) if isinstance(raw, list) else raw[self.kept]

    def place(self, at: int, index: int) -> str:
        """Where a cell is, for a message."""
        return f"{self.sheet.file}, row {self.rows[index]}, column {self.sheet.names[at]!r}"

    def with_target(self, at: int, wish: Wish) -> "tuple[Table, Parsed, list[str]]":
        """The rows that have a value in the column `at`, those values, and a note on the others."""
        file, name = self.sheet.file, self.sheet.names[at]
        if not len(self.rows):
            raise ValueError(f"{file} has a header but no rows")
        advice = "" if wish else "say --task classification"
        target = self.read(at, wish, advice=advice)
        if (missing := target.missing).all():
            raise ValueError(f"{file} has no value in the target column {name!r}")
        if not missing.any():
            return self, target, []
        count, first = counted(int(missing.sum()), "row"), self.rows[missing.argmax()]
        note = f"Left out {count} with no target, the first being row {first}."
        unseen = None if target.unseen is None else target.unseen[~missing]
        rest = evolve(target, values=target.values.take(~missing), unseen=unseen)
        return evolve(self, kept=~missing), rest, [note]

    def read_weights(self, at: int, *, whole: bool = False) -> Parsed:
        """A column of numbers that are all there and at least 0; of counts, if `whole`."""
        weights = self.read(at, "number")
        values = weights.values.values
        is_good = (
            np.isfinite(values) & (values >= 0) & (values == values.round() if whole else True)
        )
        if not is_good.all():
            what = "a count must be a whole number" if whole else "a weight must be a number"
            raise ValueError(f"{self.place(at, int(is_good.argmin()))}: {what} of at least 0")
        return weights

    def _read_plain(self, at: int, wish: Wish) -> Parsed | None:
        """A long column of plain numbers, unless the user has said that some mean otherwise."""
        sheet, options = self.sheet, self.options
        if len(sheet.rows) < plain.FEWEST_ROWS or options.missing or options.decimal == ",":
            return None
        if not isinstance(sheet.column, Held) or (text := sheet.column.text(at)) is None:
            return None
        typed = partial(
            type_column, sheet.names[at], wish=wish, options=options, has_nulls=sheet.has_nulls
        )
        return plain.read_plain(text, len(sheet.rows), self.kept, typed)

    def _hint(self, doubt: Ambiguous, wish: Wish) -> tuple[str | None, bool]:
        """What the other columns show, or else what the column implies."""
        if doubt.option in self.shows:
            return self.shows[doubt.option], True
        # A point beside 800 hints at thousands. That is too little between commas, where most
        # programs mean decimals, and outside semicolons it is too little to doubt a model.
        is_known = isinstance(wish, Column) and "decimal" not in wish.reading.unknown
        is_contested = self.sheet.delimiter != ";" if is_known else self.sheet.delimiter == ","
        return None if is_contested and doubt.implied == "," else doubt.implied, False
