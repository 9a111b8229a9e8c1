"""Fewer and shorter rules that give every possible row the same class."""

import math
from collections.abc import Sequence
from operator import mul
from typing import Any

import numpy as np
from attrs import evolve

from weakestlink._engine.deferring import collecting_later
from weakestlink.data.dataset import Dataset
from weakestlink.data.reading import Level
from weakestlink.data.tables import Table
from weakestlink.rules.conditions import Condition
from weakestlink.rules.covering import Box, boxes_of, cover, is_minimal
from weakestlink.rules.extraction import extract_rules
from weakestlink.rules.measuring import remeasure
from weakestlink.rules.rule import Rule, Rules, RulesOrFit, rules_of
from weakestlink.tasks.means import reweighing
from weakestlink.tasks.task import Task
from weakestlink.tree.tree import Tree

MOST_RULES = 20_000
MOST_TERMS = 2_000_000
"""A condition is one term, or on a category as many as that has levels."""
_COULD_BE_SHORTER = "Some conditions only keep the row counts exact; shorten with data= drops them."


@collecting_later()
def shorten(
    rules: RulesOrFit | Tree, label: Level | None = None, *, data: Dataset | Table | None = None
) -> Rules:
    """Merged rules for the class `label`, without needless conditions, and `otherwise` last.

    The first rule that a row meets gives the tree's own class, whatever the row. `label` is by
    default the class of interest. With more than two classes, the others' rules follow, and the
    class with the most leaves is left to `otherwise`.

    A rule's figures are those of the training rows that meet it first. A tree knows its rows only
    by the leaf, so a condition stays if dropping it would divide a leaf between two rules. Given
    `data`, those go too, and the figures are measured on `data`.

    >>> from weakestlink import dataset, grow
    >>> data = dataset({"a": [0, 0, 0, 0, 1, 1], "b": [0, 0, 0, 1, 0, 1], "y": list("nnnyyy")}, "y")
    >>> print(shorten(grow(data), "y"))
    1. IF a >= 0.5
       THEN y = y in 100.0% (2 rows, lift 2.0)
    2. IF b >= 0.5
       THEN y = y in 100.0% (1 row, lift 2.0)
    3. OTHERWISE
       THEN y = y in 0.0% (3 rows, lift 0.00)
    ...
    """
    if isinstance(rules, Tree):
        _check_count(rules.n_leaves)
        is_binary = len(rules.schema.target.classes) == 2
        rules = extract_rules(rules, positive=label if is_binary else None)
    _check(rules := rules_of(rules))
    target = rules.schema.target
    label = rules.positive if label is None else label
    label = target.classes[-1 if label is None else target.index(label)]
    leaves = sorted(rules, key=lambda rule: rule.number)
    if data is not None:  # a rule may then hold parts of leaves, of which nothing is expected
        leaves = [evolve(leaf, expected=None) for leaf in leaves]
    boxes = boxes_of(leaves, rules.schema)
    _check_complete(boxes)

    by_class: dict[Level, list[int]] = {}
    for position, (leaf, box) in enumerate(zip(leaves, boxes, strict=True)):
        if all(box.values()):  # an edited tree may have leaves that no row can reach
            by_class.setdefault(leaf.prediction, []).append(position)
    *written, last = sorted(by_class, key=lambda each: (each != label, len(by_class[each])))
    rest = sum(1 << position for positions in by_class.values() for position in positions)
    short: list[Rule] = []
    notes = set() if label in by_class else {f"No leaf predicts {label!r}."}
    for each in written:
        own = sum(1 << position for position in by_class[each])
        rest ^= own
        for box, taken in cover(boxes, own, rest, may_cut=data is not None):
            if not is_minimal(box, rest):
                notes.add(_COULD_BE_SHORTER)
            conditions = tuple(axis.condition(cells) for axis, cells in box.items())
            short.append(_pooled(len(short) + 1, conditions, [leaves[at] for at in taken], target))
    otherwise = _pooled(len(short) + 1, (), [leaves[at] for at in by_class[last]], target)
    rules = evolve(
        rules, rules=tuple(short), otherwise=otherwise, notes=(*rules.notes, *sorted(notes))
    )
    return rules if data is None else remeasure(rules, data)


def _pooled(
    number: int, conditions: tuple[Condition, ...], leaves: Sequence[Rule], target: Task
) -> Rule:
    """One rule for the rows of some leaves, which all predict and report on the same class."""
    first, supports = leaves[0], [leaf.support for leaf in leaves]
    if len(leaves) == 1 or not any(supports):
        return evolve(first, number=number, conditions=conditions)

    def mean(figures: Sequence[Any], weights: Sequence[float] = supports) -> Any:
        return (
            None if None in figures else math.fsum(map(mul, weights, figures)) / math.fsum(weights)
        )

    probabilities = np.array([leaf.probabilities for leaf in leaves])
    trained = (supports * reweighing(target, probabilities)).tolist()
    return Rule(
        number,
        conditions,
        first.prediction,
        sum(leaf.n_rows for leaf in leaves),
        math.fsum(supports),
        mean([leaf.lift for leaf in leaves]),
        tuple(mean(each, trained) for each in probabilities.T.tolist()),
        first.about,
        mean([leaf.rate for leaf in leaves]),
        expected=mean([leaf.expected for leaf in leaves]),
    )


def _check(rules: Rules) -> None:
    schema = rules.schema
    if not schema.target.classes:
        raise ValueError(
            f"shorten needs classes, but target {schema.target.name!r} is a number; "
            "prune the tree for fewer rules"
        )
    if rules.otherwise is not None:
        raise ValueError("these rules end in an otherwise already; shorten the tree's own rules")
    if any(rule.interval is not None or rule.rate is None for rule in rules):
        raise ValueError("these rules were measured afresh; shorten first, and then remeasure")
    _check_count(len(rules))
    sizes = {column.name: len(column.levels) or 1 for column in schema.columns}
    terms = sum(sizes.get(condition.column, 1) for rule in rules for condition in rule.conditions)
    if terms > MOST_TERMS:
        raise ValueError(
            f"shorten takes at most {MOST_TERMS:,} conditions, counting each level of a category, "
            f"and these rules have {terms:,}; prune the tree first"
        )


def _check_count(count: int) -> None:
    if count > MOST_RULES:
        raise ValueError(
            f"shorten takes at most {MOST_RULES:,} rules, not {count:,}; prune the tree first"
        )


def _check_complete(boxes: Sequence[Box]) -> None:
    """Rules that do not overlap leave no row out just if their cells add up to all there are."""
    sizes = {axis: axis.everything.bit_length() for box in boxes for axis in box}
    whole = math.prod(sizes.values())
    volumes = (
        whole
        // math.prod(map(sizes.__getitem__, box))
        * math.prod(map(int.bit_count, box.values()))
        for box in boxes
    )
    if sum(volumes) != whole:
        raise ValueError(
            "shorten needs all of a tree's rules, so that every row meets exactly one; "
            "shorten first, and then filter"
        )
