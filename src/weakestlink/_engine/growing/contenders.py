"""Choose among the columns' best splits."""

import numpy as np

from weakestlink._engine.growing.assignment import assign, real_gain
from weakestlink._engine.growing.buffers import TAGS, Scratch, Source, Work
from weakestlink._engine.growing.candidates import COLUMN_SHIFT
from weakestlink._engine.jit import on_demand, routine
from weakestlink.numerics import TOLERANCE, Floats, Record


@on_demand
def put_best_first(source: Source, work: Work, scratch: Scratch, node: Record, count: int) -> int:
    """Move the best of `count` contenders to the front. Gives how many are not forbidden.

    The best has the most gain or, as in C4.5, the best gain ratio of those not under the mean gain.
    """
    job, gains, tags = scratch.job[0], scratch.gains, scratch.draws[TAGS]
    n_kept, total = 0, 0.0
    for at in range(count):
        # A pooled split contends with shrunk sums, so its real ones are yet to be checked.
        may_fail = job["may_forbid"] | job["is_bounded"]
        if may_fail and source.features[tags[at] >> COLUMN_SHIFT]["is_pooled"]:
            assign(source, work, scratch, node, tags[at])
            if real_gain(work, scratch, node) == -np.inf:
                continue
        tags[n_kept], gains[n_kept], total = tags[at], gains[at], total + gains[at]
        n_kept += 1
    best, best_ratio = 0, -np.inf
    for at in range(n_kept):
        slack, information = TOLERANCE * abs(gains[at]) if job["has_score"] else job["slack"], 1.0
        if gains[at] < total / n_kept - slack:
            continue
        if job["gain_ratio"]:
            assign(source, work, scratch, node, tags[at])
            information = _split_information(source, work, scratch.keys[0], node)
        ratio, slack = gains[at] / information, slack / information
        if ratio > best_ratio + slack or (ratio >= best_ratio - slack and tags[at] < tags[best]):
            best, best_ratio = at, ratio
    if n_kept:
        tags[0], tags[best], gains[0], gains[best] = tags[best], tags[0], gains[best], gains[0]
    return n_kept


@routine
def _split_information(source: Source, work: Work, totals: Floats, node: Record) -> float:
    """The entropy of the children's weights under the split just assigned."""
    for child in range(node["n_children"]):
        totals[child] = 0.0
    for at in range(node["start"], node["stop"]):
        totals[work.sides[at]] += source.weights[work.rows[at]]
    information = 0.0
    for child in range(node["n_children"]):
        information -= totals[child] / node["weight"] * np.log(totals[child] / node["weight"])
    return information
