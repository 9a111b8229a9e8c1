"""The steps from a function's bytecode to machine code.

Most of numba's passes are left out. They serve what a kernel does without: inner functions,
comprehensions, generators, `with`, arithmetic on whole arrays, and branches chosen by type.
"""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from typing import Any

from numba import types
from numba.core import config, ir_utils, rewrites, ssa, typed_passes, untyped_passes
from numba.core.compiler import CompilerBase, Flags
from numba.core.registry import cpu_target
from numba.core.targetconfig import ConfigStack

from weakestlink._engine.compiler.linking import Part
from weakestlink._engine.compiler.lowering import Lowering
from weakestlink._engine.deferring import collecting_later, interrupting_later
from weakestlink.threads import stop_if_cancelled

_DEFAULTS = {
    "error_model": "numpy",
    **dict.fromkeys(["nopython", "no_cpython_wrapper", "no_cfunc_wrapper"], True),
    **dict.fromkeys(["_nrt", "nogil", "forceinline"], False),
}
_find_call_type = types.Function.get_call_type
_call_types: dict[Any, tuple[Any, Any]] = {}


def compile_program(
    function: Callable[..., Any], kinds: Any, result: Any, options: dict[str, bool]
) -> tuple[bytes, str, Any, Any]:
    """An object file, the symbol to call in it, and numba's description and environment of that."""
    part, chosen = compile_part(function, kinds, result, options), _DEFAULTS | options
    symbol = part.fndesc.llvm_func_name
    if not chosen["no_cpython_wrapper"]:
        symbol = part.fndesc.llvm_cpython_wrapper_name
    if not chosen["no_cfunc_wrapper"]:
        symbol = part.fndesc.llvm_cfunc_wrapper_name
    with interrupting_later():  # LLVM cannot stop anyway, and its finalisers would swallow Ctrl-C
        return part.library.machine_code(symbol), symbol, part.fndesc, part.environment


# CPython maps and unmaps a block of frames whenever a call crosses the end of the last one, which
# numba's deep calls do 100,000 times. A huge frame gets a block with room for all of them.
compile_program.__code__ = compile_program.__code__.replace(co_stacksize=1 << 16)


def compile_part(
    function: Callable[..., Any], kinds: Any, result: Any, options: dict[str, bool]
) -> Any:
    """Numba's `CompileResult`, with LLVM's code in a `Part`. Call it under the compiler's lock."""
    stop_if_cancelled()  # only the main thread hears Ctrl-C, and it waits for the others
    flags = cpu_target.options.parse_as_flags(Flags(), _DEFAULTS | options)
    flags.no_compile = True
    typing, target = cpu_target.typing_context, cpu_target.target_context
    library = Part(target.codegen(), function.__qualname__)
    with collecting_later(), ConfigStack().enter(flags.copy()), ExitStack() as meanwhile:
        _set(meanwhile, config, "DISABLE_JIT", 0)  # it would stop numba's own `min` and the like
        _load_numbas_definitions()
        if not flags.nrt:  # the answers depend on the flags
            _set(meanwhile, types.Function, "get_call_type", _remembered_call_type)
        part = _Pipeline(typing, target, library, kinds, result, flags, {}).compile_extra(function)
    part.fndesc.typemap = part.fndesc.calltypes = None  # large, and not to be pickled
    return part


@cache
def _load_numbas_definitions() -> None:
    """If this were cut short, nothing could be compiled for the rest of a notebook's session."""
    with interrupting_later():
        cpu_target.typing_context.refresh()
        cpu_target.target_context.refresh()


def _set(meanwhile: ExitStack, owner: object, name: str, value: object) -> None:
    meanwhile.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


class _Pipeline(CompilerBase):  # type: ignore[misc]
    def _compile_core(self) -> Any:
        state = self.state
        untyped_passes.TranslateByteCode().run_pass(state)
        untyped_passes.FixupArgs().run_pass(state)
        code = state.func_ir
        for rewrite in (
            kind(state) for kind in rewrites.rewrite_registry.rewrites["before-inference"]
        ):
            for label in code.blocks:
                while rewrite.match(code, code.blocks[label], None, None):
                    code.blocks[label] = rewrite.apply()
        ssa.reconstruct_ssa(code)
        code._definitions = ir_utils.build_definitions(code.blocks)
        typed_passes.NopythonTypeInference().run_pass(state)
        typed_passes.PreLowerStripPhis()._strip_phi_nodes(code)
        _LoweringPass().run_pass(state)
        typed_passes.NoPythonBackend().run_pass(state)
        return state.cr


class _LoweringPass(typed_passes.NativeLowering):  # type: ignore[misc]
    lowering_class = Lowering


def _remembered_call_type(function: Any, context: Any, kinds: Any, named: Any) -> Any:
    """Numba tries every meaning of `+` or `[]` afresh, each time that it meets one."""
    key = function, tuple(kinds), tuple(dict(named).items())
    if key not in _call_types:
        signature = _find_call_type(function, context, kinds, named)
        _call_types[key] = signature, function.get_impl_key(signature)
    signature, meaning = _call_types[key]
    function._impl_keys[signature.args] = meaning
    return signature
