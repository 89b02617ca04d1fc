"""Four numbers in a vector register, so that a kernel can test four customers at once.

Numba vectorises only long, plain loops, and a route is a short linked list. Here `+`, `-`, `<`, `<=`, `&`,
`|`, `min` and `max` work lane by lane, and a single float stands for four equal lanes. Each lane holds
exactly what scalar code would give, on any CPU.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

from heurlens.solvers.jit import inlined

LANES = 4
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
_WORDS = _VectorType("word_lanes", ir.IntType(64))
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


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


_define(operator.add, _FLOATS, _FLOATS, ir.IRBuilder.fadd)
_define(operator.sub, _FLOATS, _FLOATS, ir.IRBuilder.fsub)
_define(operator.lt, _FLOATS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<", a, b))
_define(operator.le, _FLOATS, _TRUTHS, lambda builder, a, b: builder.fcmp_ordered("<=", a, b))
_define(operator.and_, _TRUTHS, _TRUTHS, ir.IRBuilder.and_)
_define(operator.and_, _WORDS, _WORDS, ir.IRBuilder.and_)
_define(operator.or_, _WORDS, _WORDS, ir.IRBuilder.or_)
_define(min, _FLOATS, _FLOATS, _lesser)
_define(max, _FLOATS, _FLOATS, _greater)


@intrinsic
def lanes(typing: Any, numbers: Any) -> Any:
    """From a tuple of floats."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _pack(builder, [builder.extract_value(values[0], lane) for lane in range(LANES)])

    return _FLOATS(numbers), lower


def _partners(builder: Any, vector: Any, distance: int) -> Any:
    """Swaps the lanes in pairs that lie this far apart."""
    order = ir.Constant(ir.VectorType(ir.IntType(32), LANES), [lane ^ distance for lane in range(LANES)])
    return builder.shuffle_vector(vector, vector, order)


@intrinsic
def least_two(typing: Any, least: Any, second: Any) -> Any:
    """The least value and the next overall, given those of each lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        least, second = values
        for distance in (2, 1):
            other, others_second = (_partners(builder, vector, distance) for vector in (least, second))
            second = _lesser(
                builder, _greater(builder, least, other), _lesser(builder, second, others_second)
            )
            least = _lesser(builder, least, other)
        pair = [builder.extract_element(vector, ir.IntType(32)(0)) for vector in (least, second)]
        return context.make_tuple(builder, signature.return_type, pair)

    return types.UniTuple(types.float64, 2)(_FLOATS, _FLOATS), lower


@inlined
def least_lane(vector: Lanes) -> float:
    least: float = least_two(vector, vector)[0]
    return least


@inlined
def blocks_for(items: int) -> int:
    return (items + LANES - 1) // LANES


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
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest bit that is set in a word other than 0."""
    return types.uint64(types.uint64), _lowering(lambda builder, word: builder.cttz(word, ir.IntType(1)(1)))


def _lanes_of(array: Any) -> _VectorType:
    return _FLOATS if array.dtype == types.float64 else _WORDS


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    layout = _lanes_of(signature.args[0]).layout
    return builder.gep(builder.bitcast(array.data, layout.as_pointer()), [values[1]])


@intrinsic
def load(typing: Any, array: Any, block: Any) -> Any:
    """The items of a contiguous array from `LANES * block` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _lanes_of(array)(array, types.intp), lower


@intrinsic
def store(typing: Any, array: Any, block: Any, vector: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.none(array, types.intp, _lanes_of(array)), lower
