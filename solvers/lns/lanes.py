"""Eight floats in vector registers, so that a kernel can test eight customers at once.

Numba vectorises only long, plain loops, and a route is a short linked list. Here `+`, `-`, `<`, `<=`, `!=`,
`&`, `min` and `max` work lane by lane, and a single float stands for eight equal lanes. Each lane holds
exactly what scalar code would give, on any CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

LANES = 8
Lanes = Any
intrinsic: Callable[[Callable[..., Any]], Callable[..., Any]] = extending.intrinsic

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)


class _VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, name: str, element: Any) -> None:
        super().__init__(name)
        self.layout = ir.VectorType(element, LANES)


register_model(_VectorType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.layout))
NUMBERS = tuple(map(float, range(LANES)))
"""The index of each lane."""
_FLOATS = _VectorType("float_lanes", ir.DoubleType())
_TRUTHS = _VectorType("truth_lanes", ir.IntType(1))


def _pack(builder: Any, values: list[Any]) -> Any:
    vector = ir.Constant(_DOUBLES, ir.Undefined)
    for lane, value in enumerate(values):
        vector = builder.insert_element(vector, value, ir.IntType(32)(lane))
    return vector


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    """Numba's form of `emit(builder, *operands)`, with single numbers spread over the lanes."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        spread = [_pack(builder, [v] * LANES) if v.type == _DOUBLES.element else v for v in values]
        return emit(builder, *spread)

    return lower


def _define(function: Any, operand: Any, result: Any, emit: Callable[..., Any]) -> None:
    """Teaches Numba a function of two operands."""
    pairs = [(operand, operand), (operand, types.float64), (types.float64, operand)]
    type_callable(function)(lambda context: lambda a, b: result if (a, b) in pairs else None)
    for pair in pairs:
        lower_builtin(function, *pair)(_lowering(emit))


def _lesser(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


_define(operator.add, _FLOATS, _FLOATS, ir.IRBuilder.fadd)
_define(operator.sub, _FLOATS, _FLOATS, ir.IRBuilder.fsub)
_define(operator.lt, _FLOATS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _FLOATS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_define(operator.ne, _FLOATS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("!=", a, b))
_define(operator.and_, _TRUTHS, _TRUTHS, ir.IRBuilder.and_)
_define(min, _FLOATS, _FLOATS, _lesser)
_define(max, _FLOATS, _FLOATS, lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


@intrinsic
def lanes(typing: Any, numbers: Any) -> Any:
    """Lanes filled by repeating a tuple of floats."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _pack(
            builder, [builder.extract_value(values[0], lane % len(numbers)) for lane in range(LANES)]
        )

    return _FLOATS(numbers), lower


@intrinsic
def gather(typing: Any, matrix: Any, rows: Any, block: Any, column: Any) -> Any:
    """`matrix[row, column]` for each of a block of `rows`."""

    def item(matrix: Any, rows: Any, index: int, column: Any) -> Any:
        return matrix[rows[np.uint64(index)], np.uint32(column)]

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, kinds = builder.mul(values[2], values[2].type(LANES)), types.float64(*signature.args)
        places = [builder.add(first, first.type(lane)) for lane in range(LANES)]
        return _pack(
            builder,
            [context.compile_internal(builder, item, kinds, [*values[:2], at, values[3]]) for at in places],
        )

    return _FLOATS(matrix, rows, types.intp, column), lower


@intrinsic
def least_lane(typing: Any, vector: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        width = LANES
        while width := width // 2:
            order = ir.Constant(ir.VectorType(ir.IntType(32), LANES), [lane ^ width for lane in range(LANES)])
            vector = _lesser(builder, vector, builder.shuffle_vector(vector, vector, order))
        return builder.extract_element(vector, ir.IntType(32)(0))

    return types.float64(_FLOATS), _lowering(emit)


@intrinsic
def spread(typing: Any, number: Any) -> Any:
    return _FLOATS(types.float64), _lowering(lambda builder, vector: vector)


@intrinsic
def lane_of(typing: Any, vector: Any, lane: Any) -> Any:
    return types.float64(_FLOATS, types.intp), _lowering(ir.IRBuilder.extract_element)


@intrinsic
def where(typing: Any, truths: Any, chosen: Any, otherwise: Any) -> Any:
    return _FLOATS(_TRUTHS, chosen, otherwise), _lowering(ir.IRBuilder.select)


@intrinsic
def any_lane(typing: Any, truths: Any) -> Any:
    def emit(builder: Any, vector: Any) -> Any:
        bits = builder.bitcast(vector, ir.IntType(LANES))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(_TRUTHS), _lowering(emit)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.gep(builder.bitcast(array.data, _DOUBLES.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, array: Any, block: Any) -> Any:
    """The items of a contiguous float array from `LANES * block` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _FLOATS(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, block: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.none(array, types.intp, _FLOATS), lower
