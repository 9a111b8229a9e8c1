"""Rows as the kernels read them, and what they add up to."""

import numpy as np
from attrs import evolve

from weakestlink._engine.growing import buffers
from weakestlink._engine.growing.stopping import STEP
from weakestlink._engine.growing.summing import add_up_nodes
from weakestlink._engine.packed import NODE, ROUTE, Packed
from weakestlink.data.dataset import Dataset
from weakestlink.measures import CLASS_WEIGHTS, MOMENTS, Measure, Statistics
from weakestlink.measures.statistics import COUNTS
from weakestlink.numerics import Array, Floats, Ints, read_only
from weakestlink.tasks.curves import RowsInLeaves

NOTHING = read_only(np.empty((0, 0)))
_NO_COUNTS = read_only(np.empty(0, np.int64))
_NO_SEARCH = (
    *(np.empty(0, kind) for kind in (buffers.FEATURE, STEP, np.int64)),
    np.empty((0, 0), np.uint16),
    np.empty(0, np.int64),
    np.empty(0),
)


def describe_rows(
    data: Dataset,
    criterion: Measure,
    search: tuple[Array, ...] = _NO_SEARCH,
    *,
    reads_squares: bool = False,
) -> tuple[buffers.Source, Array]:
    """What the kernels read, and a job that says how rows add up.

    A `search` is the rest of the source, from its features on. Unless it `reads_squares`,
    it keeps of each row only the statistics that are `searched`.
    """
    store, statistics, table = data.store, criterion.statistics, NOTHING
    width, ordered = statistics.centred_width or 0, criterion.ordered
    if statistics == CLASS_WEIGHTS:
        width = len(data.schema.target.classes)
        layout = buffers.TWO_CLASSES if width <= 2 else buffers.FEW_CLASSES
        layout = buffers.MANY_CLASSES if width > buffers.MOST_FEW_CLASSES else layout
        ordered &= width <= 2
    elif statistics == MOMENTS or statistics.quantile:
        layout = buffers.CENTRED_QUANTILE if statistics.quantile else buffers.CENTRED_MOMENTS
    else:
        layout = buffers.CENTRED_COUNTS if statistics == COUNTS else buffers.GIVEN_STATISTICS
        table = _table(data, statistics)
        width = width or table.shape[1]
    searched = width if reads_squares else statistics.searched or width
    job = buffers.make_job(layout, width, searched, ordered=ordered)
    settings = job[0]
    settings["quantile"], settings["has_centre"] = statistics.quantile or 0.0, store.y.ndim == 1
    counts = _NO_COUNTS if data.counts is None else data.store_counts
    y = store.y if store.y.ndim == 1 else store.weights  # of several, only the table is read
    return buffers.Source(
        store.x, y, data.store_weights, store.weights, counts, table, *search
    ), job


def _table(data: Dataset, statistics: Statistics) -> Floats:
    """The statistics of every row of the store. The last table is kept, for the next fold."""
    target, store = data.schema.target, data.store
    last = store.__dict__.get("_table")
    if last is None or last[0] is not target or last[1] is not statistics:
        table = np.ascontiguousarray(target.tabulate(statistics, store.y, store.weights))
        last = store.__dict__["_table"] = target, statistics, read_only(table)
    return last[2]


def with_summaries(data: Dataset, packed: Packed, rows: Ints, sizes: Ints) -> Packed:
    """`packed` with any summaries that its task keeps after the sums.

    The store's `rows` are those of each leaf in turn, and each node has its one of `sizes`.
    """
    if not (target := data.schema.target).n_summaries:
        return packed
    leaves = np.arange(len(packed)).repeat(sizes * packed.is_leaf)
    own = RowsInLeaves(leaves, data.store.y.take(rows, axis=0), data.store_weights.take(rows))
    summaries = target.summaries(packed.nodes["parent"], own)
    return evolve(packed, sums=np.hstack([packed.sums, summaries]))


def add_up_ranges(
    data: Dataset, criterion: Measure, rows: Ints, starts: Ints, stops: Ints, nodes: Array
) -> Floats:
    """The sums of some ranges of the store's `rows`. The rest of their stats go into `nodes`."""
    source, job = describe_rows(data, criterion)
    width, stats = job["width"].item(), buffers.room_for_stats(job, len(rows))
    slots, sums = np.zeros(len(nodes), buffers.SLOT), np.zeros((len(nodes), width + width % 2))
    slots["start"], slots["stop"] = starts, stops
    add_up_nodes(source, job, slots, rows.astype(np.uint32), stats, sums)
    for name in ("n_rows", "weight", "centre"):
        nodes[name] = slots[name]
    return sums[:, :width].copy()


def add_up(data: Dataset, criterion: Measure) -> Packed:
    """The rows of `data` as one leaf."""
    nodes, bounds = np.zeros(1, NODE), np.array([[0], [len(data)]])
    nodes["column"], nodes["parent"], nodes["end"] = -1, -1, 1
    sums = add_up_ranges(data, criterion, data.rows, bounds[0], bounds[1], nodes)
    values = node_values(sums, nodes["weight"], nodes["centre"], criterion.statistics)
    leaf = Packed(nodes, np.empty(0, ROUTE), sums, values, None, ("",))
    return with_summaries(data, leaf, data.rows, bounds[1])


def node_values(sums: Floats, weights: Floats, centres: Floats, statistics: Statistics) -> Floats:
    """What nodes with these stats predict: class probabilities, or a number."""
    if statistics == CLASS_WEIGHTS:
        return sums / weights[:, None]
    if statistics.predict is None:
        return centres.copy()
    values = np.array(statistics.predict(sums.T.copy()), np.float64).T.copy()
    if values.shape[:1] != weights.shape or not np.isfinite(values).all():
        raise ValueError(f"predict must give one finite number for each node's {statistics.name}")
    return values
