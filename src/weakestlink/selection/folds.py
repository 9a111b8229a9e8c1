"""Which rows train and which are held out, for each way of giving folds."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen

from weakestlink.data.cells import Cells, read_cells
from weakestlink.data.dataset import Dataset
from weakestlink.data.encoding import with_levels
from weakestlink.numerics import Array, Ints, check_count
from weakestlink.selection.copies import copy_groups
from weakestlink.selection.dealing import (
    by_id,
    counts_of,
    deal_counts,
    deal_groups,
    deal_rows,
    strata_of,
)

COPIES_TOGETHER = "copies held out together"
_FEW_FOLDS, _MOST_FOLD_ROWS = 100, 1_000_000_000
_seeds = lru_cache(16)(np.random.SeedSequence)  # one takes as long to make as a small table to deal


class Fold(NamedTuple):
    """The `train` rows of a dataset, as a mask or as indices, and the indices of its `test` rows.

    If rows' counts were dealt, `held` says how much of each test row's count is held out.
    """

    train: Array
    test: Ints
    held: Ints | None = None

    @classmethod
    def holding(cls, held: Ints, counts: Ints) -> "Fold":
        """The fold that holds out this much of each row's count."""
        return cls(held < counts, test := np.flatnonzero(held), held[test])

    def training(self, data: Dataset) -> Dataset:
        """The rows to grow on."""
        if self.held is None:
            return data.subset(self.train)
        left = counts_of(data).copy()
        left[self.test] -= self.held
        return evolve(data.subset(self.train), counts=left[self.train])

    def held_out(self, data: Dataset) -> Dataset:
        """The rows to score on."""
        rows = data.subset(self.test)
        return rows if self.held is None else evolve(rows, counts=self.held)


@frozen(eq=False)
class Folds:
    """`each` fold, the `method` in words, and how many `times` a held-out row is scored."""

    each: list[Fold]
    method: str
    times: float


def make_folds(data: Dataset, folds: Any, *, repeats: int, seed: int, groups: Any = None) -> Folds:
    """Folds from a count, one fold id a row, a scikit-learn splitter or a list of its pairs."""
    check_count("repeats", repeats, least=1)
    check_count("seed", seed, least=0)
    groups = None if groups is None else row_ids(data, groups, name="groups")
    if is_count(folds):
        check_count("folds", folds, least=2)
        copies = copy_groups(data) if groups is None else None
        each = _dealt(data, int(folds), repeats, seed, groups if copies is None else copies)
        method = f"{len(each) // repeats}-fold cross-validation"
        method += f", {repeats} times over" if repeats > 1 else ""
        return Folds(each, method if copies is None else f"{method}, {COPIES_TOGETHER}", repeats)
    if repeats != 1:
        raise ValueError("repeats needs a count as folds; these folds would be the same each time")
    each = _given(data, folds, groups)
    scorings = np.bincount(np.concatenate([fold.test for fold in each]), minlength=len(data))
    times = float(np.average(scorings, weights=counts_of(data) * (scorings > 0)))
    return Folds(each, f"{len(each)}-fold cross-validation", times)


def is_count(folds: Any) -> bool:
    """Whether `folds` leaves the dealing to chance, and is not itself the folds."""
    return isinstance(folds, str) or not (hasattr(folds, "split") or hasattr(folds, "__len__"))


def row_ids(data: Dataset, given: Any, *, name: str) -> Ints:
    """One label for each row of the dataset or of its table, as numbers from 0."""
    if isinstance(given, str):
        raise ValueError(f"with a Dataset, {name} takes one label a row, not a column's name")
    cells = given if isinstance(given, Cells) else read_cells(name, given)
    if data.kept is not None and len(cells) == len(data.kept):
        cells = cells.take(data.kept)
    if len(cells) != len(data):
        raise ValueError(f"{name} has {len(cells):,} values, but there are {len(data):,} rows")
    if cells.missing.any():
        raise ValueError(f"{name} is missing at index {cells.missing.argmax()}")
    values = cells.values if cells.content == "dates" else with_levels(cells).values
    return np.unique(values, return_inverse=True)[1]


def _dealt(data: Dataset, n_folds: int, repeats: int, seed: int, groups: Ints | None) -> list[Fold]:
    if data.n_rows == 1:  # its only tree is the root, and nothing is left to hold out
        return [Fold(np.arange(1), np.arange(1))] * repeats
    n_folds = min(n_folds, data.n_rows if groups is None else int(groups.max()) + 1)
    _check_size(n_folds * repeats, len(data))
    strata, generator = strata_of(data), np.random.default_rng(_seeds(seed))

    def deal() -> list[Fold]:
        if groups is not None:
            return _by_id(deal_groups(groups, strata, counts_of(data), np.ones(n_folds), generator))
        if data.counts is None:
            return _by_id(deal_rows(strata, n_folds, generator))
        shares = deal_counts(strata, data.counts, n_folds, generator)
        return [Fold.holding(held, data.counts) for held in shares if held.any()]

    return [fold for _ in range(repeats) for fold in deal()]


def _given(data: Dataset, folds: Any, groups: Ints | None) -> list[Fold]:
    if hasattr(folds, "split"):
        each = _from_pairs(folds.split(data.x, data.y, *([] if groups is None else [groups])), data)
    elif isinstance(folds, list) and folds and isinstance(folds[0], tuple):
        each = _from_pairs(folds, data)
    else:
        each = _by_id(row_ids(data, folds, name="folds"))
    if groups is not None and any(np.isin(groups[f.test], groups[f.train]).any() for f in each):
        raise ValueError(
            "these folds put rows of one group on both sides; give a count, or GroupKFold"
        )
    return each


def _check_size(n_folds: int, n_rows: int) -> None:
    # A fold costs at least what a thousand rows do, and counts can bring many folds to few rows.
    if n_folds > _FEW_FOLDS and n_folds * max(n_rows, 1000) > _MOST_FOLD_ROWS:
        raise ValueError(
            f"{n_folds:,} folds of {n_rows:,} rows are too many: past {_FEW_FOLDS} folds, folds "
            f"times rows (at least 1,000) may be at most {_MOST_FOLD_ROWS:,}; ask for fewer folds "
            "or repeats"
        )


def _from_pairs(pairs: Iterable[tuple[Any, Any]], data: Dataset) -> list[Fold]:
    every = np.arange(len(data), dtype=np.int32)
    each: list[Fold] = []
    for train, test in pairs:
        _check_size(len(each) + 1, len(data))
        if not len(train) or not len(test):
            raise ValueError(f"fold {len(each) + 1} has no rows to train on, or none held out")
        each.append(Fold(np.sort(every[np.asarray(train)]), np.sort(every[np.asarray(test)])))
    if not each:
        raise ValueError("the splitter gave no folds")
    return each


def _by_id(ids: Ints) -> list[Fold]:
    tests = by_id(ids)
    if len(tests) == 1:
        raise ValueError("cross-validation needs at least two different fold ids, or two groups")
    _check_size(len(tests), len(ids))
    return list(map(Fold, ids != np.arange(len(tests), dtype=ids.dtype)[:, None], tests))
