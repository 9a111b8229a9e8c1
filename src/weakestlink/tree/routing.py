"""Send encoded rows down a packed tree."""

from collections.abc import Callable, Sequence

import numpy as np

from weakestlink._engine.descent import descend
from weakestlink._engine.packed import Packed
from weakestlink.data.dataset import Dataset
from weakestlink.numerics import Array, Ints
from weakestlink.threads import spread

_ROWS_A_TASK, _CELLS_A_TASK = 10_000, 400_000
_FEW_ROWS = 64


def route_dataset(packed: Packed, data: Dataset, roots: Ints | None = None) -> Ints:
    """The leaf that each row of `data` reaches, from the first node or from its one of `roots`."""
    x, forks = data.store.x, packed.forks
    out = np.zeros(len(data), np.int64) if roots is None else roots.copy()
    starts = np.arange(0, x.size, x.shape[1])
    return _in_tasks(
        lambda rows: descend(forks, x.ravel(), data.rows[rows], starts, out[rows]), out
    )


def route_matrix(packed: Packed, x: Array) -> Ints:
    """The leaf that each row of a 2-D array of numbers reaches."""
    if len(x) > _FEW_ROWS and 8 * len(used := packed.used_columns) <= x.shape[1]:
        return route_columns(packed, [x[:, at] for at in used], len(x))
    out, forks = np.zeros(len(x), np.int64), packed.forks
    is_in_place = x.dtype == np.float64 and x.flags.forc

    def run(rows: slice) -> None:
        own = out[rows]
        block, first = (x, rows.start) if is_in_place else (x[rows].astype(np.float64), 0)
        if is_in_place and len(own) > _FEW_ROWS:
            np.isnan(x[rows])  # reading these rows in order brings them into the cache, and pays
        height, width = block.shape
        down, across = (width, 1) if block.flags.c_contiguous else (1, height)
        row_starts = np.arange(first * down, (first + len(own)) * down, down)
        descend(forks, block.ravel("K"), row_starts, np.arange(0, width * across, across), own)

    return _in_tasks(run, out, x.shape[1])


def route_columns(packed: Packed, columns: Sequence[Array], n_rows: int) -> Ints:
    """The leaf that each row reaches, given the tree's `used_columns` in order."""
    out, forks = np.zeros(n_rows, np.int64), packed.forks
    ranks = np.zeros(packed.used_columns[-1] + 1 if columns else 0, np.int64)
    ranks[packed.used_columns] = np.arange(len(columns))

    def run(rows: slice) -> None:
        own = out[rows]
        parts = columns if len(own) == n_rows else [column[rows] for column in columns]
        cells = np.concatenate(parts, dtype=np.float64)
        descend(forks, cells, np.arange(len(own)), ranks * len(own), own)

    return _in_tasks(run, out, len(columns)) if columns and n_rows else out


def _in_tasks(run: Callable[[slice], None], out: Ints, width: int = 1) -> Ints:
    size = max(_FEW_ROWS, min(_ROWS_A_TASK, _CELLS_A_TASK // width))
    if len(out) <= size:
        run(slice(0, size))
    else:
        tasks = [slice(first, first + size) for first in range(0, len(out), size)]
        spread(run, tasks, worthwhile=len(tasks) > 2)
    return out
