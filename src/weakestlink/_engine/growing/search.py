"""Find a node's best split among its columns."""

import numpy as np

from weakestlink._engine.growing.bounds import take_bounds
from weakestlink._engine.growing.buffers import (
    COLUMNS,
    CONSTANT,
    INSEPARABLE,
    MANY_CLASSES,
    PURE,
    SCALE,
    STOPPED,
    TAGS,
    TOTAL,
    Scratch,
    Source,
    Work,
)
from weakestlink._engine.growing.candidates import COLUMN_SHIFT, NO_TAG, judge, risk_of_sums
from weakestlink._engine.growing.columns import column_of, count_rows
from weakestlink._engine.growing.cuts import last_group, try_cuts, value_at
from weakestlink._engine.growing.levels import add_up_levels
from weakestlink._engine.growing.pooling import pool_levels
from weakestlink._engine.growing.stopping import (
    DEPTH,
    GAIN,
    IMPURITY,
    N_ROWS,
    PURITY,
    RELATIVE_GAIN,
    WEIGHT,
    first_to_stop,
)
from weakestlink._engine.growing.subsets import try_levels, try_presence
from weakestlink._engine.growing.summing import add_up_rows
from weakestlink._engine.jit import on_demand, routine, shared
from weakestlink.numerics import TOLERANCE, Floats, Record


@routine
def take_up(source: Source, work: Work, scratch: Scratch, node: Record, sums: Floats) -> int:
    """Add up a node's rows, and make it the job's. Gives why it needs no search, or -1."""
    job, vectors, facts = scratch.job[0], scratch.vectors, scratch.facts
    start, stop = node["start"], node["stop"]
    if add_up_rows(source, job, node, work.rows[start:stop], work.stats[start:stop], sums):
        return PURE
    risk = risk_of_sums(job, scratch.block, vectors, sums)
    weight, largest = node["weight"], np.nan
    if job["layout"] <= MANY_CLASSES:
        weight = largest = 0.0
        for k in range(job["width"]):
            weight += sums[k] * vectors[SCALE, k]
            largest = sums[k] if sums[k] > largest else largest
    for k in range(job["searched"]):
        vectors[TOTAL, k] = sums[k]
    if node["depth"] == 0:
        job["whole_weight"], job["whole_risk"] = weight, risk
    job["n_rows"], job["variance"], job["listed"] = node["n_rows"], -1.0, -abs(job["listed"])
    job["unsplit"], job["slack"] = risk, TOLERANCE * abs(risk)
    if job["is_bounded"]:
        take_bounds(job, node)
    if job["has_score"]:
        job["unsplit"] = job["slack"] = 0.0
    elif job["searched"] < job["width"]:
        job["unsplit"] = risk_of_sums(job, scratch.block, vectors, vectors[TOTAL])
    facts[IMPURITY] = node["impurity"] = risk / weight
    facts[PURITY] = node["purity"] = largest / node["weight"]
    facts[DEPTH], facts[N_ROWS], facts[WEIGHT] = node["depth"], node["n_rows"], node["weight"]
    facts[GAIN] = facts[RELATIVE_GAIN] = np.nan
    rule = first_to_stop(source.stop, facts)
    if rule >= 0:
        return STOPPED + rule
    return INSEPARABLE if node["n_rows"] < 2 * job["min_leaf"] else -1


@on_demand
def search(source: Source, work: Work, scratch: Scratch, node: Record, each: bool) -> int:
    """List the contenders in `scratch.draws` and `scratch.gains`. Gives how many.

    That is one, the best, unless `each` column is to have its own.
    """
    job, block, vectors, draws = scratch.job[0], scratch.block, scratch.vectors, scratch.draws
    n_columns = len(source.features)
    job["best_score"], job["best_tag"] = np.inf, NO_TAG
    forced = source.first[node["depth"]] if node["depth"] < len(source.first) else -1
    seed, n_tried, n_found = node["seed"], 0, 0
    for column in range(n_columns):
        draws[COLUMNS, column] = column

    count_rows(source, work, scratch, node)
    for draw in range(n_columns):
        pick, is_forced = draw, (draw == 0) & (forced >= 0)
        if is_forced:
            pick = forced
        elif job["max_features"] < n_columns:
            seed = next_seed(seed, draw)
            pick += (seed >> 1 & 0x3FFF_FFFF_FFFF_FFFF) % (n_columns - draw)
        column = draws[COLUMNS, pick]
        draws[COLUMNS, pick] = draws[COLUMNS, draw]

        own, feature = column_of(source, work, scratch, node, column), source.features[column]
        last, tag = last_group(own), column << COLUMN_SHIFT
        n_tried += last > 0
        has_gaps = feature["has_missing"] and last > 0 and np.isnan(value_at(own, last))
        if job["direction"] | feature["direction"]:  # a block's candidates share one direction
            judge(job, block, vectors)
            job["direction"] = feature["direction"]
            job["presence"] = tag + 2 * last if has_gaps else NO_TAG
        if last == 0:
            if not feature["is_counted"]:
                own.entries[0] = CONSTANT
        elif not feature["unordered"]:
            try_cuts(job, block, vectors, own, last if has_gaps else len(own.entries), tag)
        else:
            count = add_up_levels(job, own, scratch.groups, scratch.marks)
            if feature["is_pooled"]:
                if has_gaps:
                    try_presence(scratch, count, tag)
                count = pool_levels(source, work, scratch, node, feature, own, count, has_gaps)
            try_levels(scratch, count, has_gaps, tag)

        # Past its share of columns, a node goes on drawing only until one of them can be split.
        is_enough = is_forced | (n_tried >= job["max_features"]) | (draw == n_columns - 1)
        if is_enough | each:
            judge(job, block, vectors)
            if job["best_tag"] != NO_TAG:
                gain = job["unsplit"] - job["best_score"]
                draws[TAGS, n_found] = job["best_tag"]
                scratch.gains[n_found] = gain if abs(gain) > job["slack"] else 0.0
                n_found += 1
                job["best_score"], job["best_tag"] = np.inf, NO_TAG
            if is_enough and n_found:
                break
    return n_found


@shared
def next_seed(seed: int, salt: int) -> int:
    """A seed that depends on these two alone, by the mixing step of SplitMix64."""
    mixed = np.uint64(np.int64(seed)) + np.uint64(np.int64(salt + 1)) * np.uint64(
        0x9E37_79B9_7F4A_7C15
    )
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58_476D_1CE4_E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D0_49BB_1331_11EB)
    return np.int64(mixed ^ mixed >> np.uint64(31))  # type: ignore[return-value]
