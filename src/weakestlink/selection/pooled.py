"""Curves for a score, such as lift, that belongs to a set of rows and not to each row."""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

import numpy as np

from weakestlink.data.dataset import Dataset
from weakestlink.numerics import Floats
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.selection.curve import Errors, lengths, smallest_within
from weakestlink.selection.folds import make_folds
from weakestlink.tree.tree import Tree

_JACKKNIFE_GROUPS = 10


@runtime_checkable
class PooledLoss(Protocol):
    """A `loss=` that scores held-out rows together. Lower is better, and NaN is undefined."""

    @property
    def name(self) -> str:
        """What the figure is called."""

    def errors(self, path: Subtrees, data: Dataset, *, whole: Tree) -> Floats:
        """One figure for each subtree of `path`. `whole` is the tree grown on all training rows."""


def over_folds(figures: Sequence[Floats], loss: PooledLoss, repeats: float) -> Errors:
    """The mean of the folds' `figures`, with its standard errors, plain and paired."""
    table = _defined(figures, loss)
    factor = repeats / (len(table) * max(1, len(table) - 1))
    return _with_spreads(table.mean(axis=0), table, factor)


def on_rows(path: Subtrees, data: Dataset, loss: PooledLoss) -> Errors:
    """The figures on all of `data`, with standard errors from leaving out a tenth at a time."""
    parts = make_folds(data, _JACKKNIFE_GROUPS, repeats=1, seed=0).each
    errors = _defined([loss.errors(path, data, whole=path.tree)], loss)[0]
    table = _defined(
        [loss.errors(path, fold.training(data), whole=path.tree) for fold in parts], loss
    )
    return _with_spreads(errors, table, (len(table) - 1) / len(table))


def _defined(figures: Sequence[Floats], loss: PooledLoss) -> Floats:
    defined = [row for row in figures if np.isfinite(row).all()]
    if not defined:
        raise ValueError(f"the {loss.name} is not defined on these held-out rows")
    return np.array(defined)


def _with_spreads(errors: Floats, table: Floats, factor: float) -> Errors:
    def spread(figures: Floats) -> Floats:
        return np.asarray(np.sqrt(factor) * lengths((figures - figures.mean(axis=0)).T))

    differences = table - table[:, [smallest_within(errors, 0.0)]]
    return errors.copy(), spread(table), spread(differences)
