"""Rows that are copies of one another, as oversampling or a careless join leaves them.

A tree that is scored on copies of its own rows is rewarded for memorising them. But rows also
repeat by chance, as in a table of two flags, and new rows will then repeat them too. Chance leaves
a trace that copying does not: it also makes *near misses*, which differ in just one column.
"""

import numpy as np

from weakestlink._engine.groups import add_by_key, add_hashes
from weakestlink.data.dataset import Dataset
from weakestlink.numerics import Array, Floats, Ints, read_only
from weakestlink.selection.dealing import counts_of

_FEWEST_COPIED, _LEAST_SHARE = 5, 0.002
_FEWEST_DISTINCT, _MOST_EACH = 30, 20
"""Past these, a table is a few cells that each hold many rows."""
_TIMES_CHANCE = 20
_FINE_STEPS = 100


def copy_groups(data: Dataset) -> Ints | None:
    """A number for each row that it shares with its copies; None if chance explains all repeats."""
    n_rows, store = data.n_rows, data.store
    if n_rows < _FEWEST_DISTINCT or not len(store.x):
        return None
    most = n_rows - max(_FEWEST_COPIED, _LEAST_SHARE * n_rows)
    features = _fingerprints(store.x, data.rows)
    if not max(_FEWEST_DISTINCT, n_rows / _MOST_EACH) <= _n_distinct(features) <= most:
        return None
    target = _fingerprints(store.y.reshape(len(store.y), -1).T, data.rows)
    whole = features + target * np.uint64(3)  # so that the target is not taken for a first column
    sizes, repeats = _by_key(whole, counts_of(data).astype(np.float64))
    if len(first := sizes.nonzero()[0]) > most or np.count_nonzero(sizes > 1) < _FEWEST_COPIED:
        return None
    if _by_chance(data, data.rows[first], features[first], target[first], sizes[first], repeats):
        return None
    return np.unique(whole, return_inverse=True)[1]


def _by_chance(
    data: Dataset, rows: Ints, features: Array, target: Array, sizes: Floats, repeats: float
) -> bool:
    """Whether the near misses of any column account for the `repeats` of these distinct `rows`."""
    alike, all_pairs = _by_key(features, sizes)[1], data.n_rows * (data.n_rows - 1) / 2

    def expected(near_misses: float, column: Array) -> float:
        agreeing = _by_key(column, sizes)[1] if near_misses else 0.0
        return near_misses * agreeing / max(1.0, all_pairs - agreeing)

    if _TIMES_CHANCE * max(alike - repeats, expected(alike - repeats, target)) >= repeats:
        return True
    for at, values in enumerate(data.store.x):
        own = _fingerprints(values[None], rows, first=at)
        near_misses = _by_key(features - own, sizes)[1] - alike
        if _TIMES_CHANCE * expected(near_misses, own) >= repeats and not _is_fine(values[rows]):
            return True
    return False


def _n_distinct(keys: Array) -> int:
    in_order = np.sort(keys)
    return 1 + int(np.count_nonzero(in_order[1:] != in_order[:-1]))


def _by_key(keys: Array, sizes: Floats) -> tuple[Floats, float]:
    """Each key's total size, at its first row; and the number of pairs of rows with equal keys."""
    totals, slots = np.zeros(len(keys)), np.zeros(4 << len(keys).bit_length(), np.uint32)
    return totals, add_by_key(keys, sizes, slots, totals)


def _is_fine(values: Floats) -> bool:
    """Whether a column is measured so finely that only copies agree in it."""
    distinct = np.unique(values[np.isfinite(values)])
    if len(distinct) < 0.9 * len(values):
        return False
    return bool(np.ptp(distinct) > _FINE_STEPS * len(values) * np.diff(distinct).min())


def _fingerprints(columns: Floats, rows: Ints, *, first: int = 0) -> Array:
    """A hash of each row: the sum of its cells' hashes, so that a column can be taken out again."""
    columns, sums = read_only(np.ascontiguousarray(columns)), np.zeros(columns.shape[1], np.uint64)
    add_hashes(columns, columns.view(np.uint64), first, sums)
    return sums.take(rows)
