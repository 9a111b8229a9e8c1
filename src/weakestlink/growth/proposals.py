"""Each column's best split of a node. The kernel finds them; they become values only if read."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, overload

import numpy as np
from attrs import frozen

from weakestlink._engine.growing import buffers
from weakestlink._engine.growing.survey import Stumps, survey
from weakestlink._engine.packed import Packed
from weakestlink.bulk import maker
from weakestlink.data.schema import Schema
from weakestlink.growth.finishing import finish
from weakestlink.growth.workspace import Workspace
from weakestlink.measures import Stats
from weakestlink.numerics import Array, Ints
from weakestlink.tree.packing import Parts, read_parts, read_splits, read_stats
from weakestlink.tree.splits import Split


@frozen
class Proposal:
    """A column's best `split` of a node, its `gain`, and the stats of its `children`.

    The gain is the fall in the whole tree's mean impurity. For pooled levels it is what is left of
    that after chance is allowed for.
    """

    split: Split
    gain: float
    children: tuple[Stats, ...]


@frozen(slots=False, eq=False, repr=False)
class Survey:
    """What the kernel found in some nodes: each as a lone leaf at its `start`, then its stumps."""

    schema: Schema
    packed: Packed
    slots: Array
    rows: Array
    starts: list[int]

    @cached_property
    def leaves(self) -> list[Parts]:
        """The parts of each node as a leaf."""
        packed = self.packed
        labels = self.schema.target.decide(packed.values)
        return read_parts(packed, self.schema, labels, np.array(self.starts[:-1]))

    @cached_property
    def bests(self) -> dict[int, Proposal]:
        """The best proposal of each node by its stump's index. Most choosers read no other."""
        starts = np.array(self.starts)
        return self.read(starts[:-1][np.diff(starts) > 1] + 1)

    def read(self, stumps: Ints) -> dict[int, Proposal]:
        """The proposals at these indices."""
        nodes, firsts = self.packed.nodes, stumps + 1
        ways = nodes["end"][stumps] - firsts
        ends = ways.cumsum()
        at = np.arange(ways.sum()) + (firsts - ends + ways).repeat(ways)
        stats = tuple(read_stats(self.packed, at))
        children = map(stats.__getitem__, map(slice, (ends - ways).tolist(), ends.tolist()))
        splits, gains = read_splits(self.packed, self.schema, stumps), self.slots["gain"][stumps]
        found = map(maker(Proposal), splits, gains.tolist(), children)
        return dict(zip(stumps.tolist(), found, strict=True))


class Proposals(Sequence[Proposal]):
    """Those of one node of a survey, the best first. It reads and compares as a tuple."""

    def __init__(self, found: Survey, number: int) -> None:
        self.survey, self.number = found, number
        self.first, self.end = found.starts[number] + 1, found.starts[number + 1]

    @cached_property
    def by_stump(self) -> dict[int, Proposal]:
        """The proposals in their order, by their indices in the survey."""
        if not self:
            return {}
        slots = self.survey.slots
        rest = (
            self.first + (slots["state"][self.first : self.end] == buffers.SPLIT).nonzero()[0][1:]
        )
        rest = rest[np.lexsort((slots["column"][rest], -slots["gain"][rest]))]
        return {self.first: self[0], **self.survey.read(rest)}

    @cached_property
    def _all(self) -> tuple[Proposal, ...]:
        return tuple(self.by_stump.values())

    def stump_of(self, choice: Split | str) -> int | None:
        """The index of the proposal that has this very split, or this column."""
        if self and choice is self[0].split:
            return self.first
        if isinstance(choice, str):
            slots = self.survey.slots[self.first : self.end]
            position = self.survey.schema.position(choice)
            found = ((slots["column"] == position) & (slots["state"] == buffers.SPLIT)).nonzero()[0]
            return self.first + found.item() if len(found) else None
        read = self.__dict__.get("by_stump", {})
        return next((stump for stump, each in read.items() if each.split is choice), None)

    @overload
    def __getitem__(self, index: int) -> Proposal: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Proposal, ...]: ...
    def __getitem__(self, index: Any) -> Any:
        return self.survey.bests[self.first] if index == 0 and self else self._all[index]

    def __bool__(self) -> bool:
        return self.first < self.end

    def __len__(self) -> int:
        return len(self._all)

    def __iter__(self) -> Any:
        return iter(self._all)

    def __eq__(self, other: object) -> bool:
        return self._all == (other._all if isinstance(other, Proposals) else other)

    def __hash__(self) -> int:
        return hash(self._all)

    def __repr__(self) -> str:
        return repr(self._all)


def take_survey(space: Workspace, nodes: Ints) -> Survey:
    """Search every column of some slots that are not yet divided."""
    work, schema, width = space.work, space.data.schema, len(space.scale)
    sizes = work.slots["stop"][nodes] - work.slots["start"][nodes]
    n_categories, n_slots = int(schema.unordered.sum()), len(nodes) * (1 + 3 * len(schema.columns))
    if space.plan.multiway:
        n_slots += n_categories * int(np.minimum(sizes, schema.most_levels).sum())
    out = Stumps(
        np.zeros(n_slots, buffers.SLOT),
        np.zeros((n_slots, work.sums.shape[1])),
        np.empty(sizes.sum() * (n_categories + 1) + sizes.max(), np.uint32),
        np.empty((sizes.max(), work.stats.shape[1])),
        np.empty(len(nodes) + 1, np.int64),
    )
    survey(space.source, work, space.scratch, nodes, out)
    space.check(space.scratch)
    slots, sums = out.slots[: out.starts[-1]], out.sums[: out.starts[-1], :width].copy()
    parents = slots["parent"].astype(np.int64)
    packed = finish(space.plan, space.source.x, out.rows, slots, parents, sums)
    return Survey(schema, packed, slots, out.rows, out.starts.tolist())
