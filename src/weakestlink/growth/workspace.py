"""Set up the buffers in which one tree grows, and run the kernel over them."""

from collections.abc import Callable
from itertools import accumulate

import numpy as np
from attrs import frozen

from weakestlink._engine.growing import buffers
from weakestlink._engine.growing.buffers import Scratch, Source, Work, make_scratch
from weakestlink._engine.growing.loop import advance
from weakestlink._engine.growing.pooling import MOST_UNPOOLED
from weakestlink._engine.growing.roots import plant
from weakestlink.data.dataset import Dataset
from weakestlink.growth.binning import binned
from weakestlink.growth.grids import sorted_by_cells
from weakestlink.growth.plan import Plan
from weakestlink.growth.summing import describe_rows
from weakestlink.measures.compiling import reads_squares, scorer, split_scorer, undefined
from weakestlink.measures.split_scores import SplitScore
from weakestlink.numerics import Array, Floats, Ints, check_count, copied
from weakestlink.threads import stop_if_cancelled
from weakestlink.tree.monotony import UNBOUNDED, Bounds, directions_of


@frozen(slots=False, eq=False, repr=False)
class Bundle(Dataset):
    """Several subsets of a table, of these `sizes`, end to end. Each grows a tree of its own.

    With `seeds`, each tree draws its columns from its own.
    """

    sizes: tuple[int, ...] = ()
    seeds: tuple[int, ...] = ()


@frozen
class Workspace:
    """The buffers in which the rows of `data` grow. `scratch` belongs to the thread that made them.

    `decide`, if there is one, gives splits to the slots that wait for a chooser.
    """

    plan: Plan
    data: Dataset
    scale: Floats
    least_stored: int
    roots: list[int]
    source: Source
    work: Work
    scratch: Scratch
    decide: "Callable[[Workspace, Ints], None] | None"

    def size(self, slot: int) -> int:
        """The number of stored rows in a node."""
        slots = self.work.slots
        return int(slots["stop"].item(slot) - slots["start"].item(slot))

    def extent(self, slot: int) -> int:
        """The slot after the last that a node's subtree may use."""
        return slot + buffers.capacity(self.size(slot), self.least_stored)

    def find(self, state: int, slot: int, end: int) -> Ints:
        """The slots of a range that are in this state."""
        return np.flatnonzero(self.work.slots["state"][slot:end] == state) + slot

    def run(self, slot: int, end: int, *, pause: bool, scratch: Scratch | None = None) -> None:
        """Advance over a range of slots."""
        self._advance(slot, end, pause, scratch or self.scratch)
        while self.decide and len(waiting := self.find(buffers.UNDECIDED, slot, end)):
            self.decide(self, waiting)
            slot, end = waiting.item(0), self.extent(waiting.item(-1))
            self._advance(slot, end, pause, self.scratch)

    def _advance(self, slot: int, end: int, pause: bool, scratch: Scratch) -> None:
        while slot < end:
            stop_if_cancelled()
            slot = advance(self.source, self.work, scratch, slot, end, pause)
            self.check(scratch)

    def check(self, scratch: Scratch) -> None:
        """Refuse a criterion that gave no number."""
        if scratch.job["undefined"][0]:
            raise undefined(self.plan.criterion)

    def new_scratch(self, job: Array) -> Scratch:
        """Buffers for another thread, from a job that is not at work."""
        return make_scratch(job, self.scale, self.source, self.work, self.data.schema.most_levels)


def prepare(
    plan: Plan,
    data: Dataset,
    depth: int,
    seed: int,
    decide: Callable[[Workspace, Ints], None] | None = None,
    limits: Bounds = UNBOUNDED,
) -> Workspace:
    """Buffers that hold the rows of `data` in a new root, or in one for each part of a bundle."""
    check_count("depth", depth, least=0)  # a site can be evolved, and kernels trust what they get
    if data.schema is not plan.data.schema and data.schema != plan.data.schema:
        raise ValueError("a site's rows must be of the table that its options were checked against")
    criterion, in_order = plan.criterion, sorted_by_cells(data.store, plan.grids)
    may_count = len(data.schema.target.classes) <= buffers.MOST_FEW_CLASSES
    stored, *bins = binned(data.store, in_order, may_count=may_count)
    features = _features(plan, stored)
    search = features, plan.steps, np.array(plan.first, np.int64), *bins
    source, job = describe_rows(data, criterion, search, reads_squares=reads_squares(criterion))
    n_rows, width = len(data), job["width"].item()
    least = plan.min_leaf if data.counts is None else 1
    sizes = data.sizes if isinstance(data, Bundle) else (n_rows,)
    *roots, n_slots = accumulate((buffers.capacity(size, least) for size in sizes), initial=0)
    bounds = np.array([0, *accumulate(sizes)])
    rows, sides, moves, spare = np.empty((4, n_rows), np.uint32)
    rows[:] = data.rows
    slots, sums = np.zeros(n_slots, buffers.SLOT), np.zeros((n_slots, width + width % 2))
    shared = in_order.entries
    entries = np.empty((len(shared) - source.codes.shape[1], n_rows + 1), np.uint32)
    stats, noise = buffers.room_for_stats(job, n_rows), np.empty((n_rows * plan.pools, 3))
    work = Work(entries, rows, sides, moves, spare, stats, noise, slots, sums)
    room = np.empty((2, shared.shape[1] + 1), np.uint32)
    plant(features, shared, bounds, np.array(roots), depth, seed, room, work)
    if isinstance(data, Bundle) and data.seeds:
        slots["seed"][roots] = data.seeds

    settings = job[0]
    settings["scorer"] = settings["measure"] = scorer(criterion, width)
    settings["min_leaf"], settings["least_stored"] = plan.min_leaf, least
    settings["max_features"], settings["multiway"] = plan.max_features, plan.multiway
    settings["weights_follow"] = plan.pools and data.store.weights_follow_target
    settings["gain_ratio"], settings["has_chooser"] = plan.gain_ratio, decide is not None
    if isinstance(criterion, SplitScore):
        settings["scorer"] = split_scorer(criterion, width)
        settings["has_score"] = settings["may_forbid"] = True
    if plan.monotone:
        features["direction"], positive = directions_of(plan.schema), plan.monotone.positive
        settings["about"] = 1 if positive is None else data.schema.target.index(positive)
        settings["is_bounded"], (slots["low"][roots], slots["high"][roots]) = True, limits
    may_fail = plan.pools and (plan.monotone is not None or settings["may_forbid"])
    settings["compares_columns"] = plan.gain_ratio or may_fail
    if depth:
        settings["whole_weight"], settings["whole_risk"] = plan.whole
    scale = data.schema.target.growth_scale(width)
    scratch = make_scratch(job, scale, source, work, data.schema.most_levels)
    return Workspace(plan, data, scale, least, roots, source, work, scratch, decide)


def _features(plan: Plan, stored: Array) -> Array:
    """What the search knows of each column."""
    schema, features = plan.data.schema, copied(stored)
    features["unordered"] = schema.unordered
    if plan.pools:
        has_many = [len(column.levels) > MOST_UNPOOLED for column in schema.columns]
        features["is_pooled"] = schema.unordered & has_many
    return features
