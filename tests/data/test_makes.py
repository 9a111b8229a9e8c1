"""The same cells give the same dataset, whichever way reads them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import weakestlink as wl

CELLS = {
    "text": ["b", None, " a", "a", "c"],
    "whole": [3, -1, 0, 7, 7],
    "whole with gaps": [3, None, 0, 7, 7],
    "flag": [0.0, 1.0, None, 1.0, 0.0],
    "amount": [2.0, 1.0, None, 0.5, 4.0],
}
MAKES = {
    "lists": dict,
    "pandas": pd.DataFrame,
    "objects": lambda cells: pd.DataFrame(cells).astype(object),
    "categories": lambda cells: pd.DataFrame(cells).astype({"text": "category"}),
    "polars": pl.DataFrame,
    "polars categories": lambda cells: pl.DataFrame(cells).cast({"text": pl.Categorical}),
    "arrow": lambda cells: pa.Table.from_batches(pa.table(cells).to_batches(3)),
}


@pytest.mark.parametrize("times", [1, 2000])
@pytest.mark.parametrize("make", MAKES)
def test_short_and_long_columns_of_every_make(make, times):
    table = MAKES[make]({name: cells * times for name, cells in CELLS.items()})
    data = wl.dataset(table, [0, 1, 0, 1, 1] * times)
    assert [(c.levels, c.has_missing, c.numbers) for c in data.schema.columns] == [
        (("a", "b", "c"), True, "any"),
        ((), False, "whole"),
        ((), True, "whole"),
        ((), True, "flags"),
        ((), True, "any"),
    ]
    expected = np.array([[1, None, 0, 0, 2], *list(CELLS.values())[1:]], float).T
    np.testing.assert_array_equal(data.x, np.tile(expected, (times, 1)))


@pytest.mark.parametrize("order", "CF")
def test_a_long_array_is_copied_whole(order):
    x = np.asarray(np.random.default_rng(0).integers(0, 5, (10_001, 3)), order=order)
    np.testing.assert_array_equal(wl.dataset(x, x[:, 0] > 2, categorical=[1]).x, x)


@pytest.mark.parametrize("sign", [1, -1])
def test_an_array_of_integers_that_floats_would_merge_is_refused(sign):
    with pytest.raises(ValueError, match="'x1' has integers too large"):
        wl.dataset(sign * np.array([[0, 2**53], [1, 2**53 + 1]]), [0, 1])


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_a_code_for_no_value_is_found_in_single_precision(dtype):
    frame = pd.DataFrame({"x": pd.Series([1, -99.9, None, 3], dtype=dtype)})
    data = wl.dataset(frame, [0, 1, 0, 1], missing={"x": [-99.9]})
    np.testing.assert_array_equal(data.x[:, 0], [1, np.nan, np.nan, 3])


def test_a_long_polars_column_names_the_same_unseen_labels_in_every_run():
    tree = wl.grow(wl.dataset({"x": ["a", "b"]}, [0, 1]))
    frame = pl.DataFrame({"x": ["a", *(f"new {at:03}" for at in range(500))] * 4})
    with pytest.warns(wl.UnseenLabelWarning, match=r"'new 000' .4., 'new 001' .4., 'new 002'"):
        wl.predict(tree, frame)
