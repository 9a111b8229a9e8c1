"""The task of a plain column: classes, or a number."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from weakestlink.data.cells import Cells
from weakestlink.data.reading import Level
from weakestlink.data.roles import refuse_gaps
from weakestlink.tasks.classification import Classification
from weakestlink.tasks.regression import Regression
from weakestlink.tasks.task import Task

PlainTask: TypeAlias = Literal["classification", "regression"]

_MOST_AMBIGUOUS = 20


def Target(
    name: str,
    classes: Iterable[Level] = (),
    class_weights: tuple[float, ...] | None = None,
    costs: tuple[tuple[float, ...], ...] | None = None,
) -> Task:
    """The task of a schema made by hand: one of the sorted `classes`, or without any a number.

    `class_weights` multiply the weight of each class's rows, and `costs[true][predicted]` is the
    loss matrix.
    """
    classes = tuple(classes)
    return Classification(name, classes, class_weights, costs) if classes else Regression(name)


def task_of(cells: Cells, said: PlainTask | None) -> Task:
    """The task that the user `said`, or else the one that the column shows."""
    if said not in (None, "classification", "regression"):
        raise ValueError(f"task must be 'classification' or 'regression', not {said!r}")
    refuse_gaps(cells, "target")
    if cells.content == "dates":
        raise ValueError(f"target {cells.name!r} holds dates; turn them into numbers or text")
    is_number = (said or _evident_task(cells)) == "regression"
    return Regression(cells.name) if is_number else Classification(cells.name)


def _evident_task(cells: Cells) -> PlainTask:
    if cells.content != "numbers" or cells.levels is not None:
        return "classification"
    if len(set(cells.values[:64].tolist())) > _MOST_AMBIGUOUS:  # spares sorting them all
        return "regression"
    distinct = np.unique(cells.values).tolist()
    if len(distinct) == 2:
        return "classification"
    if 2 < len(distinct) <= _MOST_AMBIGUOUS and all(value % 1 == 0 for value in distinct):
        raise ValueError(
            f"target {cells.name!r} has {len(distinct)} distinct whole numbers, which could be "
            "classes or amounts; say task='classification' or task='regression'"
        )
    return "regression"
