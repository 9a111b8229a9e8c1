"""Cross-validation and hold-out, against scoring each subtree one at a time."""

import _thread
import multiprocessing
import pickle
import signal
import weakref
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from helpers import mixed_table, rows_of
from sklearn.model_selection import GroupKFold, KFold, RepeatedKFold, TimeSeriesSplit

import weakestlink as wl
from weakestlink.selection.folds import make_folds

TABLE = mixed_table(1, 90, classes=3)
DATA = wl.dataset(TABLE, "y", weights="w")
GROW = partial(wl.grow, min_leaf=2)


def row_losses(tree, data, loss, whole):
    if loss is wl.squared_error:
        return (wl.predict(tree, data) - data.y) ** 2
    truth = np.eye(len(tree.schema.target.classes))[data.y.astype(int)]
    if loss is wl.gini:
        return ((wl.predict_proba(tree, data) - truth) ** 2).sum(axis=1)
    if loss is wl.misclassification:
        return 1.0 * (
            wl.predict(tree, data) != np.array(tree.schema.target.classes)[truth.argmax(1)]
        )
    sums = np.array([leaf.stats.sums for leaf in wl.leaves(tree)])[wl.apply(tree, data) - 1]
    sums = sums + 2 * np.array(whole.sums) / whole.n_rows
    return -np.log((sums * truth).sum(axis=1) / sums.sum(axis=1))


@pytest.mark.parametrize(
    "loss", [wl.entropy, wl.gini, wl.misclassification, wl.squared_error], ids=str
)
def test_one_pass_equals_scoring_each_subtree(loss):
    data = (
        DATA
        if loss.task == "classification"
        else wl.dataset(mixed_table(1, classes=0), "y", weights="w")
    )
    ids = np.arange(len(data)) % 4
    curve = wl.cross_validate(data, grow=GROW, risk=loss, folds=ids)
    alphas = [*np.sqrt(curve.path.alphas[:-1] * curve.path.alphas[1:]), np.inf]
    losses = np.empty((len(alphas), len(data)))
    for fold in range(4):
        tree, rows = GROW(data.subset(ids != fold)), data.subset(ids == fold)
        for step, alpha in enumerate(alphas):
            pruned = wl.prune(tree, alpha, risk=loss)
            losses[step, ids == fold] = row_losses(pruned, rows, loss, curve.path.tree.root.stats)
    shares = data.weights / data.weights.sum()

    def spread(figures):
        return np.linalg.norm((figures - (figures @ shares)[:, None]) * shares, axis=1)

    assert curve.errors == pytest.approx(losses @ shares)
    assert curve.std_errors == pytest.approx(spread(losses))
    assert curve.paired_std_errors == pytest.approx(
        spread(losses - losses[wl.minimum(curve)]), abs=1e-7
    )


@pytest.mark.filterwarnings("ignore:column .kind. has labels")
def test_held_out_rows_may_be_a_table_or_another_dataset():
    path, other = wl.pruning_path(GROW(DATA)), mixed_table(2, 40, classes=2, levels=7)
    curve = wl.validate(path, other, loss=wl.misclassification)
    assert curve.errors == pytest.approx(
        [np.average(wl.predict(t, other) != other["y"], weights=other["w"]) for t in path]
    )
    assert (
        wl.validate(path, wl.dataset(other, "y", weights="w"), loss=wl.misclassification) == curve
    )
    with pytest.raises(ValueError, match="class 'c3', which training did not have"):
        wl.validate(path, mixed_table(2, classes=4))


def test_selection_rules(credit_fit):
    curve = credit_fit.curve
    best, paired, loose = (rule(curve) for rule in (wl.minimum, wl.paired_se, wl.one_se))
    assert curve.errors[best] == curve.errors.min()
    assert best <= paired <= loose
    bar = curve.errors[best] + curve.std_errors[best]
    assert curve.errors[loose] <= bar < curve.errors[loose + 1 :].min()
    assert wl.select(curve) is credit_fit.tree
    assert wl.select(curve, lambda c: c.path[-2]) is wl.select(curve, lambda c: -2)


def test_a_fit_is_a_value(credit, credit_fit):
    twin = pickle.loads(pickle.dumps(credit_fit))
    assert twin == credit_fit == wl.fit(credit, "Status")
    assert hash(twin) == hash(credit_fit)
    assert twin != wl.fit(credit, "Status", seed=1)
    assert len(repr(twin)) < 200
    assert str(twin).startswith(f"{twin.rules}\n\nChosen from ")
    assert "cp" in str(twin.curve.path)


@pytest.mark.parametrize(
    "table",
    [
        {"x": [1], "y": ["a"]},
        {"x": [1, 2], "y": [0.5, 1.5]},
        {"x": range(30), "y": ["a"] * 30},
        {"x": range(30), "y": ["a"] * 15 + ["b"] * 14 + ["rare"]},
        {"x": range(3), "y": [0.1, 0.2, 0.4]},
        {"y": list("aab")},
    ],
)
def test_awkward_tables_fit(table):
    result = wl.fit(table, "y")
    assert np.isfinite([result.curve.errors, result.curve.std_errors]).all()
    assert len(wl.predict(result.tree, table)) == len(table["y"])
    assert "THEN" in str(result)


def test_folds_are_stratified():
    data = wl.dataset({"x": range(100), "y": [0] * 80 + [1] * 20}, "y")
    folds = make_folds(data, 10, repeats=2, seed=0).each
    assert [data.y[fold.test].sum() for fold in folds] == [2] * 20


def test_repeats_do_not_shrink_the_standard_error():
    once = wl.cross_validate(DATA, folds=5).std_errors[-1]
    for options in (
        {"folds": 5, "repeats": 9},
        {"folds": RepeatedKFold(n_repeats=9, random_state=0)},
    ):
        assert wl.cross_validate(DATA, **options).std_errors[-1] == pytest.approx(once, rel=0.35)


@pytest.mark.parametrize("folds", [4, GroupKFold(4)])
def test_a_group_is_held_out_whole(folds):
    groups = np.arange(90) % 13
    for train, test, _ in make_folds(DATA, folds, repeats=1, seed=0, groups=groups).each:
        assert not set(groups[train]) & set(groups[test])
    result = wl.fit({**TABLE, "shop": groups}, "y", groups="shop", folds=folds)
    assert "shop" not in result.tree.schema.positions


def test_time_order_through_a_splitter():
    curve = wl.cross_validate(DATA, folds=TimeSeriesSplit(2, test_size=20), loss=wl.gini)
    roots = [wl.grow(DATA.subset(range(n)), stop=wl.max_depth(0)) for n in (50, 70)]
    losses = [
        row_losses(t, DATA.subset(range(n, n + 20)), wl.gini, None)
        for t, n in zip(roots, (50, 70), strict=True)
    ]
    assert curve.errors[-1] == pytest.approx(
        np.average(np.concatenate(losses), weights=DATA.weights[50:])
    )


def test_any_grower_can_be_cross_validated():
    def on_a_resample(data):
        return wl.pessimistic_prune(wl.grow(data.subset([0, 0, *range(len(data))])))

    assert wl.cross_validate(DATA, grow=on_a_resample).path.tree.root.stats.n_rows == 92


def test_compare_prints_the_recipes_side_by_side(credit):
    data = wl.dataset(rows_of(credit, range(1500)), "Status")
    result = wl.compare(data, {"full": wl.grow, "short": partial(wl.grow, stop=wl.max_depth(3))})
    assert result.best == "short"
    assert result["short"].paired_std_error == 0 < result["full"].paired_std_error
    assert "log loss on 10-fold" in str(result)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "folds must be"),
        ({"folds": [0, 1]}, "folds has 2 values"),
        ({"folds": [0] * 90}, "two different fold ids"),
        ({"folds": [0, 1] * 45, "repeats": 2}, "repeats needs a count"),
        ({"folds": KFold(3), "groups": [0, 1] * 45}, "one group on both sides"),
        ({"loss": wl.squared_error}, "is for regression"),
        ({"shrinkage": "some"}, "shrinkage must be"),
        ({"grow": wl.grow, "min_leaf": 3}, "used as it is"),
    ],
)
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        wl.fit(TABLE, "y", **options)


class Metered(Executor):
    """Passes tasks on, and notes how many bytes each takes."""

    def __init__(self, inner):
        self.inner, self.sizes = inner, []

    def submit(self, *call):
        self.sizes.append(len(pickle.dumps(call)))
        return self.inner.submit(*call)


def check_executor(executor, credit):
    data, seen = wl.dataset(credit, "Status"), []
    own = wl.impurity(lambda w: w[0] * w[1] / w.sum() ** 2)
    run = partial(wl.cross_validate, data, grow=lambda d: wl.grow(d, criterion=own), repeats=3)
    metered = Metered(executor)
    assert run(executor=metered, progress=lambda *counts: seen.append(counts)) == run()
    assert seen == [(done, 31) for done in range(1, 32)]
    assert 2 <= sum(size > data.x.nbytes for size in metered.sizes) <= 6


def test_a_process_pool_gives_the_same_and_gets_the_table_once(credit):
    with ProcessPoolExecutor(2, mp_context=multiprocessing.get_context("spawn")) as pool:
        check_executor(pool, credit)


def test_a_dask_cluster_gives_the_same_and_gets_the_table_once(credit):
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **settings) as cluster,
        cluster.get_client() as client,
    ):
        check_executor(client.get_executor(), credit)


def test_threads_do_not_change_the_result(credit, credit_fit, monkeypatch):
    with ThreadPoolExecutor(3) as pool:
        assert wl.fit(credit, "Status", executor=pool) == credit_fit
    for count in ("1", "5"):
        monkeypatch.setenv("WEAKESTLINK_THREADS", count)
        assert wl.fit(credit, "Status") == credit_fit


def test_ctrl_c_stops_the_remaining_folds(credit):
    seen = []

    def interrupt(done, total):
        seen.append(done)
        if done == 2:
            _thread.interrupt_main()

    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    try:
        with pytest.raises(KeyboardInterrupt):
            wl.fit(credit, "Status", repeats=50, progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, before)
    assert len(seen) < 100


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("n_rows", [3, 40, 400])
def test_folds_grown_together_equal_folds_grown_one_at_a_time(classes, n_rows):
    table = mixed_table(5, n_rows, classes=classes)
    data = wl.dataset(table, "y", weights=np.linspace(0.1, 3, n_rows))
    for options in ({}, {"stop": wl.min_relative_gain(0.01), "multiway": True, "max_features": 2}):
        grow = partial(wl.grow, min_leaf=2, **options)
        assert wl.cross_validate(data, grow=grow) == wl.cross_validate(data, grow=grow.__call__)


def test_results_show_themselves_in_a_notebook(credit_fit):
    assert "image/svg+xml" in credit_fit.tree._repr_html_()
    assert "Seniority" in credit_fit.rules._repr_html_()
    assert "Seniority" in credit_fit._repr_html_()
    assert "alpha" in credit_fit.curve._repr_html_()
    assert "alpha" in credit_fit.curve.path._repr_html_()


@pytest.mark.parametrize("limit", ["_CELLS_FOR_TWO_THREADS", "_CELLS_A_BATCH"])
def test_the_schedule_of_the_folds_changes_nothing(credit, credit_fit, monkeypatch, limit):
    monkeypatch.setattr(f"weakestlink.selection.fold_trees.{limit}", 10)
    assert wl.fit(credit, "Status") == credit_fit
    assert wl.fit(credit, "Status", progress=lambda done, total: None) == credit_fit


def test_a_fold_s_tree_is_dropped_once_it_is_scored(monkeypatch):
    monkeypatch.setenv("WEAKESTLINK_THREADS", "1")
    grown, alive = [], []

    def grow(data):
        alive.append(sum(tree() is not None for tree in grown))
        grown.append(weakref.ref(tree := wl.grow(data)))
        return tree

    wl.cross_validate(DATA, grow=grow, folds=30)
    assert max(alive) == 1


class Backwards(Executor):
    """Finishes the first task that it is given after all the others."""

    def __init__(self, n_tasks):
        self.n_tasks, self.calls = n_tasks, []

    def submit(self, function, *arguments):
        self.calls.append((future := Future(), function, arguments))
        if len(self.calls) == self.n_tasks:
            results = [(own, call(*given)) for own, call, given in self.calls]
            for own, result in results[1:]:
                own.set_result(result)
            self.finish = partial(results[0][0].set_result, results[0][1])
        return future


def test_folds_that_finish_before_the_whole_table_wait_for_it():
    executor = Backwards(11)
    curve = wl.cross_validate(
        DATA, executor=executor, progress=lambda done, total: done == 10 and executor.finish()
    )
    assert curve == wl.cross_validate(DATA)


@pytest.mark.parametrize("scale", [2.0**266, 2.0**-266])
def test_a_huge_or_tiny_target_scales_the_curve_and_nothing_else(scale):
    rng = np.random.default_rng(0)
    y = (x := rng.random(200)).round() + rng.normal(size=200) / 4
    plain, scaled = (wl.fit({"x": x}, y * by, rule=wl.one_se) for by in (1, scale))
    assert scaled.tree.n_leaves == plain.tree.n_leaves == 2
    for name in ("errors", "std_errors", "paired_std_errors"):
        assert getattr(scaled.curve, name) / scale**2 == pytest.approx(getattr(plain.curve, name))
    plain, scaled = (wl.compare(wl.dataset({"x": x}, y * by), {"": GROW})[""] for by in (1, scale))
    assert scaled.std_error / scale**2 == pytest.approx(plain.std_error)


@pytest.mark.parametrize("classes", [0, 3])
def test_losses_that_are_worked_out_again_equal_those_that_are_kept(classes, monkeypatch):
    data = wl.dataset(mixed_table(5, 400, classes=classes), "y")
    grow = partial(wl.grow, min_leaf=20)
    kept = wl.cross_validate(data, grow=grow)
    monkeypatch.setattr("weakestlink.selection.tally._MOST_KEPT", 0)
    assert wl.cross_validate(data, grow=grow) == kept
