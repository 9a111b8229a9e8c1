"""Grow a tree."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias, TypedDict, Unpack

from weakestlink._engine.growing.buffers import SPLIT
from weakestlink._engine.packed import Packed
from weakestlink.data.dataset import Dataset, check_dataset
from weakestlink.data.reading import Level
from weakestlink.growth.choosing import ask_chooser
from weakestlink.growth.finishing import finish
from weakestlink.growth.grids import Step
from weakestlink.growth.plan import Plan, make_plan
from weakestlink.growth.schedules import grow_asking, grow_best_first, grow_freely
from weakestlink.growth.sites import Chooser, Site
from weakestlink.growth.stop_steps import needs_python
from weakestlink.growth.stopping import Predicate, never
from weakestlink.growth.summing import with_summaries
from weakestlink.growth.workspace import prepare
from weakestlink.measures import Measure
from weakestlink.measures.split_scores import node_measure
from weakestlink.tree.monotony import UNBOUNDED, Bounds
from weakestlink.tree.rebuilding import rebuild
from weakestlink.tree.splits import Split
from weakestlink.tree.tree import Tree
from weakestlink.wording import suggestion

Grower: TypeAlias = Callable[[Dataset], Tree]


class GrowOptions(TypedDict, total=False):
    """The options of `grow`, for functions that pass them on."""

    criterion: Measure | None
    stop: Predicate
    min_leaf: float
    levels: Literal["exact", "pooled"]
    cut: Literal["round", "whole", "midpoint"]
    round_to: Mapping[str, Step] | None
    monotone: Mapping[str, int] | None
    positive: Level | None
    max_leaves: int | None
    max_splits: int | None
    max_features: int | None
    seed: int
    multiway: bool
    gain_ratio: bool
    first: str | Sequence[str]
    chooser: Chooser | None


def grow(
    data: Dataset,
    *,
    criterion: Measure | None = None,
    stop: Predicate = never,
    min_leaf: float = 1,
    levels: Literal["exact", "pooled"] = "exact",
    cut: Literal["round", "whole", "midpoint"] = "round",
    round_to: Mapping[str, Step] | None = None,
    monotone: Mapping[str, int] | None = None,
    positive: Level | None = None,
    max_leaves: int | None = None,
    max_splits: int | None = None,
    max_features: int | None = None,
    seed: int = 0,
    multiway: bool = False,
    gain_ratio: bool = False,
    first: str | Sequence[str] = (),
    chooser: Chooser | None = None,
) -> Tree:
    """Split each node by an exact search, until it is pure, cannot be split, or `stop` says so.

    `criterion` is a measure, by default Gini or squared error, or a `split_score`. Every leaf keeps
    `min_leaf` rows or, if that is below 1, that share of the rows. A `cut` is a round number in the
    middle half of the gap between two values, or their midpoint; "whole" is "round", but with no
    fractions in a column of whole numbers. `round_to` searches only the multiples of a step for
    some columns, or the starts of each "day", "month", "quarter" or "year".

    `monotone` gives some columns a direction: as one rises, the prediction never falls (1) or never
    rises (-1). With classes that is the rate of `positive`, by default the class of interest.

    With `levels="pooled"`, a category of over 12 levels is not rewarded for its noise: levels that
    chance can explain stay together, in the child that unseen labels take.

    `max_leaves` and `max_splits` are budgets, spent on the largest gain first. `max_features`
    columns are drawn at each node, from `seed` and the node's place alone. `multiway` gives each
    level of a category its own child, and `gain_ratio` chooses among columns as C4.5 does. `first`
    names the column to split on at each of the first depths, wherever it can be split.

    A `chooser` is a function from a `Site` to its split, to the name of a column whose best split
    it takes, or to None for a leaf. It is asked wherever some column can be split.

    Takes time in proportion to rows x columns x depth.

    >>> from weakestlink import dataset
    >>> grow(dataset({"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}, "y")).root.split
    Cut(column='x', threshold=2.5, missing=0)
    """
    plan = make_plan(data, locals())
    return grow_part(plan, plan.data, 0, plan.seed)


def root_site(data: Dataset, **options: Unpack[GrowOptions]) -> Site:
    """The root of the tree that `grow` would make with these options, about to be split.

    Only the options of the search matter: a stopping rule, a budget or a chooser is not asked.

    >>> from weakestlink import dataset
    >>> site = root_site(dataset({"x": [1, 2, 3], "y": ["a", "b", "b"]}, "y"))
    >>> site.children(site.proposals[0].split)
    (Site(1 row, depth 1), Site(2 rows, depth 1))
    """
    plan = plan_of(data, options)
    return Site(plan, plan.data, data.rows, 0, plan.seed)


def plan_of(data: Dataset, options: Mapping[str, Any]) -> Plan:
    """What `grow` would set out to do with these options."""
    defaults = grow.__kwdefaults__ or {}
    for name in options.keys() - defaults.keys():
        raise TypeError(f"grow has no option {name!r}; {suggestion(name, defaults)}")
    return make_plan(data, {**defaults, **options})


def grow_part(plan: Plan, data: Dataset, depth: int, seed: int, bounds: Bounds = UNBOUNDED) -> Tree:
    """The subtree over some of the plan's rows, whose node has this depth, seed and bounds."""
    packed, chosen = grow_packed(plan, data, depth, seed, bounds)
    return rebuild(
        Tree(
            packed,
            plan.schema,
            plan.criterion,
            data.schema.target.risk(node_measure(plan.criterion)),
        ),
        chosen,
    )


def grow_packed(
    plan: Plan, data: Dataset, depth: int, seed: int, bounds: Bounds = UNBOUNDED
) -> tuple[Packed, dict[int, Split]]:
    """The same as arrays, and by their indices the splits that a chooser wrote itself."""
    own: dict[int, Split] = {}
    decide = plan.chooser and partial(ask_chooser, plan.chooser, own)
    space = prepare(plan, data, depth, seed, decide, bounds)
    asked = plan.stop if needs_python(plan.steps) else None
    if min(plan.leaves, plan.splits) < math.inf:
        grow_best_first(space, asked, leaves=plan.leaves, splits=plan.splits)
    elif asked is not None:
        grow_asking(space, asked)
    else:
        grow_freely(space)
    rows, slots, sums, width = space.work.rows, space.work.slots, space.work.sums, len(space.scale)
    del space  # its sorted columns are most of the memory
    used = (slots["state"] >= SPLIT).nonzero()[0]
    made = {int(used.searchsorted(at)): own[at] for at in own if slots["state"][at] == SPLIT}
    slots, sums = slots.take(used), sums.take(used, axis=0)[:, :width].copy()
    packed = finish(plan, data.store.x, rows, slots, used.searchsorted(slots["parent"]), sums)
    return with_summaries(data, packed, rows, slots["stop"] - slots["start"]), made


def auto_min_leaf(data: Dataset) -> int:
    """A small minimum leaf for a tree that will be pruned.

    It is 7 rows, or 3 with more than two classes, and never over a twentieth of the table.
    """
    check_dataset(data)
    most = 3 if len(data.schema.target.classes) > 2 else 7
    return min(most, max(1, data.n_rows // 20))
