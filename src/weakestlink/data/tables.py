"""A table of any make, seen as named columns that are read on demand."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any, TypeAlias

import narwhals as nw
import numpy as np
from attrs import field, frozen

from weakestlink.data.cells import Cells, from_pandas, read_cells
from weakestlink.data.native import arrow_numbers, numpy_numbers, polars_numbers
from weakestlink.numerics import Array
from weakestlink.wording import listed, suggestion

Table: TypeAlias = Any
"""A pandas, Polars or PyArrow table, a dict of columns, or a 2-D array."""

_GENERAL_ADVICE = "read a file, collect a lazy frame or make a sparse matrix dense first"
_ADVICE = {
    "Dataset": "to fit a Dataset, use choose(cross_validate(data))",
    "Series": "for a single row, use frame.iloc[[row]]",
}


@frozen(eq=False)
class Columns:
    """The names of a table's columns, its length, and a way to read one of them.

    `numbers_at` is a quicker way for a column that NumPy can take as it is, and else gives None.
    """

    names: Sequence[str]
    n_rows: int
    read_at: Callable[[int], Cells]
    numbers_at: Callable[[int], Array | None] = lambda _: None
    positions: dict[str, int] = field(init=False)

    @positions.default
    def _positions(self) -> dict[str, int]:
        return dict(zip(self.names, count()))

    def position(self, name: str, *, role: str = "column") -> int:
        """The index of a column that the table must have."""
        if name not in self.positions:
            raise ValueError(f"the table has no {role} {name!r}; {suggestion(name, self.names)}")
        return self.positions[name]

    def read(self, name: str, *, role: str = "column") -> Cells:
        """The column of this name."""
        return self.read_at(self.position(name, role=role))

    def check_length(self, cells: Cells) -> Cells:
        """Refuse a column that is longer or shorter than the table."""
        if len(cells) != self.n_rows:
            raise ValueError(
                f"column {cells.name!r} has {len(cells):,} values, "
                f"but the table has {self.n_rows:,} rows"
            )
        return cells


def is_unnamed(table: Table) -> bool:
    """Whether `table` is an array or a list of rows, whose columns have positions only."""
    if isinstance(table, np.ndarray):
        return table.dtype.names is None
    return isinstance(table, (list, tuple)) and not (table and isinstance(table[0], Mapping))


def as_matrix(table: Table) -> Array:
    """An unnamed table as a 2-D array."""
    matrix = table if isinstance(table, np.ndarray) else np.array(table, dtype=object)
    if matrix.ndim != 2:
        raise ValueError(
            f"an array needs rows and columns, but this one has shape {matrix.shape}; "
            "use reshape(-1, 1) for one column or reshape(1, -1) for one row"
        )
    return np.asarray(matrix) if isinstance(matrix, np.matrix) else matrix


def open_table(table: Table, *, names: Sequence[str] | None = None) -> Columns:
    """See `table` as columns. Those of an array are called `names`, or else x0, x1 and so on."""
    if is_unnamed(table):
        matrix = as_matrix(table)
        given = names or [f"x{position}" for position in range(matrix.shape[1])]
        return _columns(given, len(matrix), matrix.T.__getitem__)
    if isinstance(table, np.ndarray):
        return _open_mapping({name: table[name] for name in table.dtype.names or ()})
    if isinstance(table, (list, tuple)):
        keys = dict.fromkeys(key for row in table for key in row)
        return _open_mapping({key: [row.get(key) for row in table] for key in keys})
    if isinstance(table, Mapping):
        return _open_mapping(table)
    if nw.dependencies.is_pandas_dataframe(table):
        own = _distinct(table.columns.tolist())
        # Not public, but it spares a Series for each column, which is most of a one-row prediction.
        array_at = getattr(table, "_get_column_array", None) or (lambda at: table.iloc[:, at])
        return _columns(own, len(table), array_at, read=from_pandas)
    if nw.dependencies.is_pyarrow_table(table):
        own = _distinct(table.column_names)
        return _columns(own, len(table), table.column, arrow_numbers)
    if nw.dependencies.is_polars_dataframe(table):
        return _columns(table.columns, len(table), table.to_series, polars_numbers)
    if (arrow := nw.dependencies.get_pyarrow()) and isinstance(table, arrow.RecordBatch):
        return open_table(arrow.Table.from_batches([table]))
    frame = nw.from_native(table, eager_only=True, pass_through=True)
    if not isinstance(frame, nw.DataFrame):
        raise ValueError(
            "a table must be a pandas, Polars or PyArrow table, a dict of columns or a 2-D array, "
            f"not {type(table).__name__}; {_ADVICE.get(type(table).__name__, _GENERAL_ADVICE)}"
        )
    own = frame.columns
    return _columns(own, len(frame), lambda at: frame.get_column(own[at]))


def _columns(
    names: Sequence[str],
    n_rows: int,
    source_at: Callable[[int], Any],
    numbers: Callable[[Any], Array | None] = numpy_numbers,
    *,
    read: Callable[[str, Any], Cells] = read_cells,
) -> Columns:
    return Columns(
        names, n_rows, lambda at: read(names[at], source_at(at)), lambda at: numbers(source_at(at))
    )


def _open_mapping(table: Mapping[Any, Any]) -> Columns:
    names, sources = _distinct(list(table)), list(table.values())
    for name, source in zip(names, sources, strict=True):
        if isinstance(source, str) or not hasattr(source, "__len__"):
            raise ValueError(
                f"column {name!r} must be a sequence, one value a row, not {source!r}; "
                "for a single row, put the dict in a list"
            )
        if len(source) != len(sources[0]):
            raise ValueError(
                f"columns must be of equal length, but {name!r} has {len(source):,} values "
                f"and {names[0]!r} has {len(sources[0]):,}"
            )
    n_rows = len(sources[0]) if sources else 0
    return _columns(names, n_rows, sources.__getitem__)


def _distinct(labels: Sequence[object]) -> list[str]:
    names = list(map(str, labels))
    if len(set(names)) < len(names):
        repeated = [name for name, times in Counter(names).items() if times > 1]
        raise ValueError(f"the table has duplicate column names: {listed(repeated)}")
    return names
