"""Score a sequence of subtrees on rows that did not grow it."""

from concurrent.futures import Executor
from functools import partial
from typing import Any, Literal, TypeAlias, TypedDict

import numpy as np
from attrs import evolve

from weakestlink._engine.strengths import best_strengths
from weakestlink.data.conforming import conform
from weakestlink.data.dataset import Dataset, check_dataset
from weakestlink.data.tables import Table
from weakestlink.growth.bundles import can_bundle
from weakestlink.growth.grower import Grower, grow
from weakestlink.measures import Measure
from weakestlink.numerics import Floats, check_amount, check_function
from weakestlink.pruning.path import pruning_path
from weakestlink.pruning.shrinkage import shrink
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.selection.batches import batch_of
from weakestlink.selection.curve import Curve, minimum
from weakestlink.selection.executors import Progress
from weakestlink.selection.fold_trees import GrownFold, Sequencer, score_folds, subtrees_of
from weakestlink.selection.folds import Folds, make_folds
from weakestlink.selection.losses import loss_of
from weakestlink.selection.pooled import PooledLoss, on_rows, over_folds
from weakestlink.selection.strengths import shrunk_errors
from weakestlink.selection.tally import starts_of, tallied, visits
from weakestlink.tree.prediction import reach
from weakestlink.wording import counted

Loss: TypeAlias = Measure | PooledLoss

_Scored: TypeAlias = tuple[Any, Floats | None]
"""A fold's visits, or under a pooled loss its figure for each subtree; and its `shrunk_errors`."""

STRENGTHS = (0.0, 1.0, 2.0, 5.0, 10.0, 20.0, 50.0, 100.0, 200.0, 500.0)


class ValidationOptions(TypedDict, total=False):
    """The options of `cross_validate`."""

    grow: Grower
    risk: Measure | None
    loss: Loss | None
    folds: Any
    repeats: int
    seed: int
    executor: Executor | None
    groups: Any
    sequence: Sequencer
    shrinkage: float | Literal["auto"]
    progress: Progress | None


def cross_validate(
    data: Dataset,
    *,
    grow: Grower = grow,
    risk: Measure | None = None,
    loss: Loss | None = None,
    folds: Any = 10,
    repeats: int = 1,
    seed: int = 0,
    executor: Executor | None = None,
    groups: Any = None,
    sequence: Sequencer = pruning_path,
    shrinkage: float | Literal["auto"] = 0.0,
    progress: Progress | None = None,
) -> Curve:
    """Grow on all of `data`, and estimate the error of every subtree on its pruning path.

    Each fold grows and prunes its own tree, which stands in for a subtree at the geometric mean of
    that subtree's interval of alpha. `loss` defaults to the risk.

    `folds` is a count (stratified by class, and at most one a row), one fold id a row, or a
    scikit-learn splitter. Rows with the same label in `groups` are held out together; without
    it, so are copies of a row that chance cannot explain. A row's count is dealt among the folds.

    `sequence` is another way to list subtrees, such as `depth_path`. `shrinkage` is the strength
    with which every tree is shrunk; "auto" takes the one that most helps the best unshrunk subtree.

    Folds run on threads, or on `executor`, with the same result. `progress(done, total)` is called
    as each tree is finished.
    """
    check_dataset(data)
    check_function("grow", grow, "grow")
    check_function("sequence", sequence, "pruning_path")
    if shrinkage != "auto":
        check_amount("shrinkage", shrinkage)
    if loss is not None and (isinstance(loss, Measure) or not isinstance(loss, PooledLoss)):
        loss_of(loss, data.schema.target)  # refuse it before the work
    parts = make_folds(data, folds, repeats=repeats, seed=seed, groups=groups)
    is_plain = (
        sequence is pruning_path
        and (loss is None or isinstance(loss, Measure))
        and not (shrinkage or executor or progress or data.schema.target.class_weights)
        and all(fold.held is None and fold.train.dtype == bool for fold in parts.each)
    )
    strengths = STRENGTHS if shrinkage == "auto" else (float(shrinkage),)
    sums = [_Sums(strength, loss) for strength in strengths]

    def collect(results: list[_Scored]) -> None:
        for own, result in zip(sums, results, strict=True):
            own.add(*result)

    path = score_folds(
        data,
        parts.each,
        partial(subtrees_of, grow, sequence, risk),
        lambda path, fold: [_score_fold(loss, strength, path, fold) for strength in strengths],
        collect,
        together=partial(batch_of, grow, risk) if is_plain and can_bundle(grow, data) else None,
        executor=executor,
        progress=progress,
    )
    curves = [own.curve(path, parts) for own in sums]
    if len(curves) == 1:
        return curves[0]
    return min(curves, key=lambda curve: float(curve.errors[minimum(curves[0])]))


def validate(path: Subtrees, data: Dataset | Table, *, loss: Loss | None = None) -> Curve:
    """The error of every subtree of `path` on held-out rows: a dataset, or a table with the target.

    `loss` defaults to the path's risk.
    """
    if not isinstance(path, Subtrees):
        raise TypeError(f"validate takes a path, such as pruning_path(tree), not {path!r}")
    tree, loss = path.tree, path.risk if loss is None else loss
    held_out = conform(data, tree.schema, needed=tree.used_columns)
    method = counted(held_out.n_rows, "held-out row")
    if not isinstance(loss, Measure) and isinstance(loss, PooledLoss):
        return Curve(path, *on_rows(path, held_out, loss), loss.name, method)
    measure = loss_of(loss, tree.schema.target)
    scored = visits(path, path, held_out, reach(tree, held_out), starts_of(path, path), measure)
    return Curve(path, *tallied(len(path), [scored]), tree.schema.target.loss_name(measure), method)


def _score_fold(loss: Loss | None, strength: float, path: Subtrees, fold: GrownFold) -> _Scored:
    (own, rows, reached), loss = fold, path.risk if loss is None else loss
    starts = starts_of(path, own)
    own = _shrunk(own, strength) if isinstance(own, Subtrees) else own
    if isinstance(loss, Measure):
        score: Any = visits(
            path, own, rows, reached, starts, loss_of(loss, path.tree.schema.target)
        )
    else:
        assert isinstance(own, Subtrees)  # a batch is neither shrunk nor given a pooled loss
        score = loss.errors(own, rows, whole=path.tree)[path.counterparts(own)]
    return score, shrunk_errors(path, (own, rows, reached), starts)


class _Sums:
    """What the folds so far say of trees that are shrunk by one strength."""

    def __init__(self, strength: float, loss: Loss | None) -> None:
        self.strength, self.loss = strength, loss
        self.scores: list[Any] = []
        self.errors: Floats | None = None

    def add(self, score: Any, errors: Floats | None) -> None:
        self.scores.append(score)
        if errors is not None:  # tree by tree, so that it is the same whichever were grown together
            self.errors = np.add.reduce(errors) if self.errors is None else sum(errors, self.errors)

    def curve(self, path: Subtrees, folds: Folds) -> Curve:
        path, loss = _shrunk(path, self.strength), path.risk if self.loss is None else self.loss
        if isinstance(loss, Measure):
            target = path.tree.schema.target
            name = target.loss_name(loss_of(loss, target))
            figures = tallied(len(path), self.scores, folds.times)
        else:
            name, figures = loss.name, over_folds(self.scores, loss, folds.times)
        strengths = None if self.errors is None else best_strengths(self.errors)
        return Curve(path, *figures, name, folds.method, self.strength, strengths)


def _shrunk(path: Subtrees, strength: float) -> Subtrees:
    return evolve(path, tree=shrink(path.tree, strength)) if strength else path
