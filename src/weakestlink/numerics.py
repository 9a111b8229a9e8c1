"""The one tolerance, and the array types and small tools that the modules share."""

import functools
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-10
"""Two risks are equal when they differ by less than this share of the risk of their node."""

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]
Record: TypeAlias = Any
"""One element of a structured array."""


if TYPE_CHECKING:
    cached_property = functools.cached_property
else:

    class cached_property(functools.cached_property):
        """Without Python 3.11's lock, which all instances share. In a race the first value wins."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return instance.__dict__.setdefault(self.attrname, self.func(instance))


def read_only(array: Array) -> Array:
    """Lock an array that the caller owns, and return it."""
    array.setflags(write=False)
    return array


def copied(records: Array) -> Array:
    """A copy of a row of records. NumPy's own goes field by field, and takes many times as long."""
    return records.view(np.uint8).copy().view(records.dtype)


def check_count(name: str, value: object, *, least: int) -> None:
    """Refuse an option that is not a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, int | np.integer) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")


def check_function(name: str, value: object, example: str) -> None:
    """Refuse an option that cannot be called."""
    if not callable(value):
        raise TypeError(f"{name} must be a function, such as wl.{example}, not {value!r}")


def check_amount(name: str, value: object) -> None:
    """Refuse an option that is not a number of at least 0."""
    if not isinstance(value, int | float | np.integer | np.floating) or not value >= 0:
        raise ValueError(f"{name} must be a number of at least 0, not {value!r}")
