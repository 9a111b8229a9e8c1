"""Machine code into memory: from the disk if it is there, and otherwise from the compiler."""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from llvmlite import binding
from numba.core import compiler, serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from weakestlink._engine.cache import fingerprint, read_entry, write_entry

NOTICE = "weakestlink is compiling for this machine. Later runs reuse the result."


class Loaded(NamedTuple):
    """A function in memory, with as much of numba's `CodeLibrary` as calling it takes."""

    address: int
    description: Any
    environment: Any
    codegen: Any

    def get_pointer_to_function(self, name: str) -> int:
        return self.address


def loaded(
    function: Callable[..., Any], kinds: Any, result: Any, *, keep: bool = True, **options: bool
) -> Loaded:
    """A function of these types, compiled with numba's `options`; perhaps `keep` it on disk.

    Whatever goes wrong with the disk costs only a compile.
    """
    context, file, found = cpu_target.target_context, None, None
    with global_compiler_lock:
        if keep:
            with suppress(Exception):
                file = _file_for(function, kinds, options)
                found = pickle.loads(read_entry(file))
        if found is None:
            from weakestlink._engine.compiler.pipeline import compile_program

            if keep:
                _give_notice()
            found = compile_program(function, kinds, result, options)
            if file and b"numba.dynamic" not in found[0]:  # an address in this process
                with suppress(Exception):
                    write_entry(file, serialize.dumps(found))
        code, symbol, description, environment = found
        if options.get("_nrt"):  # numba's allocator, which the code may call
            rtsys.initialize(context)
        engine = context.codegen()._engine._ee
        engine.add_object_file(binding.ObjectFileRef.from_data(code))
        engine.finalize_object()
        address = engine.get_function_address(symbol)
    return Loaded(address, description, environment, context.codegen())


def compiled_part(function: Callable[..., Any], kinds: Any, **options: bool) -> Any:
    """Numba's `CompileResult` for a function that is to be linked into another."""
    from weakestlink._engine.compiler.pipeline import compile_part

    return compile_part(function, kinds, None, options)


class KernelLoader(NullCache):  # type: ignore[misc]
    """A cache for numba's dispatcher that never misses, so that the compiler is ours."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        code = loaded(self.function, tuple(sig), None, nogil=True, no_cpython_wrapper=False)
        return compiler.compile_result(
            entry_point=target_context.get_executable(code, code.description, code.environment),
            signature=code.description.restype(*sig),
            fndesc=code.description,
            objectmode=False,
            typing_error=None,
        )


def _file_for(function: Callable[..., Any], kinds: Any, options: dict[str, bool]) -> Path:
    folder, toolchain = _surroundings()
    layouts = [(str(kind), str(getattr(kind, "fields", ""))) for kind in kinds]
    return folder / f"{function.__name__}-{fingerprint(function, layouts, options, toolchain)}.nbc"


@cache
def _surroundings() -> tuple[Path, str]:
    """The folder of the cache, and a hash of all that shapes machine code but its source."""
    here = Path(__file__).parent
    sources = [file.read_bytes() for file in (here.parent / "jit.py", *sorted(here.glob("*.py")))]
    versions = numba.__version__, llvmlite.__version__, np.__version__, sys.version
    settings = cpu_target.target_context.codegen().magic_tuple(), numba.config.BOUNDSCHECK
    folder = CompileResultCacheImpl(fingerprint).locator.get_cache_path()
    return Path(folder), fingerprint(sources, versions, settings)


@cache
def _give_notice() -> None:
    """Once in a process, and over any count of progress that stands on the line."""
    with suppress(AttributeError, OSError, ValueError):  # there may be no stream, or a closed one
        if sys.stderr.isatty():
            print(f"\r{NOTICE}", file=sys.stderr, flush=True)
