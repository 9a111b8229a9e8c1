"""A column that is counted gives the tree that it gives when it is sorted."""

import numpy as np
import pytest
from helpers import mixed_table

import weakestlink as wl
from weakestlink.growth import binning

OPTIONS = [
    {},
    {"min_leaf": 6, "levels": "pooled"},
    {"multiway": True, "gain_ratio": True, "min_leaf": 3},
    {"max_leaves": 12},
    {"max_features": 2, "first": "kind"},
    {"chooser": lambda site: site.proposals[-1].split, "min_leaf": 9},
]


def grown(monkeypatch, counted, table, target, reading, options):
    monkeypatch.setattr(binning, "worth_counting", lambda _: counted)
    return wl.grow(wl.dataset(table, target, **reading), **options)


def assert_same_however_counted(monkeypatch, *how):
    plain = grown(monkeypatch, [], *how)
    assert plain.n_leaves > 3
    assert grown(monkeypatch, [0, 1, 2, 3], *how) == plain
    assert grown(monkeypatch, [2, 0], *how) == plain


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("role", ["weights", "counts"])
@pytest.mark.parametrize("classes", [0, 2, 3, 6, 8])
def test_counting_changes_no_tree(monkeypatch, classes, role, options):
    table = mixed_table(classes, 300, classes=classes, levels=15)
    if classes == 0:  # so that pooling has levels to name
        table["y"] = [
            y + 3 * (kind == "k1") for y, kind in zip(table["y"], table["kind"], strict=True)
        ]
    assert_same_however_counted(monkeypatch, table, "y", {role: "w"}, options)


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("y", {"monotone": {"tied": 1}}),
        (wl.quantile("y", 0.3), {}),
        (wl.rate("y", exposure="w"), {}),
        (wl.several("y", "w"), {}),
    ],
)
def test_counting_changes_no_tree_of_another_task(monkeypatch, target, options):
    assert_same_however_counted(monkeypatch, mixed_table(1, 300, classes=0), target, {}, options)


def test_columns_of_few_values_are_counted_if_there_are_several():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.normal(size=2000), *rng.integers(0, 5, (4, 2000))])
    y = rng.normal(size=2000)
    assert binning.worth_counting(wl.dataset(x, y).store.sorted) == [1, 2, 3, 4]
    assert binning.worth_counting(wl.dataset(x[:, :4], y).store.sorted) == []
    assert binning.worth_counting(wl.dataset(x[:400], y[:400]).store.sorted) == []
