"""Grow, prune and score the whole table's tree and every fold's."""

import inspect
import math
import threading
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor
from functools import partial
from typing import TypeAlias

import numpy as np

from weakestlink.data.dataset import Dataset
from weakestlink.growth.grower import Grower
from weakestlink.measures import Measure
from weakestlink.numerics import Ints
from weakestlink.pruning.path import pruning_path
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.selection.batches import Batch
from weakestlink.selection.executors import Progress, Result, counter, run_tasks
from weakestlink.selection.folds import Fold
from weakestlink.threads import thread_count
from weakestlink.tree.prediction import reach
from weakestlink.tree.tree import Tree, check_tree

Sequencer: TypeAlias = Callable[..., Subtrees | Iterable[Tree]]
"""From a tree, and `risk=` if there is one, to a nested sequence of its subtrees."""
Pruned: TypeAlias = Subtrees | Batch
Together: TypeAlias = Callable[[Dataset, Sequence[Fold]], Batch]
GrownFold: TypeAlias = tuple[Pruned, Dataset, Ints]
"""A fold's sequence, its held-out rows, and the leaf of its tree that each of them reaches."""

CELLS_FOR_THREADS = 4_000
_CELLS_A_BATCH, _ROWS_A_BATCH = 1_200_000, 50_000
_CELLS_FOR_TWO_THREADS = 10_000_000


def score_folds(
    data: Dataset,
    folds: Sequence[Fold],
    prune: Callable[[Dataset], Subtrees],
    score: Callable[[Subtrees, GrownFold], Result],
    collect: Callable[[Result], None],
    *,
    together: Together | None,
    executor: Executor | None,
    progress: Progress | None,
) -> Subtrees:
    """The whole table's sequence. The `score` against it of each batch is collected, in order.

    A batch is one fold or, if they may be grown `together`, as many small ones as fit. The whole
    table leads the first batch. Each batch is scored and dropped as soon as it and that one are
    grown, so that few trees are held at once.
    """
    cells = len(data.store.y) * len(data.schema.columns)
    share = max(cells / _CELLS_A_BATCH, len(data.store.y) / _ROWS_A_BATCH)
    together = together if cells and share <= 0.5 else None
    every = [Fold(np.ones(len(data), np.bool_), np.arange(0)), *folds]
    size = _batch_size(len(every), share) if together else 1
    batches = [every[start : start + size] for start in range(0, len(every), size)]
    tick, turn = counter(progress, len(batches)), threading.Lock()
    whole: list[Subtrees] = []
    waiting: list[tuple[int, Pruned]] = []
    scores: dict[int, Result] = {}
    due = deque(range(size == 1, len(batches)))

    def receive(index: int, grown: Pruned) -> None:
        with turn:
            if index == 0:
                whole.append(grown.first() if isinstance(grown, Batch) else grown)
            waiting.extend([(index, grown)] if index or size > 1 else [])
            ready = [waiting.pop() for _ in range(len(waiting) if whole else 0)]
        for at, own in ready:
            scores[at] = score(whole[0], _sent_down(own, data, batches[at]))
        with turn:
            while due and due[0] in scores:
                collect(scores.pop(due.popleft()))
        tick()

    grow_batch, is_large = partial(_grow_batch, data, prune, together), cells >= CELLS_FOR_THREADS
    if is_large and executor is None:
        data.store.sorted  # noqa: B018  # on all threads now, and not on one while others wait
    # A very large tree keeps two threads busy, and its workspace is as large as the table.
    at_once = max(1, thread_count() // 2) if cells >= _CELLS_FOR_TWO_THREADS else len(batches)
    run_tasks(grow_batch, batches, receive, executor=executor, worthwhile=is_large, at_once=at_once)
    return whole[0]


def subtrees_of(grow: Grower, sequence: Sequencer, risk: Measure | None, data: Dataset) -> Subtrees:
    """Grow a tree on `data`, and list its subtrees."""
    tree = check_grown(grow(data), data)
    if risk is None and sequence is not pruning_path and _needs_risk(sequence):
        risk = tree.risk
    trees = sequence(tree) if risk is None else sequence(tree, risk=risk)
    if isinstance(trees, Subtrees):
        return trees
    if not isinstance(trees, Iterable):
        raise TypeError(f"sequence must give subtrees, as pruning_path does, not {trees!r}")
    return Subtrees.of(trees, risk=risk)


def check_grown(tree: Tree, data: Dataset) -> Tree:
    """Refuse a grower's tree if it cannot be scored against the target of `data`."""
    check_tree(tree)
    own, wanted = tree.schema.target, data.schema.target
    if own is not wanted and (own.task, own.classes) != (wanted.task, wanted.classes):
        raise ValueError(
            f"a tree was grown for {own!r}, but the dataset has {wanted!r}; grow it on the "
            "dataset that is handed over, or on a part of it"
        )
    return tree


def _needs_risk(sequence: Sequencer) -> bool:
    risk = inspect.signature(sequence).parameters.get("risk")
    return risk is not None and risk.default is risk.empty


def _batch_size(n_trees: int, share: float) -> int:
    """A lone batch shares its trees among the threads, so that Python's part is done only once."""
    n_batches = math.ceil(n_trees * share)
    if n_batches > 1:
        n_batches += -n_batches % thread_count()
    return -(-n_trees // n_batches)


def _grow_batch(
    data: Dataset,
    prune: Callable[[Dataset], Subtrees],
    together: Together | None,
    folds: Sequence[Fold],
) -> Pruned:
    if together and len(folds) > 1:
        return together(data, folds)
    if not len(folds[0].test):
        return prune(data)
    return prune(folds[0].training(data).under(data.schema.target.for_folds()))


def _sent_down(own: Pruned, data: Dataset, folds: Sequence[Fold]) -> GrownFold:
    if isinstance(own, Batch):
        return own, *own.held_out(data, folds)
    rows = folds[0].held_out(data)
    # The sequence may have cut the tree first, so rows go down the one that it holds.
    return own, rows, reach(own.tree, rows)
