"""Held-out error along a sequence of subtrees, and the rules that choose from it."""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from attrs import astuple, frozen

from weakestlink.numerics import TOLERANCE, Floats, check_function, read_only
from weakestlink.pruning.subtrees import Subtrees
from weakestlink.tree.tree import Tree
from weakestlink.wording import counted


@frozen(eq=False, repr=False, getstate_setstate=False)
class Curve:
    """The held-out error of each tree of `path`, under the loss that `loss` names.

    `std_errors` are those of the errors. `paired_std_errors` are those of each tree's difference
    from the best one, row by row. `method` says in words where the held-out rows came from.
    `shrinkage` is the strength with which cross-validation shrank the trees. `strengths` has,
    for each tree, that of `shrink` under which it would best foretell held-out rates or means.
    """

    path: Subtrees
    errors: Floats
    std_errors: Floats
    paired_std_errors: Floats
    loss: str
    method: str
    shrinkage: float = 0.0
    strengths: Floats | None = None

    def __attrs_post_init__(self) -> None:
        for array in self._arrays():
            read_only(array)
        if self.strengths is not None:
            read_only(self.strengths)

    def strength_for(self, tree: Tree) -> float | None:
        """The one of `strengths` for the smallest subtree that is at least as big as `tree`."""
        if self.strengths is None:
            return None
        step = int(np.count_nonzero(self.path.n_leaves >= tree.n_leaves)) - 1
        return float(self.strengths[max(step, 0)])

    def _arrays(self) -> tuple[Floats, ...]:
        return self.errors, self.std_errors, self.paired_std_errors

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Curve):
            return NotImplemented
        same_figures = all(map(np.array_equal, self._arrays(), other._arrays()))
        same_setting = (self.loss, self.shrinkage) == (other.loss, other.shrinkage)
        return same_figures and same_setting and self.path == other.path

    def __hash__(self) -> int:
        return hash(self.path)

    def __reduce__(self) -> tuple[Any, ...]:
        return Curve, astuple(self, recurse=False)

    def __repr__(self) -> str:
        best = minimum(self)
        size = counted(int(self.path.n_leaves[best]), "leaf", "leaves")
        return (
            f"Curve({counted(len(self.path), 'subtree')}, "
            f"least {self.loss} {self.errors[best]:.4g} at {size})"
        )

    def __str__(self) -> str:
        from weakestlink.display.tables import curve_table  # a display hook may import upwards

        return curve_table(self)

    def _repr_html_(self) -> str:
        from weakestlink.display.notebook import curve_html

        return curve_html(self)


Errors: TypeAlias = tuple[Floats, Floats, Floats]
"""A curve's `errors`, `std_errors` and `paired_std_errors`."""
Choice: TypeAlias = Callable[[Curve], int | Tree]
"""A selection rule: from a curve to the index of a tree on its path, or to that tree."""


def minimum(curve: Curve) -> int:
    """The index of the smallest tree with the least error."""
    return smallest_within(curve.errors, 0.0)


def one_se(curve: Curve) -> int:
    """The index of the smallest tree within one standard error of the best (Breiman's rule)."""
    return smallest_within(curve.errors, curve.std_errors[minimum(curve)])


def paired_se(curve: Curve) -> int:
    """The index of the smallest tree within one standard error of its difference from the best."""
    return smallest_within(curve.errors, curve.paired_std_errors)


def smallest_within(errors: Floats, margin: float | Floats) -> int:
    """The last index whose error is at most `margin` above the least."""
    bar = errors[errors.argmin()] + margin
    return int((errors <= bar + TOLERANCE * abs(bar)).nonzero()[0][-1])


def unit_of(largest: float) -> float:
    """A power of two in which to count losses up to `largest`, so that their squares are finite."""
    return math.ldexp(0.5, max(math.frexp(largest)[1], -1000))


def lengths(rows: Floats) -> Floats:
    """The root of the sum of the squares of each row, however large or small they are."""
    unit = unit_of(np.abs(rows).max())
    return np.asarray(np.sqrt(np.square(rows / unit).sum(axis=1)) * unit)


def select(curve: Curve, rule: Choice = minimum) -> Tree:
    """The tree that `rule` chooses: `minimum`, `one_se`, `paired_se` or any function."""
    if not isinstance(curve, Curve):
        raise TypeError(f"select takes a Curve, from cross_validate or validate, not {curve!r}")
    check_function("rule", rule, "one_se")
    choice = rule(curve)
    if isinstance(choice, Tree):
        return choice
    if not isinstance(choice, int | np.integer):
        raise TypeError(f"a selection rule must give an index or a tree, not {choice!r}")
    return curve.path[int(choice)]
