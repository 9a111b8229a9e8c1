"""Machine code on disk, named by a hash of all that went into it and written whole."""

import hashlib
import inspect
import os
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

_CHECK_SIZE = hashlib.sha256().digest_size


def fingerprint(*values: object) -> str:
    """A hash of some values. A function's covers every function and constant that it reaches."""
    parts: list[object] = []
    waiting, seen = list(values), set()
    while waiting:
        value = waiting.pop()
        value = inspect.unwrap(value) if callable(value) else value
        if isinstance(value, FunctionType):
            parts.append(value.__qualname__)
            if value not in seen and (value.__module__ or __name__).startswith("weakestlink"):
                seen.add(value)
                waiting += _ingredients(value)
        elif isinstance(value, ModuleType):
            parts.append(value.__name__)
        elif isinstance(value, type) and hasattr(value, "_fields"):  # a named tuple
            parts.append((value, value._fields, getattr(value, "_field_defaults", None)))
        else:
            parts.append(sorted(value) if isinstance(value, frozenset) else value)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


def _ingredients(function: FunctionType) -> list[Any]:
    """A function's instructions, constants and way of linking, and each value that it names."""
    found: list[Any] = [function.__defaults__, vars(function).get("linked")]
    found += [cell.cell_contents for cell in function.__closure__ or ()]
    codes, names = [function.__code__], list[str]()
    for code in codes:
        found += [code.co_code, code.co_names, code.co_varnames]
        for constant in code.co_consts:
            (codes if isinstance(constant, CodeType) else found).append(constant)
        names += code.co_names
    scopes = [function.__globals__]
    modules = (scopes[0].get(name) for name in names)
    scopes += [vars(each) for each in modules if _is_own_module(each)]
    return found + [scope[name] for scope in scopes for name in names if name in scope]


def _is_own_module(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith("weakestlink")


def read_entry(file: Path) -> bytes:
    """What `write_entry` put under this very name; an error if the file holds anything else."""
    content = file.read_bytes()
    if content[:_CHECK_SIZE] != _check(file, content[_CHECK_SIZE:]):
        raise ValueError(f"{file} is damaged")
    return content[_CHECK_SIZE:]


def write_entry(file: Path, code: bytes) -> None:
    """Write a file whole or not at all, even if other processes write it too."""
    draft = file.with_suffix(f".{os.urandom(16).hex()}")
    try:
        draft.write_bytes(_check(file, code) + code)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _check(file: Path, code: bytes) -> bytes:
    return hashlib.sha256(file.name.encode() + code).digest()
