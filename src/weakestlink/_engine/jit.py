"""How inner loops are compiled: on first use, without the GIL, and cached on disk.

Numba's memory manager is off, so a kernel cannot allocate. It writes only to buffers that it was
handed, counts no references, and compiles in about half the time.

This is the one file that touches numba's internals, and so the one to check against a new release.
"""

import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite
import numba
import numpy as np
from llvmlite import binding, ir
from numba import cloudpickle, types
from numba.core import cgutils, errors, serialize
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.sigutils import normalize_signature
from numba.extending import intrinsic, register_jitable

from weakestlink._engine.cache import fingerprint, read_entry, write_entry

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILE_ERRORS = (errors.NumbaError, errors.UnsupportedBytecodeError)
FLOATS, INTEGER = types.CPointer(types.float64), types.int64

_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    compiled._cache = _DiskCache(function)
    return cast(Function, _compiled_into(_Program, compiled))


def routine(function: Function) -> Function:
    """Compile a function that only kernels call."""
    compiled = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
    template = compiled.get_call_template
    # Numba would compile a copy for each constant argument, and for each width of integer.
    compiled.get_call_template = lambda kinds, named: template(tuple(map(_widened, kinds)), named)
    return cast(Function, _compiled_into(_Part, compiled))


def macro(function: Function) -> Function:
    """A routine that melts into its callers, because a call would cost more than its work."""
    compiled: Any = routine(function)
    compiled.targetoptions["forceinline"] = True
    return cast(Function, compiled)


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


def shared(function: Function) -> Function:
    """Let kernels call a function that stays plain Python for everyone else."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


def inline(function: Function, *, boundscheck: bool = False) -> Function:
    """The same for a function that must melt into its caller, and may allocate."""
    options = {"error_model": "numpy", "forceinline": True, "boundscheck": boundscheck}
    return cast(Function, register_jitable(**options)(function))


def callback(function: Callable[..., None], arguments: tuple[Any, ...], *, keep: bool) -> Any:
    """Compile a function that kernels call through its `.address`; perhaps `keep` it on disk."""
    if keep:  # closures of one factory share a name, under which the linker would confuse them
        function.__qualname__ += fingerprint(function)[:16]
    compiled = CFunc(function, (arguments, types.void), locals={}, options={"error_model": "numpy"})
    if keep:
        compiled._cache = _DiskCache(function)
    compiled.compile()
    return compiled


def pickled(value: object) -> bytes:
    """What `pickle.loads` can read, with the code of any function that it could not import."""
    return bytes(cloudpickle.dumps(value))


class _Part(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into other code."""

    def finalize(self) -> None:
        module, codegen = self._final_module, self._codegen
        # Numba stores a pointer in each function's environment, so that much must be in memory.
        places = (str(each) for each in module.global_variables if "NumbaEnv" in each.name)
        codegen._add_module(binding.parse_assembly("\n".join(places)))
        codegen._engine.finalize_object()
        for library in dict.fromkeys(self._linking_libraries):
            module.link_in(library._get_module_for_linking(), preserve=True)
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _Program(JITCodeLibrary):  # type: ignore[misc]
    """A kernel, optimised as one program with its routines as private functions.

    Numba would optimise each routine and make its machine code, then do both again in every caller
    above it. This halves the grower's compile, and lets LLVM drop the hundreds of arguments that
    tuples of arrays become.
    """

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == binding.Linkage.linkonce_odr and "weakestlink" in function.name:
                function.linkage = "internal"
        super()._optimize_final_module()


def _compiled_into(library: type, dispatcher: Function) -> Function:
    class Pipeline(Compiler):  # type: ignore[misc]
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    cast(Any, dispatcher)._compiler.pipeline_class = Pipeline
    return dispatcher


class _DiskCache(NullCache):  # type: ignore[misc]
    """One file for each function and signature. Whatever goes wrong costs only a compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(Exception):
            store, file = self._place(sig, target_context.codegen())
            return store.rebuild(target_context, pickle.loads(read_entry(file)))
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        with suppress(Exception):
            store, file = self._place(sig, cres.codegen)
            if not cres.library.has_dynamic_globals:
                write_entry(file, serialize.dumps(store.reduce(cres)))

    def _place(self, sig: Any, codegen: Any) -> tuple[Any, Path]:
        store, (kinds, _) = CompileResultCacheImpl(self.function), normalize_signature(sig)
        layouts = [(str(kind), str(getattr(kind, "fields", ""))) for kind in kinds]
        versions = numba.__version__, llvmlite.__version__, np.__version__, sys.version
        settings = codegen.magic_tuple(), _OPTIONS, numba.config.BOUNDSCHECK
        key = fingerprint(self.function, layouts, versions, settings, Path(__file__).read_bytes())
        return store, Path(store.locator.get_cache_path(), f"{self.function.__name__}-{key}.nbc")


@intrinsic  # type: ignore[untyped-decorator]
def score_block(
    typing: Any, address: Any, lefts: Any, count: Any, total: Any, scale: Any, out: Any
) -> Any:
    """In a kernel: set `out[i]` to the risk of `lefts[:, i]` plus that of the rest of `total`.

    Class weights are first multiplied by `scale`. A side of no weight has no risk.
    """

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        block, *vectors = (
            context.make_array(signature.args[at])(context, builder, values[at])
            for at in (1, 3, 4, 5)
        )
        stride = builder.extract_value(block.shape, 1)
        size = context.cast(builder, values[2], signature.args[2], types.int64)
        arguments = [block.data, stride, size, *(vector.data for vector in vectors)]
        shape = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(builder.inttoptr(values[0], shape.as_pointer()), arguments)
        return context.get_dummy_value()

    return types.void(address, lefts, count, total, scale, out), emit


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def on_stack(typing: Any, size: Any) -> Any:
    """Room for `size` floats, which the compiler can then keep in registers."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        room = cgutils.alloca_once(builder, ir.ArrayType(ir.DoubleType(), size.literal_value))
        return builder.bitcast(room, ir.DoubleType().as_pointer())

    return FLOATS(size), emit


@intrinsic  # type: ignore[untyped-decorator]
def pick(typing: Any, condition: Any, yes: Any, no: Any) -> Any:
    """`yes if condition else no`, on floats."""
    signature = types.float64(types.boolean, types.float64, types.float64)
    return signature, lambda context, builder, _, values: builder.select(*values)


@intrinsic  # type: ignore[untyped-decorator]
def add_four(typing: Any, table: Any, at: Any, amounts: Any) -> Any:
    """In a kernel: `table.flat[at : at + 4] += amounts`, with one load and one store."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        four = ir.VectorType(ir.DoubleType(), 4)
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        place = builder.bitcast(builder.gep(start, [values[1]]), four.as_pointer())
        vector = four(ir.Undefined)
        for lane in range(4):
            amount = builder.extract_value(values[2], lane)
            vector = builder.insert_element(vector, amount, ir.IntType(32)(lane))
        builder.store(builder.fadd(builder.load(place, align=8), vector), place, align=8)
        return context.get_dummy_value()

    return types.void(table, types.int64, types.UniTuple(types.float64, 4)), emit
