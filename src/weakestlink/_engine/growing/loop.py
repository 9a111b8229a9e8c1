"""The grower's main loop: examine each new node, and divide those that are to be split."""

import numpy as np

from weakestlink._engine.growing.assignment import assign, real_gain
from weakestlink._engine.growing.bounds import hand_down
from weakestlink._engine.growing.buffers import (
    APPROVED,
    CENTRED_QUANTILE,
    CHILD_SIZES,
    CHOSEN,
    INSEPARABLE,
    LEAF,
    NEW,
    OFFSETS,
    PROPOSED,
    REFUSED,
    SPLIT,
    STOPPED,
    TAGS,
    UNDECIDED,
    Scratch,
    Source,
    Work,
    capacity,
)
from weakestlink._engine.growing.centring import children_loss
from weakestlink._engine.growing.contenders import put_best_first
from weakestlink._engine.growing.partition import part_column, part_rows
from weakestlink._engine.growing.search import next_seed, search, take_up
from weakestlink._engine.growing.stopping import (
    DEPTH,
    GAIN,
    N_FACTS,
    N_ROWS,
    RELATIVE_GAIN,
    first_to_stop,
)
from weakestlink._engine.jit import kernel, routine
from weakestlink.numerics import Record

_EFFORT = 30_000_000
"""Sums to work through before returning to Python, where Ctrl-C can be seen."""


@kernel
def advance(source: Source, work: Work, scratch: Scratch, at: int, end: int, pause: bool) -> int:
    """Work through the slots from `at` to `end`, and give the slot to go on from.

    With `pause`, a new node's split is only proposed. A node's children follow it, so this one
    loop grows depth first without a stack.
    """
    job, effort = scratch.job[0], 0
    while at < end and effort < _EFFORT and not job["undefined"]:
        node = work.slots[at]
        state, n_stored = node["state"], node["stop"] - node["start"]
        if (state == NEW) | (state == CHOSEN):
            effort += n_stored * (len(source.features) + 1) * job["width"]
            reason = take_up(source, work, scratch, node, work.sums[at])
            if reason < 0 and state == NEW and job["has_chooser"]:
                state = UNDECIDED
            else:
                reason = reason if reason >= 0 else _propose(source, work, scratch, at, pause)
                node["reason"] = reason
                state = LEAF if reason >= 0 else PROPOSED if pause else APPROVED
        if state == APPROVED:
            _divide(source, work, scratch, node, at)
            state = SPLIT
        node["state"] = state
        at += 1 if state == SPLIT else capacity(n_stored, job["least_stored"])
    return at


@routine
def _propose(source: Source, work: Work, scratch: Scratch, slot: int, pause: bool) -> int:
    """Lay out the best or the chosen split of the node in hand. Gives why it is a leaf, or -1."""
    job, node, facts, marks = scratch.job[0], work.slots[slot], scratch.facts, scratch.marks
    if node["state"] == NEW:
        count = search(source, work, scratch, node, job["compares_columns"])
        if job["compares_columns"]:
            count = put_best_first(source, work, scratch, node, count)
        if not count:
            return INSEPARABLE
        node["tag"] = scratch.draws[TAGS, 0]
    assign(source, work, scratch, node, node["tag"])
    gain = scratch.gains[0]
    if node["state"] == CHOSEN or job["direction"] or source.features[node["column"]]["is_pooled"]:
        gain = real_gain(work, scratch, node)
    if gain == -np.inf:
        return REFUSED
    is_estimate = job["layout"] == CENTRED_QUANTILE and not job["has_score"]
    if is_estimate and (pause or len(source.stop)):  # only then is the gain read
        own = slice(node["start"], node["stop"])
        rows, sides, ways = work.rows[own], work.sides[own], node["n_children"]
        left = children_loss(
            source.y, source.weights, job["quantile"], rows, sides, ways, work.stats[own]
        )
        gain = work.sums[slot, 2] - left
        gain = gain if gain > job["slack"] else 0.0
    facts[GAIN] = node["gain"] = gain / job["whole_weight"]
    facts[RELATIVE_GAIN] = gain / abs(job["whole_risk"])
    rule = first_to_stop(source.stop, facts)
    if rule >= 0:
        return STOPPED + rule
    at = slot + 1
    for child in range(node["n_children"]):  # they stay absent until the split is made
        below = work.slots[at]
        below["start"] = node["start"] + marks[OFFSETS, child]
        below["stop"] = node["start"] + marks[OFFSETS, child + 1]
        below["n_rows"], below["seed"] = (
            marks[CHILD_SIZES, child],
            next_seed(node["seed"], -2 - child),
        )
        below["parent"], below["depth"] = slot, node["depth"] + 1
        if job["is_bounded"]:
            hand_down(job, node, below, child, scratch.groups)
        at += capacity(below["stop"] - below["start"], job["least_stored"])
    return -1


@routine
def _divide(source: Source, work: Work, scratch: Scratch, node: Record, slot: int) -> None:
    """Give each child its rows, and its sorted columns if any child may be split in turn."""
    marks, facts, job = scratch.marks, scratch.facts, scratch.job[0]
    start, stop, at, goes_on = node["start"], node["stop"], slot + 1, False
    for fact in range(N_FACTS):
        facts[fact] = np.nan
    for child in range(node["n_children"]):
        below = work.slots[at]
        below["state"], marks[OFFSETS, child] = NEW, below["start"] - start
        facts[DEPTH], facts[N_ROWS] = below["depth"], below["n_rows"]
        goes_on |= below["n_rows"] >= 2 * job["min_leaf"] and first_to_stop(source.stop, facts) < 0
        at += capacity(below["stop"] - below["start"], job["least_stored"])
    rows, sides = work.rows[start:stop], work.sides[start:stop]
    moves, spare = work.moves[start:stop], work.spare[start:stop]
    part_rows(rows, sides, moves, spare, marks, node["n_children"])
    for column in range(len(source.features) if goes_on else 0):
        feature = source.features[column]
        if not feature["is_counted"]:
            entries = work.entries[feature["place"], start:stop]
            part_column(feature, entries, sides, moves, spare, marks, node["n_children"])
