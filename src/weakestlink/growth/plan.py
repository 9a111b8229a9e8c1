"""The options of one growth, checked against its table."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from attrs import evolve, frozen

from weakestlink._engine.growing.pooling import MOST_UNPOOLED
from weakestlink.data.dataset import Dataset, check_dataset
from weakestlink.data.schema import Monotone, Schema
from weakestlink.growth.directions import monotone_of
from weakestlink.growth.grids import Grid, grids_of
from weakestlink.growth.stop_steps import program
from weakestlink.growth.stopping import Predicate, alternatives, name_of
from weakestlink.growth.summing import add_up
from weakestlink.measures import Measure
from weakestlink.measures.split_scores import SplitScore, node_measure
from weakestlink.numerics import Array, cached_property, check_count
from weakestlink.tree.importance import growth_weight
from weakestlink.tree.risks import impurities_and_gains
from weakestlink.tree.tree import Tree, check_measure


@frozen(slots=False, eq=False)
class Plan:
    """What `grow` was asked for, in the kernel's terms. `make_plan` makes one."""

    data: Dataset
    criterion: Measure
    stop: Predicate
    steps: Array
    chooser: Callable[[Any], Any] | None
    min_leaf: int
    pools: bool
    cut: str
    grids: dict[int, Grid]
    monotone: Monotone | None
    leaves: float
    splits: float
    max_features: int
    seed: int
    multiway: bool
    gain_ratio: bool
    first: Sequence[int]

    @property
    def reasons(self) -> tuple[str, ...]:
        """Why a node is a leaf, in the order of the kernel's codes."""
        least = f"min_leaf={self.min_leaf} rows a side"
        inseparable = "no column varies" if self.min_leaf == 1 else f"no split leaves {least}"
        if isinstance(self.criterion, SplitScore):
            inseparable += f", or {self.criterion} forbids them all"
        if self.monotone:
            inseparable += ", or monotone forbids them all"
        if self.grids:
            inseparable += ", on the grid of round_to"
        if self.pools:
            inseparable += ", but for levels that differ by chance"
        return (
            "pure",
            inseparable,
            "the budget was spent",
            str(getattr(self.chooser, "reason", "the chooser made it a leaf")),
            f"the chosen split is forbidden, or does not leave {least}",
            *map(stopped_by, alternatives(self.stop)),
        )

    @cached_property
    def schema(self) -> Schema:
        """That of the tree, which holds its promise."""
        schema = self.data.schema
        return (
            schema if schema.monotone is self.monotone else evolve(schema, monotone=self.monotone)
        )

    @cached_property
    def whole(self) -> tuple[float, float]:
        """The weight and the risk of all the rows, of which gains are shares."""
        data, measure = self.data, node_measure(self.criterion)
        root = Tree(add_up(data, measure), data.schema, measure)
        weight = growth_weight(root)
        return weight, impurities_and_gains(root)[0].item() * weight


def make_plan(data: Dataset, options: dict[str, Any]) -> Plan:
    """Check every option of `grow`."""
    check_dataset(data)
    data = data.adapted()
    schema, criterion, first = data.schema, options["criterion"], options["first"]
    if isinstance(criterion, SplitScore):
        if options["multiway"]:
            raise ValueError(f"{criterion} scores two children, so it cannot grow with multiway")
        criterion = criterion.beside(schema.target.criterion)
    criterion = schema.target.criterion if criterion is None else criterion
    if (chooser := options["chooser"]) is not None and not callable(chooser):
        raise TypeError(f"chooser must be a function of a Site, not {chooser!r}")
    return Plan(
        data,
        check_measure(criterion, schema.target, role="criterion"),
        options["stop"],
        program(options["stop"], schema.target),
        chooser,
        min_leaf=min(rows_in_leaf(options["min_leaf"], data), 2**61),
        pools=_one_of(options, "levels", "exact", "pooled") == "pooled"
        and schema.most_levels > MOST_UNPOOLED,
        cut=_one_of(options, "cut", "round", "whole", "midpoint"),
        grids=grids_of(schema, options["round_to"]),
        monotone=monotone_of(data, criterion, options["monotone"], options["positive"]),
        leaves=_limit(options, "max_leaves", least=1),
        splits=_limit(options, "max_splits", least=0),
        max_features=int(min(_limit(options, "max_features", least=1), len(schema.columns))),
        seed=_count(options, "seed", least=0) % 2**63,
        multiway=bool(options["multiway"]),
        gain_ratio=bool(options["gain_ratio"]),
        first=[schema.position(name) for name in ([first] if isinstance(first, str) else first)],
    )


def rows_in_leaf(min_leaf: Any, data: Dataset) -> int:
    """`min_leaf` as a number of rows, which a share is rounded up to."""
    if isinstance(min_leaf, float | np.floating) and 0 < min_leaf < 1:
        return math.ceil(Fraction(str(min_leaf)) * data.n_rows)
    if isinstance(min_leaf, bool) or not isinstance(min_leaf, int | np.integer) or min_leaf < 1:
        raise ValueError(
            "min_leaf must be a whole number of at least 1, or a share between 0 and 1, "
            f"not {min_leaf!r}"
        )
    return int(min_leaf)


def stopped_by(rule: Predicate) -> str:
    """The reason of a leaf at which `rule` stopped growth."""
    return f"stopped by {name_of(rule)}"


def _count(options: dict[str, Any], name: str, *, least: int) -> int:
    check_count(name, options[name], least=least)
    return int(options[name])


def _limit(options: dict[str, Any], name: str, *, least: int) -> float:
    return math.inf if options[name] is None else _count(options, name, least=least)


def _one_of(options: dict[str, Any], name: str, *known: str) -> str:
    if options[name] not in known:
        raise ValueError(f"{name} must be {' or '.join(map(repr, known))}, not {options[name]!r}")
    return str(options[name])
