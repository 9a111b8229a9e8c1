"""The whole job and one tree, table by table."""

from functools import partial

import numpy as np
from peers import lightgbm_seconds, rpart_seconds, sklearn_tree, ydf_seconds
from timing import duration, heading, mean_ratio, on_all_and_one, ratio, row, seconds

import weakestlink as wl


def as_dataset(table):
    return wl.dataset(table.features, table.target, weights=table.weights, task=table.task)


def whole_job(table):
    return str(wl.fit(table.features, table.target, weights=table.weights, task=table.task).rules)


def grown(table, least):
    return wl.grow(as_dataset(table), min_leaf=least)


def all_nodes(table, least):
    return grown(table, least).root


def job(title, tables):
    """From a data frame to the text of cross-validated rules."""
    heading(f"The whole job: {title}", "Table", "Size", "Ours", "rpart", "Ratio", "On one thread")
    ratios = []
    for table in tables:
        whole_job(table.rows(np.arange(200)))
        ours = on_all_and_one(partial(whole_job, table))
        rpart = rpart_seconds(table, min_leaf=wl.auto_min_leaf(as_dataset(table)), folds=10)
        ratios.append([rpart / each for each in ours])
        row(table.name, table.shape, duration(ours[0]), duration(rpart), *map(ratio, ratios[-1]))
    row("**Geometric mean**", "", "", "", *map(mean_ratio, zip(*ratios, strict=True)))


def grow(title, tables):
    """`dataset` and `grow` against the fastest peer; then with every node built as an object."""
    names = ("rpart", "scikit-learn", "YDF", "LightGBM")
    heading(f"One tree: {title}", "Table", "Ours", *names, "Least", "On one thread", "With nodes")
    ratios = []
    for table in tables:
        least, x, y = wl.auto_min_leaf(as_dataset(table)), table.codes(), table.target_codes()
        n_leaves = grown(table, least).n_leaves
        ours = on_all_and_one(partial(grown, table, least))
        ours += (seconds(partial(all_nodes, table, least)),)
        model = sklearn_tree(table, min_samples_leaf=least)
        peers = (
            rpart_seconds(table, min_leaf=least, folds=0),
            seconds(partial(model.fit, x, y, sample_weight=table.weights)),
            ydf_seconds(table, min_leaf=least),
            lightgbm_seconds(table, min_leaf=least, n_leaves=n_leaves),
        )
        best = min(filter(None, peers))
        ratios.append([*(peer and peer / ours[0] for peer in peers), *(best / t for t in ours)])
        row(table.name, duration(ours[0]), *(ratio(each) if each else "" for each in ratios[-1]))
    means = (mean_ratio(filter(None, column)) for column in zip(*ratios, strict=True))
    row("**Geometric mean**", "", *means)
