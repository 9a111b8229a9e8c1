"""How inner loops are compiled: on first use, without the GIL, and cached on disk.

Numba's memory manager is off, so a kernel cannot allocate. It writes only to buffers that it was
handed, and counts no references. `compiler/pipeline.py` says what else it must do without.
"""

from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

from llvmlite import ir
from numba import cloudpickle, types
from numba.core import cgutils, errors
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import intrinsic, lower_builtin, register_jitable

from weakestlink._engine.cache import fingerprint
from weakestlink._engine.compiler.loading import KernelLoader, compiled_part, loaded

Function = TypeVar("Function", bound=Callable[..., Any])

COMPILE_ERRORS = (errors.NumbaError, errors.UnsupportedBytecodeError)
FLOATS, INTEGER = types.CPointer(types.float64), types.int64

_RESULTS = {None: types.none, bool: types.boolean, int: types.int64, float: types.float64}
_addresses: dict[Any, int] = {}


def kernel(function: Function) -> Function:
    """Compile a loop that Python calls, even under `NUMBA_DISABLE_JIT`: Python cannot run it."""
    compiled = CPUDispatcher(function, targetoptions={"nopython": True})
    compiled._cache = KernelLoader(function)
    compiled._compilation_chain_init_hook = lambda: None  # a search of all packages for plug-ins
    return cast(Function, compiled)


def routine(function: Function, *, melts: bool = False) -> Function:
    """Let compiled code call a function, by position. It becomes part of each kernel that does."""
    part = cache(partial(compiled_part, function, forceinline=melts))
    vars(function)["linked"] = melts

    def address(context: Any, builder: Any, signature: Any) -> Any:
        context.add_linking_libs([part(signature.args).library])
        return context.declare_function(builder.module, part(signature.args).fndesc)

    return _called_at(address, function, lambda kinds: part(kinds).signature.return_type)


def shared(function: Function) -> Function:
    """A routine that Python calls too, uncompiled."""
    return routine(function)


def macro(function: Function) -> Function:
    """A routine that melts into its callers, because a call would cost more than its work."""
    return routine(function, melts=True)


def on_demand(function: Function) -> Function:
    """A routine that is compiled apart, when a call first reaches it, and serves every kernel.

    It is never inlined, and its annotation gives its result: None, bool, int or float.
    """
    result = _RESULTS[function.__annotations__["return"]]
    vars(function)["linked"] = f"apart, giving {result}"
    return _called_at(partial(_fetched, function), function, lambda _: result)


def _called_at(address: Callable[..., Any], function: Function, result: Any) -> Function:
    """Teach numba that a call of `function` is one of `address`, with the type `result(kinds)`."""

    class Template(AbstractTemplate):  # type: ignore[misc]
        key = function

        def generic(self, given: Any, named: Any) -> Any:
            # Else there would be a copy for each constant argument, and for each width of integer.
            kinds = tuple(
                types.int64 if isinstance(each, types.Integer) else types.unliteral(each)
                for each in given
            )
            return None if named else result(kinds)(*kinds)

    def call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        callee, convention = address(context, builder, signature), context.call_conv
        status, value = convention.call_function(
            builder, callee, signature.return_type, signature.args, values
        )
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return value

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(call)
    return function


def _fetched(function: Any, context: Any, builder: Any, signature: Any) -> Any:
    """Code that asks Python for a routine's address the first time, and remembers it."""
    pointer = context.call_conv.get_function_type(
        signature.return_type, signature.args
    ).as_pointer()
    slot = cgutils.add_global_variable(builder.module, pointer, "address")
    slot.linkage, slot.initializer = "internal", pointer(None)
    known = partial(builder.load_atomic, slot, "acquire", 8)
    with cgutils.if_unlikely(builder, cgutils.is_null(builder, known())):
        python = context.get_python_api(builder)
        lock = python.gil_ensure()
        question = partial(_address_of, function, signature.args, signature.return_type)
        ask = python.unserialize(python.serialize_object(question))
        answer = python.call_function_objargs(ask, [])  # null if `ask` is
        python.decref(ask)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):  # as after Ctrl-C
            python.gil_release(lock)
            context.call_conv.return_exc(builder)
        address = builder.bitcast(python.long_as_voidptr(answer), pointer)
        builder.store_atomic(address, slot, "release", 8)
        python.decref(answer)
        python.gil_release(lock)
    return known()


def _address_of(function: Any, kinds: Any, result: Any) -> int:
    with global_compiler_lock:  # or each thread that asks meanwhile would compile its own copy
        if (function, kinds) not in _addresses:
            _addresses[function, kinds] = loaded(function, kinds, result).address
        return _addresses[function, kinds]


def inline(function: Function, *, boundscheck: bool = False) -> Function:
    """Let compiled code call a formula, which may use all of numba and melts into its caller."""
    options = {"error_model": "numpy", "forceinline": True, "boundscheck": boundscheck}
    return cast(Function, register_jitable(**options)(function))


def callback(function: Callable[..., None], kinds: Any, *, keep: bool, allocates: bool) -> int:
    """The address of a function compiled for `score_block` to call; perhaps `keep` it on disk."""
    if keep:  # closures of one factory share a name, under which the linker would confuse them
        function.__qualname__ += fingerprint(function)[:16]
    options = {"no_cfunc_wrapper": False, "_nrt": allocates}
    return loaded(function, kinds, types.none, keep=keep, **options).address


def pickled(value: object) -> bytes:
    """What `pickle.loads` can read, with the code of any function that it could not import."""
    return bytes(cloudpickle.dumps(value))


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
