"""Vector lanes for numba: sixteen numbers that read like one.

Arithmetic, comparisons and bit operators work lane by lane, and a plain number stands for
itself in every lane. LLVM lowers the vectors to whatever the CPU has. Every operation is
rounded as IEEE 754 prescribes, so all CPUs give the same bits. Indices are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.cpython.unsafe import numbers

from hpcswarm.numerics.arrays import Array
from hpcswarm.numerics.compiler import compiled, inlined

WIDTH = 16

Lanes: TypeAlias = Any
"""In annotations, a value that exists only inside compiled code."""

_numba: Any = extending
_utils: Any = cgutils
_INT64 = ir.IntType(64)


class LanesType(types.Type):
    """numba's type for `width` values of one `dtype`."""

    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        self.is_float = isinstance(dtype, types.Float)
        super().__init__(f"Lanes({dtype}, {width})")


class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


_numba.register_model(LanesType)(_LanesModel)


def _spread(context: Any, builder: Any, value: Any, given: Any, lanes: LanesType) -> Any:
    """The value itself if it is lanes already, or else a copy of it in every lane."""
    if isinstance(given, LanesType):
        return value
    empty = context.get_value_type(lanes)(ir.Undefined)
    element = context.cast(builder, value, given, lanes.dtype)
    first = builder.insert_element(empty, element, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), lanes.width)(None))


def _common(*operands: Any) -> LanesType | None:
    kinds = {operand for operand in operands if isinstance(operand, LanesType)}
    return kinds.pop() if len(kinds) == 1 else None


def _llvm(builder: Any, name: str, *values: Any, result: Any = None) -> Any:
    vector = values[0].type
    element = {"float": "f32", "double": "f64"}.get(str(vector.element), str(vector.element))
    signature = ir.FunctionType(result or vector, [value.type for value in values])
    name = f"llvm.{name}.v{vector.count}{element}"
    return builder.call(_utils.get_or_insert_function(builder.module, signature, name), values)


def _elementwise(
    emit: Callable[..., Any],
    target: Any = None,
    result: Callable[[LanesType], Any] = lambda lanes: lanes,
) -> Any:
    """Teach numba `target`, or a new function, as `emit(builder, lanes_type, *operands)`."""
    target = target or (lambda: None)

    def result_type(a: Any, b: Any = None, c: Any = None) -> Any:
        lanes = _common(a, b, c)
        return lanes and result(lanes)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = _common(*signature.args)
        assert lanes is not None
        # Otherwise, a register that is spilled across two pages can halve a loop's speed.
        builder.function.attributes.alignstack = 64
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, lanes, *(_spread(context, builder, *pair, lanes) for pair in pairs))

    _numba.type_callable(target)(lambda _: result_type)
    _numba.lower_builtin(target, LanesType, types.VarArg(types.Any))(lower)
    _numba.lower_builtin(target, types.Number, LanesType, types.VarArg(types.Any))(lower)
    return target


def _instruction(for_floats: str, for_integers: str) -> Callable[..., Any]:
    return lambda builder, lanes, *values: getattr(
        builder, for_floats if lanes.is_float else for_integers
    )(*values)


def _comparison(symbol: str) -> Callable[..., Any]:
    return lambda builder, lanes, a, b: (
        builder.fcmp_ordered if lanes.is_float else builder.icmp_signed
    )(symbol, a, b)


def _extreme(symbol: str) -> Callable[..., Any]:
    return lambda builder, lanes, a, b: builder.select(
        _comparison(symbol)(builder, lanes, a, b), a, b
    )


def _shift_left(builder: Any, lanes: LanesType, value: Any, places: Any) -> Any:
    """A shift by the whole word or more gives 0, where LLVM would leave it undefined."""
    fits = builder.icmp_unsigned("<", places, places.type([lanes.dtype.bitwidth] * lanes.width))
    return builder.select(fits, builder.shl(value, places), value.type(None))


def _mask(lanes: LanesType) -> LanesType:
    return LanesType(types.boolean, lanes.width)


for _name, _pair in {
    "add": ("fadd", "add"),
    "sub": ("fsub", "sub"),
    "mul": ("fmul", "mul"),
    "truediv": ("fdiv", ""),
    "and_": ("", "and_"),
    "or_": ("", "or_"),
    "xor": ("", "xor"),
    "rshift": ("", "ashr"),
}.items():
    _elementwise(_instruction(*_pair), getattr(operator, _name))
    _elementwise(_instruction(*_pair), getattr(operator, "i" + _name.rstrip("_")))
for _name, _symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
    _elementwise(_comparison(_symbol), getattr(operator, _name), _mask)
_elementwise(_shift_left, operator.lshift)
_elementwise(_instruction("fneg", "neg"), operator.neg)
_elementwise(_instruction("", "not_"), operator.invert)
_elementwise(lambda builder, _, a: _llvm(builder, "fabs", a), abs)


def _reduction(for_floats: str, for_integers: str) -> Any:
    def emit(builder: Any, lanes: LanesType, value: Any) -> Any:
        name = for_floats if lanes.is_float else for_integers
        return _llvm(builder, f"vector.reduce.{name}", value, result=value.type.element)

    return _elementwise(emit, result=lambda lanes: lanes.dtype)


def _conversion(dtype: Any, element: Any) -> Any:
    def emit(builder: Any, lanes: LanesType, value: Any) -> Any:
        widens = dtype.bitwidth > lanes.dtype.bitwidth
        if isinstance(dtype, types.Float):
            resize = builder.fpext if widens else builder.fptrunc
            convert = resize if lanes.is_float else builder.sitofp
        else:
            resize = builder.sext if widens else builder.trunc
            convert = builder.fptosi if lanes.is_float else resize
        return convert(value, ir.VectorType(element, lanes.width))

    return _elementwise(emit, result=lambda lanes: LanesType(dtype, lanes.width))


def _reinterpretation(dtype: Any, element: Any) -> Any:
    return _elementwise(
        lambda builder, lanes, value: builder.bitcast(value, ir.VectorType(element, lanes.width)),
        result=lambda lanes: LanesType(dtype, lanes.width),
    )


minimum, maximum = _elementwise(_extreme("<")), _elementwise(_extreme(">"))
sqrt = _elementwise(lambda builder, _, a: _llvm(builder, "sqrt", a))
floor = _elementwise(lambda builder, _, a: _llvm(builder, "floor", a))
nearest = _elementwise(lambda builder, _, a: _llvm(builder, "rint", a))
"""The nearest whole number, and the even one of two."""
fma = _elementwise(lambda builder, _, a, b, c: _llvm(builder, "fma", a, b, c))
"""a·b + c, rounded once."""
any_lane, all_lanes = _reduction("", "or"), _reduction("", "and")
bitmask = _elementwise(
    lambda builder, lanes, a: builder.zext(builder.bitcast(a, ir.IntType(lanes.width)), _INT64),
    result=lambda _: types.int64,
)
"""A mask as an integer, with lane 0 in the lowest bit."""
trailing_zeros: Any = numbers.trailing_zeros
lowest, highest = _reduction("fmin", "smin"), _reduction("fmax", "smax")
to_float32 = _conversion(types.float32, ir.FloatType())
to_float64 = _conversion(types.float64, ir.DoubleType())
to_int16 = _conversion(types.int16, ir.IntType(16))
"""Keeps the low bits of a whole number."""
to_int32 = _conversion(types.int32, ir.IntType(32))
"""Rounds towards zero. The value must fit."""
to_bits = _reinterpretation(types.int64, _INT64)
"""The bits of float64 lanes, as int64."""
from_bits = _reinterpretation(types.float64, ir.DoubleType())


def _where(_: Any, mask: Any, chosen: Any, otherwise: Any) -> Any:
    """`chosen` in the lanes where the mask holds, `otherwise` in the rest."""
    lanes = _common(chosen, otherwise)
    assert lanes is not None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a, b = (_spread(context, builder, values[k], signature.args[k], lanes) for k in (1, 2))
        return builder.select(values[0], a, b)

    return lanes(mask, chosen, otherwise), emit


def _fill(_: Any, value: Any) -> Any:
    """The value in every lane, with its own type."""
    lanes = LanesType(types.unliteral(value), WIDTH)
    return lanes(value), lambda context, builder, _, values: _spread(
        context, builder, values[0], value, lanes
    )


def _address(context: Any, builder: Any, array: Any, values: Any, lanes: LanesType) -> Any:
    assert array.layout == "C"
    view = context.make_array(array)(context, builder, values[0])
    # In two dimensions a row is one vector, so its stride is known when compiling.
    offset = builder.mul(values[1], values[1].type(lanes.width if array.ndim == 2 else 1))
    pointer = builder.gep(view.data, [offset])
    return builder.bitcast(pointer, context.get_value_type(lanes).as_pointer())


def loader(width: int) -> Any:
    """Make `load(array, index)`: `width` values from that index on, or a row of that width."""

    def load(_: Any, array: Any, index: Any) -> Any:
        lanes = LanesType(array.dtype, width)
        return lanes(array, types.intp), lambda context, builder, _, values: builder.load(
            _address(context, builder, array, values, lanes), align=1
        )

    return _numba.intrinsic(load)


def _store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write lanes where `load` reads them."""
    assert array.dtype == lanes.dtype

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, values, lanes), align=1)

    return types.none(array, types.intp, lanes), emit


def _lane(_: Any, lanes: Any, index: Any) -> Any:
    """The value in one lane."""
    return lanes.dtype(
        lanes, types.intp
    ), lambda context, builder, _, values: builder.extract_element(*values)


def _gather(_: Any, array: Any, indices: Any) -> Any:
    """The values of a one-dimensional array at each lane's index."""
    assert array.ndim == 1 and array.layout == "C"
    lanes = LanesType(array.dtype, indices.width)

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        result = context.get_value_type(lanes)(ir.Undefined)
        for place in map(_INT64, range(lanes.width)):
            pointer = builder.gep(data, [builder.extract_element(values[1], place)])
            result = builder.insert_element(result, builder.load(pointer), place)
        return result

    return lanes(array, indices), emit


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for the memory at an index of a one-dimensional array, which may lie beyond its end."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        data, word = context.make_array(array)(context, builder, values[0]).data, ir.IntType(32)
        pointer = builder.bitcast(builder.gep(data, [values[1]]), ir.IntType(8).as_pointer())
        signature = ir.FunctionType(ir.VoidType(), [pointer.type, word, word, word])
        hint = _utils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(hint, [pointer, word(0), word(3), word(1)])

    return types.none(array, types.intp), emit


def _polynomial(_: Any, coefficients: Any, x: Any) -> Any:
    """Horner's rule, unrolled, for a tuple of coefficients with the highest power first."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        total, *rest = (
            _spread(context, builder, value, coefficients.dtype, x)
            for value in _utils.unpack_tuple(builder, values[0])
        )
        for coefficient in rest:
            total = _llvm(builder, "fma", total, values[1], coefficient)
        return total

    return x(coefficients, x), emit


where, fill, store, lane = map(_numba.intrinsic, (_where, _fill, _store, _lane))
gather, prefetch, polynomial = map(_numba.intrinsic, (_gather, _prefetch, _polynomial))
load = loader(WIDTH)


@inlined
def total(values: Lanes) -> float:
    """The sum of the lanes, in order."""
    result = 0.0
    for k in range(WIDTH):
        result += lane(values, k)
    return result


@inlined
def padded(count: int) -> int:
    """The smallest whole number of vectors' worth that holds `count` values."""
    return (count + WIDTH - 1) // WIDTH * WIDTH


@compiled
def empty_rows(count: int) -> Array:
    """Room for `count` vectors of int32, none of which straddles two cache lines."""
    memory = np.empty((count + 1) * WIDTH, np.int32)
    skipped = (64 - np.int64(memory.ctypes.data) % 64) % 64 // 4
    return memory[skipped : skipped + count * WIDTH].reshape(count, WIDTH)
