"""The columns that have a role, by name or as arrays: the target, the weights and the counts."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from weakestlink.data.cells import Cells, read_cells
from weakestlink.data.encoding import as_floats
from weakestlink.data.tables import Columns
from weakestlink.numerics import Bools, Floats, Ints, read_only

Names = str | int | Iterable[str | int]


LARGEST = 1e100
"""Targets and weights stay within this factor of 1, so that sums of squares cannot overflow."""


_MOST_COUNTED = 2**53


def read_role(columns: Columns, source: Any, role: str) -> Cells:
    """The target or the weights, from a column's name or from an array."""
    if is_name(source):
        return columns.read_at(position_in(columns, source, role=f"{role} column"))
    name = getattr(source, "name", None)
    return columns.check_length(read_cells(name if name and type(name) is str else role, source))


def read_weights_and_counts(
    columns: Columns, weights: Any, counts: Any
) -> tuple[Floats, Ints | None, Bools | None]:
    """The weights and counts of the rows that have both above 0, and which those are if not all."""
    row_weights = np.ones(columns.n_rows)
    if weights is None and counts is None:
        return row_weights, None, None
    if weights is not None:
        row_weights = read_weights(read_role(columns, weights, "weights"))
    row_counts = None if counts is None else read_counts(read_role(columns, counts, "counts"))
    kept = row_weights > 0 if row_counts is None else (row_weights > 0) & (row_counts > 0)
    if kept.all():
        return row_weights, row_counts, None
    if not kept.any():
        raise ValueError("every row has a weight or a count of 0, which leaves no rows")
    return row_weights[kept], None if row_counts is None else row_counts[kept], read_only(kept)


def is_name(source: object) -> bool:
    """Whether `source` picks one column, by its name or its position."""
    return isinstance(source, (str, int, np.integer)) and not isinstance(source, bool)


def listed_names(names: Any) -> list[str | int]:
    """One name, several or None, as a list."""
    return [names] if is_name(names) else [] if names is None else list(names)


def positions_in(columns: Columns, names: Names) -> set[int]:
    return {position_in(columns, name) for name in listed_names(names)}


def position_in(columns: Columns, name: str | int, *, role: str = "column") -> int:
    if not isinstance(name, str) and str(name) not in columns.names:
        width = len(columns.names)
        if -width <= name < width:
            return int(name) % width
    return columns.position(str(name), role=role)


def read_weights(cells: Cells, role: str = "weights") -> Floats:
    """Row weights, which are numbers of at least 0."""
    if cells.content not in ("numbers", "booleans"):
        raise ValueError(f"{role} {cells.name!r} must be numbers, not {cells.content}")
    refuse_gaps(cells, role)
    weights = np.array(as_floats(cells))
    if (negative := weights < 0).any():
        raise ValueError(f"{role} {cells.name!r} has a negative value at index {negative.argmax()}")
    if not weights.any():
        raise ValueError(f"{role} {cells.name!r} are all 0, which leaves no rows")
    if weights.max() > LARGEST or weights[weights > 0].min() < 1 / LARGEST:
        raise ValueError(f"{role} {cells.name!r} must be 0 or lie between 1e-100 and 1e100")
    return weights


def read_counts(cells: Cells) -> Ints:
    """How many rows each row stands for."""
    counts = read_weights(cells, "counts")
    if (broken := counts % 1 != 0).any():
        raise ValueError(
            f"counts {cells.name!r} must be whole numbers, but has {counts[broken.argmax()]:g} at "
            f"index {broken.argmax()}; give it as weights if it says how much each row matters"
        )
    if counts.sum() > _MOST_COUNTED:
        raise ValueError(f"counts {cells.name!r} add up to {counts.sum():g}; the limit is 2**53")
    return counts.astype(np.int64)


def refuse_gaps(cells: Cells, role: str) -> None:
    """Refuse a column that lacks a value."""
    if np.count_nonzero(cells.missing):
        raise ValueError(
            f"{role} {cells.name!r} is missing in {cells.missing.sum():,} of {len(cells):,} rows, "
            f"first at index {cells.missing.argmax()}; drop those rows or fill them in"
        )
