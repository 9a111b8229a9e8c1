"""Put off imports, the collection of garbage, and Ctrl-C."""

import dis
import gc
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from types import FrameType, ModuleType
from typing import Any

_importing = threading.RLock()


def deferred_imports(module: FrameType) -> tuple[Callable[[str], Any], Callable[[], list[str]]]:
    """`__getattr__` and `__dir__` for a module whose `from` imports only type checkers run.

    They are read from its code, so there is one list of them, which bundlers see too.
    """
    scope, homes, home = module.f_globals, {}, ""
    for step in dis.get_instructions(module.f_code):
        if step.opname == "IMPORT_NAME":
            home = step.argval
        elif step.opname == "IMPORT_FROM":
            homes[step.argval] = home

    def find(name: str) -> Any:
        if name not in scope["__all__"]:
            raise AttributeError(f"module {scope['__name__']!r} has no attribute {name!r}")
        scope[name] = getattr(imported(homes[name]), name)
        return scope[name]

    return find, lambda: sorted({*scope, *scope["__all__"]})


@contextmanager
def collecting_later() -> Iterator[None]:
    """Pause the collector while many objects are made, which it would look at again and again."""
    if not gc.isenabled():  # whoever paused it, perhaps another thread, may resume at any moment
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()


@contextmanager
def interrupting_later() -> Iterator[None]:
    """Hold Ctrl-C back until the end of a short step that must not be cut off."""
    handler, held = signal.getsignal(signal.SIGINT), []
    if threading.current_thread() is not threading.main_thread() or not callable(handler):
        yield
        return
    try:
        signal.signal(signal.SIGINT, lambda *details: held.append(details))
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if held:
            handler(*held[0])


def imported(name: str) -> ModuleType:
    """A module. What it makes will stay, so that joins the oldest generation without a look."""
    # Two threads that enter a package by different files could block each other.
    with _importing, collecting_later():
        module = import_module(name)
        if not gc.get_freeze_count():  # what a program has frozen must stay so
            gc.freeze()
            gc.unfreeze()
    return module
