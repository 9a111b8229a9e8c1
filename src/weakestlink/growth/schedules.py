"""The order in which nodes are split. Only a budget of leaves makes that order matter."""

import heapq
import math
import threading

import numpy as np

from weakestlink._engine.growing.buffers import (
    APPROVED,
    LEAF,
    OVER_BUDGET,
    PROPOSED,
    SPLIT,
    STOPPED,
)
from weakestlink.growth.stopping import Candidate, Predicate, alternatives
from weakestlink.growth.workspace import Workspace
from weakestlink.numerics import TOLERANCE, Ints, copied
from weakestlink.threads import spread, thread_count

_CELLS_FOR_THREADS = 50_000
_TASKS_A_THREAD = 3


def grow_freely(space: Workspace) -> None:
    """Grow until the compiled stopping rule says no. Trees, or one's subtrees, share the cores."""
    slots, n_rows = space.work.slots, len(space.work.rows)
    cells = n_rows * len(space.source.features)
    cells //= 1 if len(space.roots) > 1 else 2  # a lone tree's root is not shared
    if cells < _CELLS_FOR_THREADS or space.decide or (n_threads := thread_count()) == 1:
        space.run(0, len(slots), pause=False)
        return
    waiting, largest = list(space.roots), n_rows
    if len(waiting) == 1:
        space.run(0, 1, pause=False)  # first, since other threads copy what it learns of the whole
        waiting, largest = _children(space, 0), n_rows // (_TASKS_A_THREAD * n_threads)
    scratches, job = {threading.get_ident(): space.scratch}, copied(space.scratch.job)

    def grow_subtree(slot: int) -> None:
        if (scratch := scratches.get(thread := threading.get_ident())) is None:
            scratch = scratches[thread] = space.new_scratch(job)
        is_large = space.size(slot) > largest
        space.run(slot, slot + 1 if is_large else space.extent(slot), pause=False, scratch=scratch)
        waiting.extend(_children(space, slot) if is_large else ())

    spread(grow_subtree, waiting)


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
    slots, children, child = space.work.slots, [], slot + 1
    for _ in range(slots["n_children"].item(slot) if slots["state"].item(slot) == SPLIT else 0):
        children.append(child)
        child = space.extent(child)
    return children
