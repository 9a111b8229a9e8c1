"""A flag whose effect differs from level to level, which no greedy first split can see.

If a promotion helps in half of the stores and harms in the rest, neither column tells anything
alone. Once the rows are split by the flag, the stores are plain to see.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from weakestlink._engine.growing.pooling import MOST_UNPOOLED
from weakestlink.data.dataset import Dataset
from weakestlink.fitting.leaks import likeness
from weakestlink.selection.curve import Curve
from weakestlink.selection.dealing import counts_of, totals_of
from weakestlink.selection.honesty import honest_curve

_LEAST_SHARE = 0.05


def with_flag_first(curve: Curve, data: Dataset, validation: Any) -> tuple[Curve, Any]:
    """The curve and options of trees that ask about such a flag first, if their error is lower.

    They are grown only if the flag and the levels explain more than the whole of `curve` does.
    """
    if data.schema.most_levels <= MOST_UNPOOLED or data.y.ndim > 1 or not curve.errors[-1] > 0:
        return curve, validation
    share, flag = max(_interactions(data), default=(0.0, ""))
    if share <= max(_LEAST_SHARE, 1 - curve.errors.min() / curve.errors[-1]):
        return curve, validation
    forced: Any = {**validation, "grow": partial(validation["grow"], first=[flag])}
    rival = honest_curve(data, forced)
    return (rival, forced) if rival.errors.min() < curve.errors.min() else (curve, validation)


def _interactions(data: Dataset) -> Iterator[tuple[float, str]]:
    """For each flag and each column of many levels, the share of the variance in their product."""
    columns, x, counts = data.schema.columns, data.store.x, counts_of(data)
    flags = [at for at, c in enumerate(columns) if c.numbers == "flags" or len(c.levels) == 2]
    residuals = data.y - (data.y * counts).sum() / data.n_rows
    for column, values in zip(columns, x, strict=True) if flags else ():
        if column.kind != "category" or len(column.levels) <= MOST_UNPOOLED:
            continue
        keys = np.fmin(values.take(data.rows), len(column.levels)).astype(np.intp)
        sizes = totals_of(keys, counts)
        for at in flags if data.n_rows >= 2 * np.count_nonzero(sizes) else ():
            is_set = x[at].take(data.rows) == 1
            # Centred within each level, so that what a level does alone counts for nothing.
            contrasts = is_set - totals_of(keys, is_set * counts)[keys] / sizes[keys]
            yield likeness(keys, sizes, counts, residuals * contrasts), columns[at].name
