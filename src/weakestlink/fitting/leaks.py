"""Signs that a cross-validated error is too good to hold on new rows.

Every fit pays for these checks, so each first asks something that costs next to nothing.
"""

from functools import lru_cache

import numpy as np

from weakestlink.data.column import Column
from weakestlink.data.dataset import Dataset
from weakestlink.data.screening import are_whole, counts_rows, is_named_as_key, words_of
from weakestlink.numerics import Floats, Ints
from weakestlink.selection.curve import Curve
from weakestlink.selection.dealing import counts_of, totals_of
from weakestlink.tree.importance import importance

_FEWEST_ROWS = 100
"""A smaller table is a toy, or too small to tell."""
_MOST_ERROR_LEFT, _LEAST_EXPLAINED = 0.25, 0.95
_FEWEST_KEYS = 30
_ALIKE, _ALIKE_IF_NAMED = 0.75, 0.3
_SUBJECTS = {"customer", "client", "user", "member", "account", "household", "person", "patient"}
_SUBJECTS |= {"subject", "participant", "student", "employee", "device", "session"}
_TIMES = {"year", "quarter", "month", "week", "day", "hour", "minute", "time", "period", "age"}


def leaking_column(curve: Curve, step: int, data: Dataset) -> str | None:
    """The column whose splits alone remove nearly all impurity, if held-out rows bear that out."""
    if data.n_rows < _FEWEST_ROWS or len(data.schema.columns) < 2:
        return None
    if not 0 <= curve.errors[step] < _MOST_ERROR_LEFT * curve.errors[-1]:
        return None
    name, share = next(iter(importance(curve.path.tree).items()))  # the whole tree is at hand
    if share < _LEAST_EXPLAINED:
        return None
    tree, stats = curve.path[step], curve.path[-1].root.stats
    gain = importance(tree, relative=False)[name]
    if not 0 < _LEAST_EXPLAINED * tree.criterion(stats) / stats.weight <= gain:
        return None
    if name not in data.schema.positions:  # a grower of the user's own may make new columns
        return name
    is_toy = _is_variable(name) and counts_rows(_values(data, data.schema.position(name)))
    return None if is_toy else name


def row_counters(curve: Curve, step: int, data: Dataset) -> list[str]:
    """The columns that run 1, 2, 3 and so on down the table, and that the tree asks about."""
    if len(data) < _FEWEST_ROWS:
        return []
    x, columns = data.store.x, data.schema.columns
    spans = (x[:, data.rows.item(-1)] == x[:, data.rows.item(0)] + (len(data) - 1)).nonzero()[0]
    return [
        name
        for at in spans.tolist()
        if columns[at].kind == "number"
        and not _is_variable(name := columns[at].name)
        and _TIMES.isdisjoint(word.removesuffix("s") for word in words_of(name))
        and counts_rows(_values(data, at))
        and importance(curve.path[step]).get(name)
    ]


def repeated_keys(data: Dataset) -> dict[str, int]:
    """The columns with many values, each of whose rows are alike in the target; and how many."""
    found = {}
    for at, column in enumerate(data.schema.columns if data.n_rows >= _FEWEST_ROWS else ()):
        if not _may_be_key(column):
            continue
        values = _values(data, at)
        present = ~np.isnan(values)
        if not column.levels and not are_whole(values[present]):
            continue
        own = values[present]
        keys = own.astype(np.intp) if column.levels else np.unique(own, return_inverse=True)[1]
        counts = counts_of(data)[present]
        sizes = totals_of(keys, counts)
        if min(n_keys := int(np.count_nonzero(sizes)), sizes.sum() - n_keys) < _FEWEST_KEYS:
            continue
        least = _ALIKE_IF_NAMED if _names_a_key(column.name) else _ALIKE
        targets = data.y.reshape(len(data), -1)[present].T
        if max(likeness(keys, sizes, counts, y) for y in targets) >= least:
            found[column.name] = n_keys
    return found


def likeness(keys: Ints, sizes: Floats, counts: Ints, y: Floats) -> float:
    """The share of the variance of `y` that goes with the key, beyond chance: 0 to 1."""
    n_rows, n_keys = sizes.sum(), np.count_nonzero(sizes)
    if not (span := np.ptp(y)):
        return 0.0
    deviations = (y - (y * counts).sum() / n_rows) / span  # `@` would wake the threads of BLAS
    total = (counted := (squares := deviations**2) * counts).sum()
    between = (totals_of(keys, deviations * counts) ** 2 / np.maximum(sizes, 1)).sum()
    # With few repeats and a rare outcome, the rows of every key can agree by luck.
    kurtosis = (squares * counted).sum() * n_rows / total**2
    doubt = 1 + 2 * np.sqrt(kurtosis / (n_rows - n_keys))
    luck = np.exp(-(n_rows - n_keys) / kurtosis)
    return float(1 - luck - doubt * (total - between) / (n_rows - n_keys) / (total / (n_rows - 1)))


def _may_be_key(column: Column) -> bool:
    if column.kind == "category":
        return len(column.levels) >= _FEWEST_KEYS
    return column.kind == "number" and _names_a_key(column.name)


@lru_cache(maxsize=4096)
def _names_a_key(name: str) -> bool:
    stem = "".join(words_of(name)).removesuffix("id").removesuffix("name").removesuffix("code")
    return is_named_as_key(name) or stem in _SUBJECTS


def _is_variable(name: str) -> bool:
    """Whether a name is a letter, as in a worked example: x, t or x1."""
    return len("".join(words_of(name))) == 1


def _values(data: Dataset, position: int) -> Floats:
    return np.asarray(data.store.x[position].take(data.rows))
