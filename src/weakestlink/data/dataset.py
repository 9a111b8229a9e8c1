"""A validated, encoded, immutable table."""

import threading
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from attrs import astuple, evolve, frozen

from weakestlink._engine.sorting import Sorted, sort_columns
from weakestlink.data.schema import Schema
from weakestlink.numerics import Array, Bools, Floats, Ints, cached_property, read_only
from weakestlink.wording import counted

if TYPE_CHECKING:
    from weakestlink.tasks.task import Task

_BANDS = 10


@frozen(slots=False, eq=False, repr=False)
class Store:
    """The arrays that a dataset shares with its subsets. `x` has one feature to a row."""

    x: Floats
    y: Floats
    weights: Floats

    def __attrs_post_init__(self) -> None:
        for array in (self.x, self.y, self.weights):
            read_only(array)

    @cached_property
    def weights_follow_target(self) -> bool:
        """Whether weights differ with the target beyond chance, as in a case-control sample."""
        if (span := np.ptp(self.weights)) == 0:
            return False
        deviations = (self.weights - self.weights.mean()) / span
        for y in self.y.reshape(len(self.y), -1).T:
            edges = np.sort(y)[np.linspace(0, len(y) - 1, _BANDS + 1).astype(np.intp)]
            bands = edges.searchsorted(y) + edges.searchsorted(y, side="right")  # ties stand alone
            between = np.bincount(bands, deviations) ** 2 / np.bincount(bands).clip(1)
            if between.sum() > 3 * _BANDS * np.square(deviations).mean():
                return True
        return False

    def read_by(self, schema: Schema) -> "Store":
        """Note that `schema` encoded these arrays, which spares a dataset the check."""
        self.__dict__["_read_by"] = schema
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.x, self.y, self.weights)

    @property
    def sorted(self) -> Sorted:
        """Every feature in order. Threads that ask at once wait for the one sort."""
        if "_sorted" not in self.__dict__:
            with self.__dict__.setdefault("_sorting", threading.Lock()):
                if "_sorted" not in self.__dict__:
                    self.__dict__["_sorted"] = sort_columns(self.x)
        result: Sorted = self.__dict__["_sorted"]
        return result


@frozen(slots=False, eq=False, repr=False)
class Dataset:
    """Rows ready to grow a tree on; `dataset` makes one.

    `rows` are this dataset's rows of the `store`, rising. `kept` marks the rows of the user's table
    that are here, if some were dropped for a weight of 0. `declared` names the columns that the
    user declared categorical. `counts` says how many rows each of `rows` stands for, unless one.
    """

    schema: Schema
    store: Store
    rows: Ints
    kept: Bools | None = None
    declared: frozenset[str] = frozenset()
    counts: Ints | None = None

    def __attrs_post_init__(self) -> None:
        """Kernels trust these arrays, so whatever `evolve` can change is checked."""
        rows, counts, store = self.rows, self.counts, self.store
        if not isinstance(self.schema, Schema) or not isinstance(store, Store):
            raise TypeError("a Dataset is made by dataset(table, target)")
        if store.__dict__.get("_read_by") is not self.schema:
            _check_codes(store, self.schema)
            store.read_by(self.schema)
        if not _are_integers(rows) or not len(rows):
            raise ValueError("a dataset's rows must be an array of one or more integers")
        is_rising = type(self) is not Dataset or not np.count_nonzero(rows[1:] <= rows[:-1])
        if not is_rising or rows[0] < 0 or rows[-1] >= len(store.y):
            raise ValueError(
                f"a dataset's rows must rise, from 0 to at most {len(store.y) - 1:,}; "
                "use subset() to repeat rows or to reorder them"
            )
        if counts is not None:
            if not _are_integers(counts) or len(counts) != len(rows) or counts.min() < 1:
                raise ValueError("a dataset's counts must be an integer of at least 1 for each row")
            read_only(counts)
        read_only(rows)

    @classmethod
    def over(cls, schema: Schema, store: Store, counts: Ints | None = None) -> "Dataset":
        """Every row of a store that was just encoded by this schema."""
        return cls(schema, store.read_by(schema), np.arange(len(store.y)), counts=counts)

    @property
    def n_rows(self) -> int:
        """The number of rows, each as many times as its count."""
        return len(self.rows) if self.counts is None else int(self.counts.sum())

    @property
    def x(self) -> Floats:
        """The encoded features, one row of the table to a row."""
        return self._own(self.store.x.T)

    @cached_property
    def y(self) -> Floats:
        """The target of each row; a class is its index among the sorted classes."""
        return self._own(self.store.y)

    @cached_property
    def weights(self) -> Floats:
        """The weight of each row, times its count and the weight of its class."""
        return self._own(self.store_weights)

    @property
    def store_weights(self) -> Floats:
        """The same for every row of the store."""
        store = self.store
        weights = store.weights if self.counts is None else store.weights * self.store_counts
        return read_only(self.schema.target.reweighed(store.y, weights))

    @property
    def plain_weights(self) -> Floats:
        """The weight of each row times its count, whatever its class."""
        weights = self.store.weights[self.rows]
        return weights if self.counts is None else weights * self.counts

    @property
    def store_counts(self) -> Ints:
        """The count of every row of the store, which is 0 for one that is not here."""
        counts = np.zeros(len(self.store.y), np.int64)
        counts[self.rows] = 1 if self.counts is None else self.counts
        return read_only(counts)

    def subset(self, rows: Sequence[int] | slice | Array) -> "Dataset":
        """Some rows, by index, slice or mask. Rising rows share these arrays and their sort."""
        wanted = np.arange(len(self))[rows] if isinstance(rows, slice) else np.asarray(rows)
        if wanted.ndim != 1 or (wanted.size and wanted.dtype.kind not in "iub"):
            raise ValueError("a subset takes a slice, a list of indices or one boolean a row")
        if not len(chosen := self.rows[wanted] if wanted.size else self.rows[:0]):
            raise ValueError("the subset has no rows")
        counts = None if self.counts is None else self.counts[wanted]
        if wanted.dtype.kind == "b" or (chosen[1:] > chosen[:-1]).all():
            return Dataset(self.schema, self.store, chosen, None, self.declared, counts)
        return self._copied(chosen, counts)

    def detached(self) -> "Dataset":
        """The same rows in arrays of their own, which is quicker for a small part of a table."""
        return self._copied(self.rows, self.counts)

    def _copied(self, rows: Ints, counts: Ints | None) -> "Dataset":
        store = self.store
        copied = Store(store.x.take(rows, axis=1), store.y[rows], store.weights[rows])
        return Dataset(
            self.schema,
            copied.read_by(self.schema),
            np.arange(len(rows)),
            None,
            self.declared,
            counts,
        )

    def adapted(self) -> "Dataset":
        """The same rows, under their task as it is once it has learnt from them."""
        target = self.schema.target
        return self.under(target.adapted(self.y, self.weights)) if target.adapts else self

    def under(self, target: "Task") -> "Dataset":
        """The same rows under a task that encodes and weighs them alike, so nothing is checked."""
        if target is self.schema.target:
            return self
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__, schema=evolve(self.schema, target=target))
        return twin

    def without(self, names: Iterable[str]) -> "Dataset":
        """The same rows with some features left out."""
        dropped = {self.schema.position(name) for name in names}
        if not dropped:
            return self
        schema, store = self.schema, self.store
        width = len(schema.columns) + len(schema.left_out)
        origins = [origin for origin in range(width) if origin not in schema.left_out]
        left_out = tuple(sorted([*schema.left_out, *(origins[at] for at in dropped)]))
        rest = [at for at in range(len(schema.columns)) if at not in dropped]
        schema = evolve(schema, columns=[schema.columns[at] for at in rest], left_out=left_out)
        is_run = rest and rest[-1] - rest[0] == len(rest) - 1  # as when an identifier comes first
        x = store.x[rest[0] : rest[-1] + 1] if is_run else store.x[rest]
        return evolve(self, schema=schema, store=Store(x, store.y, store.weights).read_by(schema))

    def _own(self, array: Floats) -> Floats:
        return read_only(array[self.rows])

    def __len__(self) -> int:
        return len(self.rows)

    def __reduce__(self) -> tuple[Any, ...]:
        return Dataset, astuple(self, recurse=False)

    def __repr__(self) -> str:
        target = self.schema.target
        return (
            f"Dataset({counted(self.n_rows, 'row')}, "
            f"{counted(len(self.schema.columns), 'feature')}, {target.task} of {target.name!r})"
        )


def _are_integers(values: object) -> bool:
    return isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "iu"


def _check_codes(store: Store, schema: Schema) -> None:
    """Refuse arrays that this schema cannot have encoded."""
    x, y, weights, target = store.x, store.y, store.weights, schema.target
    width = len(target.columns)
    shapes = (len(schema.columns), len(y)), (len(y),) + (width,) * (width > 1), (len(y),)
    if (x.shape, y.shape, weights.shape) != shapes or {x.dtype, y.dtype, weights.dtype} != {
        np.dtype(np.float64)
    }:
        raise ValueError(
            "this schema has other columns than the dataset; use without() or dataset()"
        )
    if not (np.isfinite(y).all() and np.isfinite(weights).all() and weights.min() > 0):
        raise ValueError("a dataset's targets and weights must be finite, and its weights above 0")
    pairs = zip(schema.columns, x, strict=True)
    coded = [(c.name, c.levels, own) for c, own in pairs if c.kind in ("category", "ordered")]
    for name, levels, codes in coded + [(target.name, target.classes, y)] * bool(target.classes):
        if ((codes < 0) | (codes >= len(levels)) | (codes % 1 > 0)).any():
            raise ValueError(
                f"column {name!r} holds values that are not among this schema's levels"
            )


def check_dataset(data: object) -> None:
    """Refuse a raw table where a dataset is needed."""
    if not isinstance(data, Dataset):
        raise TypeError(
            f"expected a Dataset, not {type(data).__name__}; make one with dataset(table, target)"
        )
