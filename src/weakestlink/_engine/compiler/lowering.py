"""From numba's typed code to LLVM's, in fewer instructions than numba would write.

Numba copies an array's description to the stack for each use, and leaves LLVM to undo that. Here
the commonest steps are written directly. None counts references.
"""

from collections import Counter
from typing import Any

from llvmlite.ir import Argument, LoadInstr
from numba import types
from numba.core import analysis, cgutils, ir
from numba.core.datamodel import default_manager, models
from numba.core.lowering import Lower
from numba.np.arrayobj import fix_integer_index, load_item, store_item


class Lowering(Lower):  # type: ignore[misc]
    """Numba's lowering, with short cuts for variables, ranges and single elements."""

    def _find_singly_assigned_variable(self) -> None:
        """A variable needs no memory if it is set in one place, which comes before every use."""
        blocks = self.func_ir.blocks
        sets = [
            (step.target.name, at) for at in blocks for step in blocks[at].find_insts(ir.Assign)
        ]
        counts = Counter(name for name, _ in sets)
        homes = {name: at for name, at in sets if counts[name] == 1}
        dominators = analysis.compute_cfg_from_blocks(blocks).dominators()
        for at, names in analysis.compute_use_defs(blocks).usemap.items():
            for name in names & homes.keys():
                if homes[name] >= at or homes[name] not in dominators.get(at, ()):
                    del homes[name]
        self._singly_assigned_vars = set(homes)
        self._blk_local_varmap: dict[str, Any] = {}

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if name in self._singly_assigned_vars:
            self._blk_local_varmap[name] = value
        else:
            self.builder.store(value, self.getvar(name))

    def alloca(self, name: str, kind: Any) -> Any:
        return cgutils.alloca_once(self.builder, self.context.get_value_type(kind))

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        if expr.op == "getiter" and _counts(kind):
            return self._record(kind, *_start_loop(self.builder, self.loadvar(expr.value.name)))
        if expr.op == "iternext" and _counts(self.typeof(expr.value.name)):
            return self._record(kind, *_next_turn(self.builder, self.loadvar(expr.value.name)))
        return super().lower_expr(kind, expr)

    def lower_getitem(self, kind: Any, expr: Any, array: Any, index: Any, signature: Any) -> Any:
        if (place := self._element(array, index, signature)) is None:
            return super().lower_getitem(kind, expr, array, index, signature)
        item = load_item(self.context, self.builder, signature.args[0], place)
        return self.context.cast(self.builder, item, signature.return_type, kind)

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        if (place := self._element(array, index, signature)) is None:
            return super().lower_setitem(array, index, value, signature)
        kind, _, given = signature.args
        item = self.context.cast(self.builder, self._cast_var(value, given), given, kind.dtype)
        return store_item(self.context, self.builder, kind, item, place)

    def _record(self, kind: Any, *fields: Any) -> Any:
        value = self.context.get_constant_undef(kind)
        for at, field in enumerate(fields):
            value = self.builder.insert_value(value, field, at)
        return value

    def _element(self, array: Any, index: Any, signature: Any) -> Any:
        """The address of one element, or None for any other kind of indexing."""
        context, builder, (kind, by, *_) = self.context, self.builder, signature.args
        is_tuple = isinstance(by, types.BaseTuple)
        kinds = by.types if is_tuple else [by]
        if context.enable_boundscheck or not isinstance(kind, types.Array):
            return None
        if len(kinds) != kind.ndim or not all(isinstance(each, types.Integer) for each in kinds):
            return None
        whole, given = self._cast_var(array, kind), self._cast_var(index, by)
        model = context.data_model_manager[kind]

        def axes(name: str) -> Any:
            return cgutils.unpack_tuple(builder, model.get(builder, whole, name))

        data, shape = model.get(builder, whole, "data"), axes("shape")
        strides = axes("strides") if kind.layout == "A" else None
        indices = cgutils.unpack_tuple(builder, given) if is_tuple else [given]
        wrapped = [
            fix_integer_index(context, builder, *axis)
            for axis in zip(kinds, indices, shape, strict=True)
        ]
        return cgutils.get_item_pointer2(
            context, builder, data, shape, strides, kind.layout, wrapped
        )


def _counts(kind: Any) -> bool:
    """Whether this is the iterator of a range of signed integers."""
    return isinstance(kind, types.RangeIteratorType) and kind.yield_type.signed


def _start_loop(builder: Any, span: Any) -> tuple[Any, ...]:
    """The fields of numba's iterator over a range, whose step must not be 0."""
    start, stop, step = cgutils.unpack_tuple(builder, span)
    zero, one = step.type(0), step.type(1)
    spare = builder.select(
        builder.icmp_signed(">", step, zero), builder.sub(step, one), builder.add(step, one)
    )
    count = builder.sdiv(builder.add(builder.sub(stop, start), spare), step)
    count = builder.select(builder.icmp_signed(">", count, zero), count, zero)
    place, left = (cgutils.alloca_once_value(builder, each) for each in (start, count))
    return place, stop, step, left


def _next_turn(builder: Any, iterator: Any) -> tuple[Any, Any]:
    """The next number, and whether there is one."""
    place, _, step, left = cgutils.unpack_tuple(builder, iterator)
    at, count = builder.load(place), builder.load(left)
    goes_on = builder.icmp_signed(">", count, count.type(0))
    with builder.if_then(goes_on):
        builder.store(builder.add(at, step, flags=["nsw"]), place)
        builder.store(builder.sub(count, count.type(1), flags=["nsw"]), left)
    return at, goes_on


class _ByAddress(models.TupleModel):  # type: ignore[misc]
    """A tuple of buffers is handed on as one pointer, and not as its hundred fields."""

    def get_argument_type(self) -> Any:
        return self.get_value_type().as_pointer()

    def as_argument(self, builder: Any, value: Any) -> Any:
        if isinstance(value, LoadInstr) and isinstance(value.operands[0], Argument):
            return value.operands[0]
        return cgutils.alloca_once_value(builder, value)

    def from_argument(self, builder: Any, value: Any) -> Any:
        return builder.load(value)


def _model_of(manager: Any, kind: Any) -> Any:
    """A public tuple keeps its model: a user's cached code may come from a run without this."""
    is_private = str(kind.instance_class.__module__).startswith("weakestlink._engine.")
    return (_ByAddress if is_private else _usual_model)(manager, kind)


_usual_model = default_manager._handlers[types.NamedTuple]
default_manager.register(types.NamedTuple, _model_of)
