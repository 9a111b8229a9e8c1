"""From a table and its target to a `Dataset`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypedDict

import numpy as np

from weakestlink._engine.sorting import MOST_ROWS
from weakestlink.data.cells import Cells
from weakestlink.data.column import Column
from weakestlink.data.dataset import Dataset, Store
from weakestlink.data.encoding import describe
from weakestlink.data.features import NONE, read_features
from weakestlink.data.reading import Level
from weakestlink.data.roles import (
    Names,
    is_name,
    position_in,
    positions_in,
    read_role,
    read_weights_and_counts,
)
from weakestlink.data.schema import Schema
from weakestlink.data.tables import Table, is_unnamed, open_table
from weakestlink.numerics import Floats
from weakestlink.tasks.class_options import ByClass, Costs, with_class_options
from weakestlink.tasks.targets import PlainTask, task_of
from weakestlink.tasks.task import Task

_FEWEST_UNNAMED = 20
"""In fewer rows than this, a feature may equal the target by chance."""


class DatasetOptions(TypedDict, total=False):
    """The options of `dataset`."""

    weights: Any
    counts: Any
    task: PlainTask | None
    categorical: Names
    ordered: Mapping[str, Sequence[Level]]
    missing: Mapping[str, Sequence[Any]]
    ignore: Names
    class_weights: ByClass | Literal["balanced"] | None
    priors: ByClass | None
    costs: Costs | None


def dataset(
    table: Table,
    target: Any,
    *,
    weights: Any = None,
    counts: Any = None,
    task: PlainTask | None = None,
    categorical: Names = (),
    ordered: Mapping[str, Sequence[Level]] = NONE,
    missing: Mapping[str, Sequence[Any]] = NONE,
    ignore: Names = (),
    class_weights: ByClass | Literal["balanced"] | None = None,
    priors: ByClass | None = None,
    costs: Costs | None = None,
) -> Dataset:
    """Validate and encode a table.

    `target`, `weights` and `counts` are each a column's name or an array, and `target` may be a
    `Task`. A row stands for as many rows as its count, and is absent if that or its weight is 0.
    Without `task`, text, booleans and two-valued numbers are classes and other numbers are amounts.

    `categorical` names columns whose values have no order, `ordered` gives columns' levels in
    order, and `missing` their codes for no value. `class_weights` or `priors` reweigh the classes,
    and `costs[true][predicted]` is a loss matrix.

    >>> dataset({"age": [25, 40, None], "home": ["rent", "own", "own"], "bad": [1, 0, 0]}, "bad")
    Dataset(3 rows, 2 features, classification of 'bad')
    """
    columns = open_table(table)
    if not columns.n_rows:
        raise ValueError("the table has no rows")
    if columns.n_rows > MOST_ROWS:
        raise ValueError(f"the table has {columns.n_rows:,} rows; the limit is {MOST_ROWS:,}")
    row_weights, row_counts, kept = read_weights_and_counts(columns, weights, counts)
    ignored, unordered = positions_in(columns, ignore), positions_in(columns, categorical)
    sources = target.columns if isinstance(target, Task) else (target,)
    outcomes = [read_role(columns, source, "target") for source in sources]
    outcomes = outcomes if kept is None else [cells.take(kept) for cells in outcomes]
    if not isinstance(target, Task):
        is_unordered = is_name(target) and position_in(columns, target) in unordered
        target = task_of(outcomes[0], "classification" if is_unordered and not task else task)
    elif task is not None:
        raise ValueError(f"the target is a task already, {target!r}, so task= has nothing to say")
    target, y = target.learn(outcomes)
    totals = row_weights if row_counts is None else row_weights * row_counts
    target = with_class_options(
        target, y, totals, class_weights=class_weights, priors=priors, costs=costs
    )

    taken = positions_in(columns, filter(is_name, (*sources, weights, counts)))
    others = [at for at in range(len(columns.names)) if at not in taken]
    features = [at for at in others if at not in ignored]
    kinds, x = read_features(
        columns, features, kept, categorical=unordered, missing=missing, ordered=ordered
    )
    left_out = tuple(place for place, at in enumerate(others) if at in ignored)
    roles = (
        columns.names[position_in(columns, role)] if is_name(role) else None
        for role in (weights, counts)
    )
    schema = Schema(kinds, target, left_out, *roles)
    store = Store(x, y, row_weights).read_by(schema)
    declared = frozenset([*(columns.names[at] for at in unordered), *ordered])
    data = Dataset(schema, store, np.arange(len(y)), kept, declared, row_counts)
    is_apart = is_name(sources[0]) or is_unnamed(table)
    return data if is_apart else data.without(_copies_of(outcomes[0], kinds, x))


def _copies_of(target: Cells, columns: Sequence[Column], x: Floats) -> list[str]:
    """The features that an array is, as in `fit(frame, frame["y"].values)`."""
    if target.name != "target" and all(column.name != target.name for column in columns):
        return []
    own, values = describe(target)
    alike = np.flatnonzero((x[:, :_FEWEST_UNNAMED] == values[:_FEWEST_UNNAMED]).all(axis=1))
    return [
        column.name
        for at in alike.tolist()
        if ((column := columns[at]).kind, column.levels) == (own.kind, own.levels)
        and (column.name == own.name or len(values) >= _FEWEST_UNNAMED)
        and np.array_equal(x[at], values)
    ]
