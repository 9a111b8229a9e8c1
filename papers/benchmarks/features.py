"""Prediction and the other public functions, beside the nearest peer where there is one."""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from peers import sklearn_tree
from sklearn.tree import export_text
from tables import TIMED_SET_ASIDE, generated
from timing import duration, heading, on_all_and_one, ratio, row, seconds

import weakestlink as wl
from weakestlink import report
from weakestlink.sklearn import PrunedTreeClassifier


def predict():
    """The same tree on both sides: scikit-learn's, imported."""
    heading(
        "Prediction", "Rows", "Leaves", "From", "Ours", "scikit-learn", "Ratio", "On one thread"
    )
    train, new = generated("", 100_000, 20), generated("", 1_000_000, 20)
    for most in (30, 10_000):
        fit = partial(sklearn_tree, train, max_leaf_nodes=most)
        by_name = fit().fit(train.features, train.target_codes())
        by_place = fit().fit(train.codes(), train.target_codes())
        for size in (1, 10_000, 1_000_000):
            frame = new.features[:size]
            makes = {"array": new.codes()[:size], "pandas": frame, "Polars": pl.from_pandas(frame)}
            for name, rows in makes.items():
                model = by_place if name == "array" else by_name
                ours = on_all_and_one(partial(wl.predict, wl.from_sklearn(model), rows))
                peer = seconds(partial(model.predict, rows))
                times = (duration(ours[0]), duration(peer), *(ratio(peer / t) for t in ours))
                row(f"{size:,}", f"{most:,}", name, *times)
    _layouts()
    _set_aside()


def _layouts():
    makes = {
        "By rows": np.ascontiguousarray,
        "By columns": np.asfortranarray,
        "float32": lambda frame: np.ascontiguousarray(frame, np.float32),
        "pandas": lambda frame: frame,
        "Polars": pl.from_pandas,
    }
    heading("Prediction from each layout, against scikit-learn", "Table", "Leaves", "Rows", *makes)
    for name, width, gaps in (("8 columns", 8, 0), ("20 columns, 20% missing", 20, 0.2)):
        table = generated("", 200_000, width, gaps=gaps)
        fit = partial(sklearn_tree, table, max_leaf_nodes=170)
        by_name = fit().fit(table.features[:50_000], table.target_codes()[:50_000])
        by_place = fit().fit(table.codes()[:50_000], table.target_codes()[:50_000])
        for size in (1_000, 200_000):
            ratios = []
            for make in makes.values():
                rows = make(table.features[:size])
                model = by_place if isinstance(rows, np.ndarray) else by_name
                ours = seconds(partial(wl.predict, wl.from_sklearn(model), rows))
                ratios.append(ratio(seconds(partial(model.predict, rows)) / ours))
            row(name, 170, f"{size:,}", *ratios)


def _set_aside():
    columns = ("Array", "Array, 200,000 rows", "pandas", "pandas, 200,000 rows")
    heading("Prediction on the tables set aside, against scikit-learn", "Table", *columns)
    for table in (load() for load in TIMED_SET_ASIDE.values()):
        x, ratios = table.codes(), []
        drawn = x[np.random.default_rng(0).integers(0, len(x), 200_000)]
        for make in (np.asarray, partial(pd.DataFrame, columns=table.features.columns)):
            model = sklearn_tree(table, min_samples_leaf=7, max_leaf_nodes=170)
            tree = wl.from_sklearn(model.fit(make(x), table.target_codes()))
            for rows in map(make, (x, drawn)):
                ours = seconds(partial(wl.predict, tree, rows))
                ratios.append(ratio(seconds(partial(model.predict, rows)) / ours))
        row(table.name, *ratios)


def against_sklearn():
    """The path, and rules with their SQL, on large trees."""
    heading("Other jobs, against scikit-learn", "Job", "Ours", "scikit-learn", "Ratio")
    table = generated("", 30_000, 5, classes=0)
    x, y, model = table.codes(), table.target_codes(), sklearn_tree(table)
    tree = wl.grow(wl.dataset(x, y))
    ours = seconds(lambda: (path := wl.pruning_path(tree)) and (path.risks, path.n_leaves))
    peer = seconds(partial(model.cost_complexity_pruning_path, x, y)) - seconds(
        partial(model.fit, x, y)
    )
    row(f"The path of {tree.n_leaves:,} leaves (theirs less its fit)", *_versus(ours, peer))

    table = generated("", 100_000, 20)
    model = sklearn_tree(table, max_leaf_nodes=10_000).fit(table.codes(), table.target_codes())
    tree = wl.grow(wl.dataset(table.features, table.target), max_leaves=10_000)
    peer = seconds(partial(export_text, model, max_depth=model.get_depth()))
    for name, write in (("SQL", wl.to_sql), ("text", wl.to_text)):
        ours = seconds(lambda write=write: write(wl.extract_rules(tree)))
        row(f"Rules and {name} for 10,000 leaves, against `export_text`", *_versus(ours, peer))

    data = wl.dataset(table.features, table.target)
    ours = seconds(partial(wl.grow, data, max_leaves=1000))
    peer = seconds(
        partial(sklearn_tree(table, max_leaf_nodes=1000).fit, table.codes(), table.target_codes())
    )
    row(f"1,000 leaves best first, on {table.shape}", *_versus(ours, peer))
    ours = seconds(partial(wl.grow, data, criterion=wl.entropy))
    peer = seconds(
        partial(sklearn_tree(table, criterion="entropy").fit, table.codes(), table.target_codes())
    )
    row(f"A full tree by entropy, on {table.shape}", *_versus(ours, peer))

    small = generated("", 20_000, 5)
    x, y = small.codes(), small.target_codes()
    own = PrunedTreeClassifier(alpha=0.001, min_leaf=7)
    theirs = sklearn_tree(small, ccp_alpha=0.001, min_samples_leaf=7)
    times = [seconds(partial(model.fit, x, y)) for model in (own, theirs)]
    row(f"The estimator's `fit` at a fixed alpha, on {small.shape}", *_versus(*times))
    times = [seconds(partial(model.predict, x[:1])) for model in (own, theirs)]
    row("The estimator's `predict` on one row", *_versus(*times))


def methods():
    """Every other function on a tree of 50,000 leaves, and on one a tenth the size."""
    heading("Other functions", "Call", "5,000 leaves", "50,000 leaves")
    with tempfile.TemporaryDirectory() as folder:
        small, large = (_method_times(size, Path(folder) / "tree.json") for size in (5_000, 50_000))
    for name, time in small.items():
        row(f"`{name}`", duration(time), duration(large[name]))


def _method_times(n_leaves, file):
    table = generated("", 8 * n_leaves, 5)
    data = wl.dataset(table.features, table.target)
    train, test = data.subset(range(7 * n_leaves)), data.subset(range(7 * n_leaves, 8 * n_leaves))
    tree = wl.grow(train, max_leaves=n_leaves)
    assert tree.root.n_leaves == n_leaves
    alpha, rules = wl.pruning_path(tree).alphas[10], wl.extract_rules(tree)
    fitted = wl.choose(wl.validate(wl.pruning_path(tree), test))
    calls = {
        "prune": lambda: wl.prune(tree, alpha).root,
        "every tree of pruning_path": lambda: [each.root for each in wl.pruning_path(tree)],
        "validate": lambda: wl.validate(wl.pruning_path(tree), test),
        "truncate": lambda: wl.truncate(tree, wl.min_split(10)),
        "depth_path": lambda: wl.validate(wl.depth_path(tree), test),
        "reduced_error_prune": lambda: wl.reduced_error_prune(tree, test),
        "reduced_error_path": lambda: wl.reduced_error_path(tree, test).n_leaves,
        "pessimistic_prune": lambda: wl.pessimistic_prune(tree),
        "best_subtree, 7 leaves": lambda: wl.best_subtree(tree, 7),
        "best_subtree, half the leaves": lambda: wl.best_subtree(tree, n_leaves // 2),
        "merge_leaves": lambda: wl.merge_leaves(tree),
        "shrink": lambda: wl.shrink(tree, 10),
        "refit": lambda: wl.refit(tree, test),
        "competing_splits": lambda: wl.competing_splits(tree, train),
        "importance": lambda: wl.importance(tree),
        "score_path": lambda: wl.score_path(wl.pruning_path(tree), test),
        "score": lambda: wl.score(tree, test),
        "remeasure": lambda: wl.remeasure(rules, test),
        "explain": lambda: wl.explain(rules, test),
        "shorten, a fifth of the leaves": partial(
            wl.shorten, wl.grow(train, max_leaves=n_leaves // 5)
        ),
        **{
            write.__name__: partial(write, rules) for write in (wl.to_python, wl.to_pmml, wl.to_dmn)
        },
        "save": lambda: wl.save(tree, file),
        "load": lambda: wl.load(file),
        "report.to_html": lambda: report.to_html(fitted),
    }
    # Twice, since one run may meet a full collection of all these trees.
    return {name: seconds(call, budget=0.6, fewest=2) for name, call in calls.items()}


def own_code():
    """Users' functions against the built-in ones."""

    @wl.impurity
    def gini(weights):
        return 1 - ((weights / weights.sum()) ** 2).sum()

    @wl.impurity
    def entropy(weights):
        shares = weights[weights > 0] / weights.sum()
        return -(shares * np.log(shares)).sum()

    @wl.impurity
    def branching_gini(weights):
        total, purity = weights.sum(), 0.0
        for weight in weights:
            if weight > 0:
                purity += (weight / total) ** 2
        return 1 - purity

    table = generated("", 50_000, 20)
    data = wl.dataset(table.features, table.target)
    heading(
        f"Users' own code, on {table.shape}",
        "Theirs",
        "Time",
        "Built-in",
        "Time / built-in",
        "Same tree",
    )
    pairs = {
        "Gini, in NumPy's style": ({"criterion": gini}, {}),
        "Entropy, with a mask": ({"criterion": entropy}, {"criterion": wl.entropy}),
        "Gini, with an `if`": ({"criterion": branching_gini}, {}),
        "A stopping rule": ({"stop": lambda node: node.n_rows < 20}, {"stop": wl.min_split(20)}),
    }
    for name, options in pairs.items():
        own, built_in = (partial(wl.grow, data, **each) for each in options)
        is_same = own() == built_in()
        times = seconds(own), seconds(built_in)
        row(name, *map(duration, times), ratio(times[0] / times[1]), "yes" if is_same else "no")


def _versus(ours, peer):
    return duration(ours), duration(peer), ratio(peer / ours)
