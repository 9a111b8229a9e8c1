"""The candidates of an unordered column, in which missing values are one more level.

Each level's rows are added up, and the levels are then scanned as if they were rows:

- in order of their mean, where the criterion says that this is exact;
- else in a Gray code over all subsets, up to `MOST_EXHAUSTIVE` levels;
- else along the first principal component of their means (Coppersmith, Hong and Hosking, 1999).

The order of the means proves nothing once `min_leaf` forbids its best cut. Then all subsets are
tried after all or, with too many levels, each level is tried as the one that fills the short side.
"""

import numpy as np

from weakestlink._engine.growing.buffers import SIZES, Scratch
from weakestlink._engine.growing.candidates import (
    BY_PRESENCE,
    BY_SUBSETS,
    NO_TAG,
    judge,
    offer,
    restart,
    scan,
)
from weakestlink._engine.growing.levels import (
    are_few,
    list_fillings,
    list_subsets,
    multiway_score,
    rank_levels,
)
from weakestlink._engine.jit import on_demand, routine


@on_demand
def try_presence(scratch: Scratch, count: int, tag: int) -> None:
    """Propose the gaps, which are the last level, against all others. Pooling never would."""
    job, block, vectors = scratch.job[0], scratch.block, scratch.vectors
    groups, marks, ranking = scratch.groups, scratch.marks, scratch.ranking
    if job["min_leaf"] <= marks[SIZES, count - 1] <= job["n_rows"] - job["min_leaf"]:
        for level in range(count):
            ranking[level] = level << 1 | 1
        restart(vectors)
        scan(job, block, vectors, ranking, groups, False, count - 1, count - 1, tag | BY_PRESENCE)


@routine
def try_levels(scratch: Scratch, count: int, has_gaps: bool, tag: int) -> None:
    """Propose the splits of the `count` groups that were just added up."""
    job, block, vectors = scratch.job[0], scratch.block, scratch.vectors
    groups, marks, ranking = scratch.groups, scratch.marks, scratch.ranking
    if count < 2:
        return
    if job["multiway"]:
        judge(job, block, vectors)
        score = multiway_score(job, count, block, vectors, groups, marks)
        offer(job, score, tag if score < np.inf else NO_TAG)
        return
    if job["ordered"] or not are_few(count, has_gaps):
        high = rank_levels(job, count, groups, vectors, scratch.keys[0], marks, ranking)
        restart(vectors)
        scan(job, block, vectors, ranking, groups, False, 1, high, tag)
        if count == 2 or ranking[1] & ranking[high] & 1:
            return
        if job["ordered"] and not _short_cut_leads(scratch, count, tag):
            return
    if are_few(count, has_gaps):
        high = list_subsets(job, count, groups, marks, ranking)
    else:
        high = list_fillings(job, count, groups, marks, ranking)
    restart(vectors)
    scan(job, block, vectors, ranking, groups, False, 1, high, tag | BY_SUBSETS)


@routine
def _short_cut_leads(scratch: Scratch, count: int, tag: int) -> bool:
    """Whether a cut of the ranked levels that leaves a side too short beats every split so far.

    No subset beats the best cut of that order, so otherwise none need be tried.
    """
    job, block, vectors, ranking = scratch.job[0], scratch.block, scratch.vectors, scratch.ranking
    judge(job, block, vectors)
    score, best, undefined = job["best_score"], job["best_tag"], job["undefined"]
    for at in range(count):
        ranking[at] ^= 1
    restart(vectors)
    scan(job, block, vectors, ranking, scratch.groups, False, 1, count - 1, tag)
    judge(job, block, vectors)
    leads: bool = (job["best_tag"] != best) | (job["undefined"] != undefined)
    job["best_score"], job["best_tag"], job["undefined"] = score, best, undefined
    return leads
