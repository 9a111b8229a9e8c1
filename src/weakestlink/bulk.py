"""Make many frozen values quickly."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from attrs import fields_dict, make_class

Value = TypeVar("Value")


@cache
def maker(kind: type[Value]) -> Callable[..., Value]:
    """What calling `kind` with all its fields does, in half the time.

    It is for a slotted attrs class with no converters or validators. A value is filled as a
    subclass that is not frozen, and then becomes a `kind`.
    """

    def freeze(value: Any) -> None:
        value.__class__ = kind

    names, last = list(fields_dict(kind)), {"__attrs_post_init__": freeze}  # type: ignore[arg-type]
    plain = make_class(kind.__name__, names, class_body=last, eq=False, repr=False)
    thawed = {"__setattr__": object.__setattr__, "__delattr__": object.__delattr__}
    body = {"__slots__": (), "__init__": vars(plain)["__init__"], **thawed, **last}
    return type(kind.__name__, (kind,), body)
