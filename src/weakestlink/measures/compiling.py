"""A criterion as machine code: one small function that scores a block of candidate splits.

Kernels call it through its address. So the grower is compiled once for all criteria, and a new one
costs only this function, in which the formula is inlined and vectorised. It gives each candidate
its two sides' risk under a measure, or a split score with the sign turned.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from weakestlink._engine.formulas import score_nodes, score_splits
from weakestlink._engine.jit import COMPILE_ERRORS, FLOATS, INTEGER, callback, inline, macro
from weakestlink.measures.candidates import (
    block_scorer,
    looped_risks,
    looped_score,
    unrolled_candidate,
    wary_block_scorer,
)
from weakestlink.measures.measure import Measure
from weakestlink.measures.split_scores import SplitScore, node_measure
from weakestlink.measures.statistics import CLASS_WEIGHTS, MOMENTS, Stats
from weakestlink.numerics import Floats, read_only

_TRIALS = 8
_ARGUMENTS = (FLOATS, INTEGER, INTEGER, FLOATS, FLOATS, FLOATS)


class _Code(NamedTuple):
    address: int
    reads_last: bool  # whether the last of the sums may matter


_codes: WeakKeyDictionary[Measure, dict[int, _Code]] = WeakKeyDictionary()
_compiling = threading.Lock()


def scorer(measure: Measure, width: int) -> int:
    """The address of the function that gives the risk of nodes with `width` sums."""
    return _code(node_measure(measure), width).address


def split_scorer(score: SplitScore, width: int) -> int:
    """The address of the function that scores their splits."""
    return _code(score, width).address


def reads_squares(criterion: Measure) -> bool:
    """Whether sums past the `searched` ones tell splits apart. In ours they enter linearly."""
    if isinstance(criterion, SplitScore) and criterion.statistics == MOMENTS:
        return _code(criterion, 3).reads_last
    return not criterion.is_ours


def total_risks(measure: Measure, sums: Floats) -> Floats:
    """The total risk of each row of `sums`."""
    risks, is_finite = _risks_at(scorer(measure, sums.shape[1]), sums)
    if not is_finite:
        raise undefined(measure)
    return read_only(risks)


def split_scores(score: SplitScore, firsts: Floats, totals: Floats, scale: Floats) -> Floats:
    """The score of each split of a row of `totals` into that of `firsts` and the rest."""
    return _scores_at(split_scorer(score, len(scale)), firsts, totals, scale)


def undefined(criterion: Measure) -> ValueError:
    """The error for a criterion that gave NaN or infinity."""
    what = "NaN or +infinity for a split" if _is_score(criterion) else "NaN or infinity for a node"
    return ValueError(
        f"{_called(criterion)} gave {what}, or raised an error; a "
        "class weight or a sum can be 0, so guard its logarithms, divisions and indices"
    )


def _is_score(criterion: Measure) -> bool:
    return isinstance(criterion, SplitScore)


def _called(criterion: Measure) -> str:
    return f"the {'split score' if _is_score(criterion) else 'measure'} {criterion.name}"


def _risks_at(address: int, sums: Floats) -> tuple[Floats, bool]:
    count, width = sums.shape
    risks, constants = np.empty(count), np.zeros((2, width))
    constants[1] = 1.0
    return risks, score_nodes(address, np.array(sums.T, order="C"), constants, risks)


def _scores_at(address: int, firsts: Floats, totals: Floats, scale: Floats) -> Floats:
    scores = np.empty(len(totals))
    score_splits(address, firsts[:, :, None].copy(), totals.copy(), scale.copy(), scores)
    return -scores


def _code(criterion: Measure, width: int) -> _Code:
    with _compiling:
        by_width = _codes.setdefault(criterion, {})
        if width not in by_width:
            by_width[width] = _compile(criterion, width)
        return by_width[width]


def _compile(criterion: Measure, width: int) -> _Code:
    """The unrolled formula if there is one, or else the formula as it was written."""
    is_score, is_own = _is_score(criterion), not criterion.is_ours
    written: Any = criterion.code
    _try_out(criterion, written, width)
    formula, of_classes = (
        getattr(written, "py_func", written),
        criterion.statistics == CLASS_WEIGHTS,
    )
    arrays = "its two arrays" if is_score else "its one array"
    try:
        if candidate := unrolled_candidate(formula, width, of_classes, is_score=is_score):
            with suppress(*COMPILE_ERRORS):
                loop = block_scorer(macro(candidate))
                address = callback(loop, _ARGUMENTS, keep=not is_own, allocates=False)
                if not is_own or _agrees(address, criterion, width):
                    return _Code(address, candidate.reads_last)
        looped = looped_score if is_score else looped_risks
        candidate = looped(inline(formula, boundscheck=is_own), width, of_classes)
        loop = wary_block_scorer(inline(candidate))
        address = callback(loop, _ARGUMENTS, keep=not is_own, allocates=True)
    except (*COMPILE_ERRORS, TypeError) as error:
        raise ValueError(
            f"{_called(criterion)} cannot be compiled: {_cause(error)}. Keep to arithmetic, "
            f"loops, math and NumPy on {arrays}, and return one number"
        ) from None
    if is_own and not _agrees(address, criterion, width):
        raise ValueError(
            f"{_called(criterion)} gives one result in Python and another when compiled; "
            f"it must depend on the numbers in {arrays} alone"
        )
    return _Code(address, True)


def _agrees(address: int, criterion: Measure, width: int) -> bool:
    """Whether the machine code and the Python function say the same on a few made-up nodes."""
    of_classes = criterion.statistics == CLASS_WEIGHTS
    trials = np.random.default_rng(0).uniform(0.5, 9, (_TRIALS, width))
    trials *= 1 if of_classes else 30.0 ** np.arange(width).clip(0, 4)
    for sums, other in zip(trials, trials[::-1], strict=True):
        weight = sums.sum() if of_classes else sums[0]
        try:
            with np.errstate(all="ignore"):
                if isinstance(criterion, SplitScore):
                    expected = float(criterion.score(sums.copy(), other.copy()))
                else:
                    expected = criterion(Stats(1, weight, tuple(sums)))
        except Exception:  # made-up sums may lie outside the formula's domain
            continue
        if _is_score(criterion):
            found = _scores_at(address, sums[None], (sums + other)[None], np.ones(width)).item()
        else:
            found = _risks_at(address, sums[None])[0].item()
        if np.isfinite(expected) and not abs(found - expected) <= 1e-6 * (abs(expected) + weight):
            return False
    return True


def _try_out(criterion: Measure, formula: Callable[..., Any], width: int) -> None:
    """Run the formula once in Python, which can say what is wrong with it."""
    sums = np.arange(1.0, width + 1) ** 4
    try:
        with np.errstate(all="ignore"):
            result = formula(*(sums * side for side in range(1, 2 + _is_score(criterion))))
    except (ArithmeticError, ValueError):
        return  # made-up sums may lie outside the formula's domain
    except Exception as error:
        raise ValueError(
            f"{_called(criterion)} fails on an array of {width} sums: {error!r}"
        ) from error
    if np.ndim(result) or np.asarray(result).dtype.kind not in "iuf":
        raise ValueError(f"{_called(criterion)} must return one number, not {result!r}")


def _cause(error: Exception) -> str:
    """The line of numba's long report that says what it could not do."""
    lines = [line.strip() for line in str(error).splitlines() if line.strip()]
    telling = ("Untyped global", "Unknown attribute", "unsupported", "not supported", "Cannot")
    found = [line for line in lines if any(words in line for words in telling)]
    return (found or lines[1:] or lines)[0][:160].rstrip(".:")
