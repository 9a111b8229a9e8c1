"""Make many frozen values quickly."""

from collections import deque
from collections.abc import Callable, Iterable
from functools import cache
from itertools import repeat
from typing import Any, TypeVar

from attrs import fields, fields_dict, make_class

Value = TypeVar("Value")


def many(kind: type[Value], count: int, *columns: Iterable[Any]) -> list[Value]:
    """`map(kind, *columns)` for a slotted attrs class with no converters or validators.

    It fills one field at a time, which is about three times faster for a frozen class.
    """
    values = list(map(object.__new__, repeat(kind, count)))
    own = fields(kind)  # type: ignore[arg-type]
    defaults = [repeat(field.default) for field in own[len(columns) :]]
    for field, column in zip(own, [*columns, *defaults], strict=True):
        deque(map(getattr(kind, field.name).__set__, values, column), maxlen=0)
    return values


@cache
def maker(kind: type[Value]) -> Callable[..., Value]:
    """What calling `kind` with all its fields does, in half the time: `many`, one value at a time.

    A value is filled as a subclass that is not frozen, and then becomes a `kind`.
    """

    def freeze(value: Any) -> None:
        value.__class__ = kind

    names, last = list(fields_dict(kind)), {"__attrs_post_init__": freeze}  # type: ignore[arg-type]
    plain = make_class(kind.__name__, names, class_body=last, eq=False, repr=False)
    thawed = {"__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    body = {"__slots__": (), "__init__": vars(plain)["__init__"], **thawed, **last}
    return type(kind.__name__, (kind,), body)
