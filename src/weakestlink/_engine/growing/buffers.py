"""The memory that the grower's kernels work in.

A node owns a contiguous range of positions in each per-row array, and a contiguous range of node
slots that is large enough for any subtree over its rows. So slots come out in preorder, and
subtrees grow in any order, on any thread, with the same result.
"""

from typing import NamedTuple

import numpy as np

from weakestlink._engine.growing.stopping import N_FACTS
from weakestlink._engine.jit import shared
from weakestlink.numerics import Array, Floats, Ints, copied

BLOCK = 520
"""Candidates scored in one call. Not a power of two, so that its rows spread over the cache."""
CONSTANT = 0xFFFF_FFFF
"""The first entry of a column that has one value in a node. It is not read or split again."""

# What a row's statistics are. It has a weight for each class; with many, its own and its class.
TWO_CLASSES, FEW_CLASSES, MANY_CLASSES = range(3)
CENTRED_MOMENTS, CENTRED_COUNTS, CENTRED_QUANTILE, GIVEN_STATISTICS = range(3, 7)
MOST_FEW_CLASSES = 8
# A slot's state. An UNDECIDED node waits for Python to give it a CHOSEN split, and a PROPOSED one
# has its split and waits to be APPROVED.
ABSENT, NEW, UNDECIDED, CHOSEN, PROPOSED, APPROVED, SPLIT, LEAF = range(8)
# Why a node is a leaf. The alternatives of the stopping rule follow from STOPPED on.
PURE, INSEPARABLE, OVER_BUDGET, DECLINED, REFUSED, STOPPED = range(6)

SLOT = np.dtype(
    [
        *((name, np.float64) for name in ("weight", "centre", "impurity", "purity", "gain")),
        *((name, np.float64) for name in ("below", "above")),  # the values on each side of a cut
        *((name, np.float64) for name in ("low", "high")),  # its bounds, in monotone growth
        *((name, np.int64) for name in ("seed", "tag", "start", "stop")),
        ("n_rows", np.int64),  # each stored row as often as its count
        *((name, np.int32) for name in ("state", "reason", "parent", "depth")),
        *((name, np.int32) for name in ("column", "n_children", "missing", "n_levels")),
    ],
    align=True,
)

FEATURE = np.dtype(
    [
        *((name, np.bool_) for name in ("unordered", "is_pooled", "has_missing", "is_distinct")),
        ("is_counted", np.bool_),
        ("place", np.int32),  # among the counted columns, or among the others
        ("direction", np.int32),
    ],
    align=True,
)

JOB = np.dtype(
    [
        # Settings.
        *((name, np.int64) for name in ("scorer", "measure")),  # code for candidates, and for nodes
        *(
            (name, np.int64)
            for name in ("layout", "width", "searched", "ordered", "has_centre", "weights_follow")
        ),
        *((name, np.int64) for name in ("min_leaf", "least_stored")),  # counted, and stored, rows
        *((name, np.int64) for name in ("max_features", "multiway", "gain_ratio")),
        *((name, np.int64) for name in ("has_score", "may_forbid", "has_chooser")),
        ("compares_columns", np.int64),  # whether the best of all candidates may fail to win
        *((name, np.float64) for name in ("whole_weight", "whole_risk", "quantile")),
        # The node in hand: its rows, its tolerance, its best candidate so far, and its noise.
        *((name, np.int64) for name in ("n_rows", "filled", "best_tag", "undefined", "has_pool")),
        *((name, np.float64) for name in ("unsplit", "best_score", "slack")),
        *((name, np.float64) for name in ("spread", "variance", "directions", "mean_square")),
        ("listed", np.int64),  # the list of its bins; until it is counted, minus the last node's
        # Monotone growth: which sum it is about, and the column in hand with its test of presence.
        *((name, np.int64) for name in ("is_bounded", "about", "direction", "presence")),
        *((name, np.float64) for name in ("low", "high", "margin", "unit")),
        ("tags", np.int64, BLOCK),
        ("scores", np.float64, BLOCK),
    ],
    align=True,
)

# The rows of Scratch.vectors, each as long as a node's sums.
RUNNING, TOTAL, SCALE, AXIS, NEXT_AXIS, CENTRE, UNIT, POOL, PRIOR = range(9)
# The rows of Scratch.draws, each with a place for every column.
COLUMNS, TAGS = range(2)
# The rows of Scratch.marks, each with a place for every level of a column.
STARTS, SIZES, GROUPS, CHILD, OFFSETS, CURSORS, CHILD_SIZES = range(7)
# The rows of Scratch.lists, each with a place for every bin. Lists for nodes follow the last.
BIN_SIDES, IN_ORDER, ALL_BINS = range(3)
LENGTHS = 2
"""In Scratch.spans, after the range of a list's node: how many bins each counted column uses."""


class Source(NamedTuple):
    """What the kernels only read."""

    x: Floats
    y: Floats
    weights: Floats  # times counts and class weights
    row_weights: Floats
    counts: Ints  # empty if each row stands for one
    statistics: Floats
    features: Array
    stop: Array
    first: Ints  # the column to split on at each of the first depths
    codes: Array  # for each row, its bin in each counted column
    first_bins: Ints  # of each counted column, and then the number of bins
    bin_values: Floats


class Work(NamedTuple):
    """What all threads share, each writing to its own nodes' ranges."""

    entries: Array  # each column that is not counted, in order; rows are ranks within their node
    rows: Array  # the row of the source at each position
    sides: Array  # the child that each row goes to
    moves: Array  # its rank there << 1 | whether that is a later child than the first
    spare: Array
    stats: Floats  # each row's statistics
    noise: Floats  # what pooling knows of each row
    slots: Array
    sums: Floats


class Scratch(NamedTuple):
    """What one thread needs to search one node."""

    job: Array
    block: Floats  # the sums of the left side of each candidate, one candidate to a column
    vectors: Floats
    facts: Floats
    groups: Floats  # the sums of each level of a category
    keys: Floats  # two numbers for each level
    ranking: Array  # levels in the order to try, as entries
    marks: Ints
    draws: Ints  # columns in the order tried, and the contenders' tags
    gains: Floats  # of the contenders
    bins: Floats  # the sums of each value of the counted columns, then its rows
    bin_counts: Ints
    bin_noise: Floats
    lists: Array  # bins in use, as entries
    spans: Ints


def make_job(layout: int, width: int, searched: int, *, ordered: bool) -> Array:
    """A job that says how rows add up to `width` sums, of which the first tell splits apart."""
    job = np.zeros(1, JOB)
    settings = job[0]
    settings["layout"], settings["width"], settings["searched"] = layout, width, searched
    settings["ordered"] = ordered
    return job


def room_for_stats(job: Array, n_rows: int) -> Floats:
    """A buffer for each row's statistics."""
    layout, searched = job["layout"].item(), job["searched"].item()
    return np.empty((n_rows, 2 if layout == MANY_CLASSES else searched + searched % 2))


def make_scratch(
    job: Array, scale: Floats, source: Source, work: Work, most_levels: int
) -> Scratch:
    """One thread's buffers."""
    n_bins, n_lists = len(source.bin_values), ALL_BINS + 1 + len(work.rows).bit_length()
    lists = np.empty((n_lists, n_bins), np.uint32)
    spans = np.zeros((n_lists, LENGTHS + source.codes.shape[1]), np.int64)
    if n_bins:
        lists[IN_ORDER], lists[ALL_BINS] = np.arange(n_bins), np.arange(1, 2 * n_bins, 2)
        spans[ALL_BINS, 1] = len(work.rows)
        spans[ALL_BINS, LENGTHS:] = source.first_bins[1:] - source.first_bins[:-1]
    job = copied(job)
    job["listed"] = 0
    width = len(scale) + len(scale) % 2  # sums are added two at a time
    room = 2 * most_levels + 4  # a search of all subsets holds each level, and missing, twice
    vectors = np.zeros((9, width))
    vectors[SCALE, : len(scale)] = scale
    return Scratch(
        job,
        np.zeros((width, BLOCK)),
        vectors,
        np.empty(N_FACTS + len(source.stop) + 1),
        np.zeros((room, width)),
        np.empty((2, room)),
        np.empty(max(3 * room, 4096) if most_levels else 0, np.uint32),
        np.empty((7, room), np.int64),
        np.empty((2, len(source.features)), np.int64),
        np.empty(len(source.features)),
        _aligned_zeros(n_bins, work.stats.shape[1] // 4 * 4 + 4),
        np.empty(n_bins, np.int64),
        _aligned_zeros(n_bins, 4),
        lists,
        spans,
    )


def _aligned_zeros(length: int, width: int) -> Floats:
    """So that no four of them straddle two lines of the cache."""
    room = np.zeros(length * width + 3)
    first = length and -room.ctypes.data // 8 % 4
    return room[first : first + length * width].reshape(length, width)


@shared
def capacity(n_rows: int, min_leaf: int) -> int:
    """The most nodes that a subtree over `n_rows` can have."""
    return 2 * (n_rows // min_leaf) - 1 if n_rows >= min_leaf else 1
