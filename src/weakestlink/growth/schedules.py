"""The order in which nodes are split. Only a budget of leaves makes that order matter."""

import heapq
import math

import numpy as np

from weakestlink._engine.growing.buffers import APPROVED, LEAF, OVER_BUDGET, PROPOSED, STOPPED
from weakestlink.growth.stopping import Candidate, Predicate, alternatives
from weakestlink.growth.workspace import Workspace
from weakestlink.numerics import TOLERANCE, Ints
from weakestlink.threads import spread, thread_count

_CELLS_FOR_THREADS = 100_000
_MOST_ROUNDS = 8


def grow_freely(space: Workspace) -> None:
    """Grow until the compiled stopping rule says no; a large tree's subtrees share the cores."""
    slots = space.work.slots
    cells = len(space.work.rows) * len(space.source.features)
    if cells < _CELLS_FOR_THREADS or (n_threads := thread_count()) == 1:
        space.run(0, len(slots), pause=False)
        return

    def split(slot: int, *, pause: bool) -> None:
        slots["state"][slot] = APPROVED
        space.run(slot, space.extent(slot), pause=pause, scratch=space.new_scratch())

    space.run(0, len(slots), pause=True)
    share = len(space.work.rows) // (2 * n_threads)
    waiting = _proposed_among(space, [0])
    for _ in range(_MOST_ROUNDS):
        large = [slot for slot in waiting if space.size(slot) > share]
        if not large:
            break
        spread(lambda slot: split(slot, pause=True), large)
        children = [child for slot in large for child in _children(space, slot)]
        waiting = _proposed_among(space, waiting + children)
    spread(lambda slot: split(slot, pause=False), waiting)


def grow_asking(space: Workspace, stop: Predicate) -> None:
    """Grow level by level, putting each proposed split to a rule that only Python can run."""
    slots = space.work.slots
    space.run(0, len(slots), pause=True)
    start, end = 0, len(slots)
    while len(found := space.find(PROPOSED, start, end)):
        slots["state"][_allowed(space, found, stop)] = APPROVED
        start, end = int(found[0]), space.extent(int(found[-1]))
        space.run(start, end, pause=True)


def grow_best_first(
    space: Workspace, stop: Predicate | None, *, leaves: float, splits: float
) -> None:
    """Make the split of most gain each time, the leftmost in a tie, while the budgets last."""
    slots = space.work.slots
    states, gains, ways = slots["state"], slots["gain"], slots["n_children"]
    space.run(0, len(slots), pause=True)
    queue: list[tuple[float, int]] = []
    fresh, leaves = [0], leaves - 1
    while True:
        proposed = [slot for slot in fresh if states.item(slot) == PROPOSED]
        for slot in proposed if stop is None else _allowed(space, np.array(proposed, int), stop):
            heapq.heappush(queue, (-_coarse(gains.item(slot)), slot))
        if not queue:
            return
        _, slot = heapq.heappop(queue)
        if splits < 1 or ways.item(slot) - 1 > leaves:
            states[slot], slots["reason"][slot], fresh = LEAF, OVER_BUDGET, []
        else:
            states[slot], leaves, splits = APPROVED, leaves - ways.item(slot) + 1, splits - 1
            space.run(slot, space.extent(slot), pause=True)
            fresh = _children(space, slot)


def _allowed(space: Workspace, proposed: Ints, stop: Predicate) -> list[int]:
    """The slots that `stop` lets split. The others become leaves."""
    slots, job, rules = space.work.slots, space.scratch.job[0], tuple(enumerate(alternatives(stop)))
    nodes = slots[proposed]
    with np.errstate(all="ignore"):
        relative = nodes["gain"] * job["whole_weight"] / abs(job["whole_risk"])
    facts = [nodes["depth"], nodes["n_rows"]]
    facts += [*(nodes[name] for name in ("weight", "impurity", "purity", "gain")), relative]
    allowed = []
    for slot, node in zip(
        proposed.tolist(), map(Candidate, *(f.tolist() for f in facts)), strict=True
    ):
        for number, rule in rules:
            if rule(node):
                slots["state"][slot], slots["reason"][slot] = LEAF, STOPPED + number
                break
        else:
            allowed.append(slot)
    return allowed


def _coarse(gain: float) -> float:
    """`gain` rounded to the tolerance, so that noise does not order equal gains."""
    fraction, exponent = math.frexp(gain * math.e)
    return math.ldexp(round(fraction / TOLERANCE), exponent)


def _children(space: Workspace, slot: int) -> list[int]:
    children = [slot + 1]
    for _ in range(space.work.slots["n_children"].item(slot) - 1):
        children.append(space.extent(children[-1]))
    return children


def _proposed_among(space: Workspace, slots: list[int]) -> list[int]:
    """Those that wait to be split, the largest first."""
    proposed = [slot for slot in slots if space.work.slots["state"][slot] == PROPOSED]
    return sorted(proposed, key=space.size, reverse=True)
