"""Propose candidate splits along a sorted column, and keep the best.

Candidates from all of a node's columns gather in one block, which the criterion scores in a single
vectorised call. Each has a tag, `column << 34 | position << 1 | missing_goes_first`; among
candidates that tie, the lowest tag wins.
"""

from typing import Any

import numpy as np

from weakestlink._engine.growing.bounds import forbid_outside, value_of
from weakestlink._engine.growing.buffers import BLOCK, MANY_CLASSES, RUNNING, SCALE, TOTAL
from weakestlink._engine.jit import routine, score_block
from weakestlink.numerics import TOLERANCE, Array, Floats, Record

NO_TAG, GIVEN = 2**62, -1  # no candidate; one whose sides Python has filled in
COLUMN_SHIFT = 34
# Bits that say which walk over a category's levels a position belongs to, if not the ranked one.
BY_SUBSETS, BY_PRESENCE = 1 << 32, 1 << 33


@routine
def scan(
    job: Record,
    block: Floats,
    vectors: Floats,
    entries: Array,
    stats: Floats,
    by_class: bool,
    low: int,
    high: int,
    tag: int,
) -> None:
    """Add entries up to `high` to the running sums, proposing a cut at each group from `low` on.

    Rows that go `by_class` each add their weight to their own class.
    """
    tags, start = job["tags"], 0
    while start <= high:
        filled = job["filled"]
        stop = start + BLOCK - filled if start + BLOCK - filled <= high else high + 1
        if by_class:
            for at in range(start, stop):
                entry = entries[np.uintp(at)]
                if entry & (at >= low):
                    for k in range(job["width"]):
                        block[k, np.uintp(filled)] = vectors[RUNNING, k]
                    tags[np.uintp(filled)] = tag + 2 * at
                    filled += 1
                vectors[RUNNING, np.uintp(stats[entry >> 1, 1])] += stats[entry >> 1, 0]
        for pair in range(0 if by_class else (job["searched"] + 1) >> 1):
            k, j = 2 * pair, 2 * pair + 1
            one, two, filled = vectors[RUNNING, k], vectors[RUNNING, j], job["filled"]
            first = start if start > low else low if low < stop else stop
            for at in range(start, first):
                one += stats[entries[np.uintp(at)] >> 1, k]
                two += stats[entries[np.uintp(at)] >> 1, j]
            slot = np.uintp(filled)
            for at in range(first, stop):
                # Written always and kept only at a group's start, so that nothing branches.
                entry = entries[np.uintp(at)]
                block[k, slot], block[j, slot], tags[slot] = one, two, tag + 2 * at
                slot += np.uintp(entry & 1)
                one += stats[entry >> 1, k]
                two += stats[entry >> 1, j]
            filled = np.int64(slot)
            vectors[RUNNING, k], vectors[RUNNING, j] = one, two
        job["filled"], start = filled, stop
        if filled > BLOCK - 128:
            judge(job, block, vectors)


@routine
def judge(job: Record, block: Floats, vectors: Floats) -> None:
    """Score the block's candidates against the best so far, and empty it."""
    count, scores, tags = job["filled"], job["scores"], job["tags"]
    job["filled"] = 0
    least = score_candidates(job, block, vectors, count) if count else np.inf
    if least < np.inf and least <= job["best_score"] + job["slack"]:
        tag = NO_TAG
        if job["has_score"] and least < job["best_score"]:  # it has a unit of its own
            job["slack"] = TOLERANCE * abs(least)
        bar = least + job["slack"]
        for at in range(count):
            own = tags[at] | (scores[at] > bar) * NO_TAG
            tag = own if own < tag else tag
        offer(job, least, tag)


@routine
def score_candidates(job: Record, block: Floats, vectors: Floats, count: int) -> float:
    """Give each candidate in the block its score; lower is better. Gives the least.

    Every split in two passes through here, so this is the one place to forbid one, by a score of
    infinity. The block has its first side's sums, and `vectors[TOTAL]` has the node's. A split
    score forbids by itself, in a job that `may_forbid`.
    """
    scores, forbidden = job["scores"], np.inf if job["may_forbid"] else np.nan
    score_block(job["scorer"], block, count, vectors[TOTAL], vectors[SCALE], scores)
    defined, lowest = 0, 0x7FFF_FFFF_FFFF_FFFF
    for at in range(count):
        defined += (scores[at] - scores[at] == 0) | (scores[at] == forbidden)
        own = _mirrored(np.float64(scores[at]).view(np.int64))
        lowest = own if own < lowest else lowest
    job["undefined"] |= defined < count
    least, bar = (
        float(np.int64(_mirrored(lowest)).view(np.float64)),
        job["best_score"] + job["slack"],
    )
    if job["is_bounded"] and least <= bar:
        return forbid_outside(job, block, vectors, count, bar)
    return least


@routine
def _mirrored(bits: Any) -> Any:
    """A float's bits as an integer in the same order, and back. LLVM vectorises their minimum."""
    return bits ^ (bits >> 63 & 0x7FFF_FFFF_FFFF_FFFF)


@routine
def offer(job: Record, score: float, tag: int) -> None:
    """Keep a candidate that is clearly better than the best, or as good and earlier."""
    is_tie = score <= job["best_score"] + job["slack"]
    if score < job["best_score"] - job["slack"] or (is_tie and tag < job["best_tag"]):
        job["best_tag"] = tag
    if score < job["best_score"]:
        job["best_score"] = score


@routine
def risk_of_sums(job: Record, block: Floats, vectors: Floats, sums: Floats) -> float:
    """The total risk of one node. The block must be empty."""
    for k in range(job["width"]):
        block[k, 0] = 0.0
    score_block(job["measure"], block, 1, sums, vectors[SCALE], job["scores"])
    risk: float = job["scores"][0]
    job["undefined"] |= risk - risk != 0
    return risk


@routine
def risk_of_child(job: Record, block: Floats, vectors: Floats, sums: Floats) -> float:
    """The same for one of many children; infinity if a class's rate is out of bounds."""
    is_held = job["is_bounded"] and job["layout"] <= MANY_CLASSES
    if is_held and not job["low"] < value_of(job, sums) < job["high"]:
        return np.inf
    return risk_of_sums(job, block, vectors, sums)


@routine
def restart(vectors: Floats) -> None:
    """Empty the running sums."""
    for k in range(vectors.shape[1]):
        vectors[RUNNING, k] = 0.0
