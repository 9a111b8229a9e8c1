"""Rows reach the leaf that the nodes say, however the table lies in memory."""

import numpy as np
import pandas as pd
import pytest

import weakestlink as wl

LAYOUTS = {
    "by rows": np.ascontiguousarray,
    "by columns": np.asfortranarray,
    "float32": lambda x: x.astype(np.float32),
    "float32 by columns": lambda x: x.astype(np.float32, order="F"),
    "strided": lambda x: x.repeat(2, axis=1)[:, ::2],
    "backwards": lambda x: x[::-1].copy()[::-1],
    "frame": lambda x: pd.DataFrame(x).add_prefix("x"),
}


def walked(tree, row):
    """The leaf that the nodes themselves lead to."""
    node = tree.root
    while isinstance(node, wl.Branch):
        split, value = node.split, row[node.split.column]
        if isinstance(split, wl.Subsets):
            found = (at for at, group in enumerate(split.groups) if value in group)
            node = node.children[next(found, split.missing)]
        elif value != value:
            node = node.children[split.missing]
        else:
            node = node.children[isinstance(split, wl.Cut) and bool(value >= split.threshold)]
    return node


@pytest.mark.parametrize(("width", "n_leaves"), [(3, 60), (50, 3)])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_of_numbers(layout, width, n_leaves):
    rng = np.random.default_rng(0)
    x = rng.choice([*range(9), np.nan, np.inf], (500, width))
    y = np.isnan(x[:, 0]) * 3 + rng.normal(size=500)
    tree = wl.grow(wl.dataset(x, y), max_leaves=n_leaves)
    names = [column.name for column in tree.schema.columns]
    expected = [walked(tree, dict(zip(names, row, strict=True))).value for row in x]
    for times in (1, 45):
        found = wl.predict(tree, LAYOUTS[layout](np.tile(x, (times, 1))))
        assert found.tolist() == expected * times
    assert wl.predict(tree, LAYOUTS[layout](x[:0])).tolist() == []


@pytest.mark.parametrize("n_levels", [3, 40, 600])
def test_splits_that_know_most_levels_or_few(n_levels):
    rng = np.random.default_rng(n_levels)
    labels = [None, *(f"k{at}" for at in range(n_levels))]
    table = {"c": rng.choice(labels, 1500).tolist(), "x": rng.normal(size=1500)}
    tree = wl.grow(wl.dataset(table, rng.normal(size=1500)))
    new = {"c": table["c"][::-1], "x": table["x"]}
    expected = [walked(tree, {"c": c, "x": x}).value for c, x in zip(*new.values(), strict=True)]
    assert wl.predict(tree, new).tolist() == expected
