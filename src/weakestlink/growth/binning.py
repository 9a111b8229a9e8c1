"""Which of a table's columns are counted into bins, and which stay in sorted order."""

import threading
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from weakestlink._engine.growing.buffers import FEATURE
from weakestlink._engine.growing.columns import fill_bins
from weakestlink._engine.sorting import Sorted
from weakestlink.data.dataset import Store
from weakestlink.numerics import Array, Floats, Ints

_MOST_BINS = 16_000
"""In all columns together, so that they stay in the cache."""
_MOST_VALUES, _FEWEST_ROWS_A_VALUE = 2_000, 8
_FEWEST_COLUMNS = 4
"""With fewer, each row waits for the one before it to be added to the same bin."""
_FEWEST_CELLS = 4_000
"""Fewer do not repay the making of bins."""


class Binned(NamedTuple):
    """What the search knows of each column; then the last fields of a `Source`."""

    features: Array
    codes: Array
    first_bins: Ints
    values: Floats


def binned(store: Store, in_order: Sorted, *, may_count: bool) -> Binned:
    """The columns of a store. Its bins are made once, for all of its trees."""
    if not may_count or in_order is not store.sorted:
        return _binned(store.x, in_order, [])
    with store.__dict__.setdefault("_binning", threading.Lock()):
        if "_binned" not in store.__dict__:
            store.__dict__["_binned"] = _binned(store.x, in_order, worth_counting(in_order))
    result: Binned = store.__dict__["_binned"]
    return result


def worth_counting(in_order: Sorted) -> list[int]:
    """The positions of the columns that are faster counted than sorted."""
    sizes, n_rows = in_order.n_values.tolist(), in_order.entries.shape[1]
    most = min(_MOST_VALUES, n_rows // _FEWEST_ROWS_A_VALUE)
    few = sorted((at for at, size in enumerate(sizes) if size <= most), key=sizes.__getitem__)
    ends = accumulate(sizes[at] for at in few)
    chosen = [at for at, end in zip(few, ends, strict=True) if end <= _MOST_BINS]
    return chosen if len(chosen) >= max(_FEWEST_COLUMNS, _FEWEST_CELLS / n_rows) else []


def _binned(x: Floats, in_order: Sorted, counted: list[int]) -> Binned:
    features, sizes = np.zeros(len(x), FEATURE), in_order.n_values
    features["has_missing"], features["is_distinct"] = in_order.has_gaps, sizes == x.shape[1]
    first_bins = np.zeros(len(counted) + 1, np.int64)
    if not counted:
        features["place"] = np.arange(len(x))
        return Binned(features, np.empty((0, 0), np.uint16), first_bins, np.empty(0))
    columns = np.array(counted)
    features["is_counted"][columns] = True
    features["place"] = (~features["is_counted"]).cumsum() - 1
    features["place"][columns] = np.arange(len(counted))
    sizes[columns].cumsum(out=first_bins[1:])
    codes, values = np.empty((len(counted), x.shape[1]), np.uint16), np.empty(first_bins[-1])
    fill_bins(x, in_order.entries, columns, codes, values)
    return Binned(features, codes.T.copy(), first_bins, values)
