import numpy as np
import pytest

from weakestlink._engine.sorting import sort_columns
from weakestlink.numerics import read_only

LARGEST = np.finfo(float).max
POOLS = {
    "ties": [0.0, -0.0, 1, 2, -3, np.nan],
    "neighbours": 1 + np.arange(4) * 2.0**-52,
    "many neighbours": 1 + np.arange(500) * 2.0**-52,
    "extremes": [-np.inf, -LARGEST, LARGEST, np.inf, np.nan],
    "gaps": [np.nan],
}


@pytest.mark.parametrize("n_rows", [1, 2, 5, 700])
@pytest.mark.parametrize("pool", POOLS)
def test_entries_are_a_stable_sort_with_each_new_value_marked(pool, n_rows):
    x = read_only(np.random.default_rng(n_rows).choice(POOLS[pool], (30, n_rows)))
    for values, entries, n_values, has_gaps in zip(x, *sort_columns(x), strict=True):
        order = values.argsort(kind="stable")
        distinct, starts = np.unique(values[order], return_index=True)
        assert (entries >> 1).tolist() == order.tolist()
        assert np.flatnonzero(entries & 1).tolist() == starts.tolist()
        assert (n_values, has_gaps) == (len(distinct), np.isnan(values).any())
