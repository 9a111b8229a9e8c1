"""Read rules off a tree."""

import math
from collections.abc import Iterable, Iterator
from itertools import repeat
from typing import Any

import numpy as np
from attrs import fields

from weakestlink._engine.deferring import collecting_later
from weakestlink._engine.passes import shrunk
from weakestlink.bulk import maker
from weakestlink.data.reading import Level
from weakestlink.measures import MOMENTS
from weakestlink.numerics import Floats, Ints, check_amount
from weakestlink.rules.conditions import Condition, Interval, anything, divide, share_out
from weakestlink.rules.rule import Rule, Rules
from weakestlink.tasks.means import unweighed
from weakestlink.tasks.task import Task
from weakestlink.tree.interest import interest_of, positive_of, reported_by
from weakestlink.tree.packing import children_by_level, read_stats, split_at
from weakestlink.tree.tree import Tree, TreeOrFit, tree_of

_FIGURES = ("prediction", "lift", "probabilities", "about", "rate")
_DEFAULTS = {each.name: repeat(each.default) for each in fields(Rule)}
_UNASKED = Interval("", None, None, True)


@collecting_later()
def extract_rules(
    tree: TreeOrFit, *, positive: Level | None = None, strength: float | None = None
) -> Rules:
    """One rule for each leaf, with at most one condition on each column.

    With two classes every rule reports the rate of `positive`: by default the class that is 1, yes
    or true, or else the rarer. With more, each reports on the class that it predicts, unless
    `positive` is given.

    With a `strength`, by default a fit's cross-validated one, each rule's `expected` is its rate or
    mean once the tree is shrunk by that.

    >>> from weakestlink import dataset, grow
    >>> rules = extract_rules(grow(dataset({"x": [1, 2, 3], "y": ["a", "b", "c"]}, "y")))
    >>> rules[1].conditions
    (Interval(column='x', low=1.5, high=2.5, missing=True),)
    """
    strength = getattr(tree, "strength", None) if strength is None else strength
    tree, positive = tree_of(tree), positive_of(tree, positive)
    target, at, about = tree.schema.target, tree.is_leaf.nonzero()[0], reported_by(tree, positive)
    rules = rules_at(tree, at, about, range(1, len(at) + 1), _conditions(tree), strength)
    interest = interest_of(tree, positive) if about is None else about
    return Rules(tuple(rules), tree.schema, None if interest is None else target.classes[interest])


def rules_at(
    tree: Tree,
    at: Ints,
    about: int | None,
    numbers: Iterable[int],
    conditions: Iterable[tuple[Condition, ...]],
    strength: float | None = None,
) -> list[Rule]:
    """What the nodes `at` conclude as leaves, reporting on the class with the index `about`."""
    target, values, sums = tree.schema.target, tree.values.take(at, 0), tree.sums.take(at, 0)
    labels, every = None if tree.labels is None else tree.labels[at], unweighed(target, tree.values)
    real = values if target.class_weights is None else every[at]
    figures: dict[str, Any] = {**_DEFAULTS, "number": numbers, "conditions": conditions}
    figures.update(zip(_FIGURES, target.rule_figures(real, labels, every[0], about), strict=False))
    if real is not values:
        figures["probabilities"] = map(tuple, values.tolist())
    weights = target.plain_weights(tree.sums, tree.weights)
    figures["n_rows"] = tree.row_counts[at].tolist()
    figures["support"] = (weights[at] / weights[0]).tolist()
    if has_evidence(target):
        figures["evidence"] = list(map(target.evidence, read_stats(tree.packed, at)))
    elif labels is not None and np.count_nonzero(
        values != sums / np.maximum(tree.weights[at], 1e-300)[:, None]
    ):
        figures["evidence"] = _real_counts(tree, at, real, labels if about is None else about)
    if tree.criterion.statistics == MOMENTS:
        figures["spread"] = _spreads(sums).tolist()
    if strength is not None:
        check_amount("strength", strength)
        expected = shrunk(tree.packed, every, strength).take(at, 0) if strength else real
        figures["expected"] = target.headline(expected, labels, about).tolist()
    return list(map(maker(Rule), *figures.values()))


def has_evidence(target: Task) -> bool:
    """Whether a task has words of its own for what a prediction rests on."""
    return type(target).evidence is not Task.evidence


def _real_counts(tree: Tree, at: Ints, rates: Floats, about: Ints | int) -> list[str]:
    """How many rows have the class, where rows weigh 1 and a smoothed rate does not tell."""
    counts, sizes = tree.sums[at] / (tree.schema.target.class_weights or 1.0), tree.row_counts[at]
    if not (np.allclose(counts, counts.round()) and np.allclose(counts.sum(axis=1), sizes)):
        return [""] * len(at)
    own, told = (each[np.arange(len(at)), about] for each in (counts, rates * sizes[:, None]))
    pairs = zip(own.tolist(), np.abs(own - told).tolist(), strict=True)
    return [f"{round(count):,} of that class" if gap > 1e-6 else "" for count, gap in pairs]


def _spreads(moments: Floats) -> Floats:
    weights, first, second = moments.T
    weights = np.where(weights > 0, weights, np.inf)
    return np.asarray(np.sqrt(np.maximum(second / weights - (first / weights) ** 2, 0)))


def _conditions(tree: Tree) -> Iterator[tuple[Condition, ...]]:
    """The conditions of each leaf, left to right, in the order that its path first meets them."""
    packed, columns = tree.packed, tree.schema.columns
    cuts, gaps_go = packed.nodes["threshold"].tolist(), packed.nodes["missing"].tolist()
    met: dict[int, Any] = {}
    waiting, interval = [met], maker(Interval)
    for index, position in enumerate(packed.nodes["column"].tolist()):
        if position < 0:
            yield tuple(met.values())
            met = waiting.pop()
            continue
        column, cut, old = columns[position], cuts[index], met.get(position, _UNASKED)
        if (  # the common case of `divide`, without building the split
            column.kind == "number"
            and cut < math.inf
            and type(old) is Interval
            and (old.low is None or old.low < cut)
            and (old.high is None or cut < old.high)
        ):
            waiting.append(second := met.copy())
            gap = gaps_go[index] != index + 1
            met[position] = interval(column.name, old.low, cut, old.missing and not gap)
            second[position] = interval(column.name, cut, old.high, old.missing and gap)
            continue
        old = anything(column) if old is _UNASKED else old
        if cut != cut:  # the same for subsets of levels
            child_of = children_by_level(packed, column, index)
            met[position], *later = share_out(old, child_of, packed.children(index), gaps_go[index])
        else:
            split = split_at(packed, column, index, cut, gaps_go[index])
            met[position], *later = divide(old, split, column)
        for part in reversed(later):
            waiting.append({**met, position: part})
