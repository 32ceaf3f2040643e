"""A vector of bytes for Numba kernels, on LLVM's portable types: AVX-512, AVX2, SSE or NEON.

`+` and `-` saturate; `&`, `|` and `^` are bitwise. An integer on the right stands for that value in
every lane. Loads and stores index an array's bytes, flat, and obey NUMBA_BOUNDSCHECK.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, overload, register_model

# An intrinsic is called without its first parameter, which type checkers cannot know.
intrinsic: Callable[..., Any] = extending.intrinsic
_BYTE, _WORD, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)


class Lanes(types.Type):
    def __init__(self, count: int) -> None:
        self.count = count
        self.vector = ir.VectorType(_BYTE, count)
        super().__init__(f"Lanes({count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def _call(builder: Any, name: str, result: Any, *values: Any) -> Any:
    vector = values[0].type
    kind = ir.FunctionType(result, [value.type for value in values])
    name = f"llvm.{name}.v{vector.count}i{vector.element.width}"
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), values)


def _shuffle(builder: Any, value: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(value, value, ir.VectorType(_INT, len(order))(order))


def _broadcast(builder: Any, value: Any, lanes: Lanes) -> Any:
    if value.type == lanes.vector:
        return value
    first = builder.insert_element(lanes.vector(None), builder.trunc(value, _BYTE), _INT(0))
    return _shuffle(builder, first, [0] * lanes.count)


def _address(context: Any, builder: Any, signature: Any, values: Any, lanes: Lanes) -> Any:
    array = context.make_array(signature.args[0])(context, builder, values[0])
    if context.enable_boundscheck:
        for index in (values[1], builder.add(values[1], values[1].type(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [values[1]]), lanes.vector.as_pointer())


def _is_bytes(array: Any) -> bool:
    return bool(array.dtype == types.uint8 and array.layout == "C")


@intrinsic(prefer_literal=True)
def zeros(typing: Any, count: Any) -> Any:
    """Return `count` lanes of 0; `count` is a constant."""
    lanes = Lanes(count.literal_value)
    return lanes(count), lambda *_: lanes.vector(None)


@intrinsic
def count(typing: Any, lanes: Any) -> Any:
    return types.intp(lanes), lambda context, *_: context.get_constant(types.intp, lanes.count)


@intrinsic
def load(typing: Any, array: Any, index: Any, like: Any) -> Any:
    """Return as many bytes from `index` on as `like` has lanes."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = _address(context, builder, signature, values, like)
        return builder.load(address, align=1, typ=like.vector)

    return (like(array, types.intp, like), emit) if _is_bytes(array) else None


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values, lanes), align=1)

    return (types.void(array, types.intp, lanes), emit) if _is_bytes(array) else None


def _unary(build: Callable[[Any, Any], Any], result: Any = None) -> Any:
    @intrinsic
    def operation(typing: Any, lanes: Any) -> Any:
        return (result or lanes)(lanes), lambda _, builder, __, values: build(builder, values[0])

    return operation


def _binary(build: Callable[[Any, Any, Any], Any], symbol: Any = None) -> Any:
    @intrinsic
    def operation(typing: Any, lanes: Any, other: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return build(builder, values[0], _broadcast(builder, values[1], lanes))

        return lanes(lanes, other), emit

    if symbol:
        overload(symbol, jit_options={"forceinline": True})(
            lambda a, b: (lambda a, b: operation(a, b)) if isinstance(a, Lanes) else None
        )
    return operation


def _named(name: str) -> Callable[..., Any]:
    return lambda builder, *values: _call(builder, name, values[0].type, *values)


def _mean(builder: Any, first: Any, second: Any) -> Any:
    words = ir.VectorType(_WORD, first.type.count)
    total = builder.add(builder.zext(first, words), builder.zext(second, words))
    return builder.trunc(builder.lshr(builder.add(total, words(1)), words(1)), first.type)


def _distance(builder: Any, first: Any, second: Any) -> Any:
    return builder.sub(*(_named(end)(builder, first, second) for end in ("umax", "umin")))


def _at_most(builder: Any, first: Any, second: Any) -> Any:
    return builder.sext(builder.icmp_unsigned("<=", first, second), first.type)


def _beside(builder: Any, value: Any) -> Any:
    lanes = list(range(value.type.count))
    orders = [0, *lanes[:-1]], [*lanes[1:], lanes[-1]]
    return _named("umin")(builder, *(_shuffle(builder, value, order) for order in orders))


def _least(builder: Any, value: Any) -> Any:
    return _call(builder, "vector.reduce.umin", value.type.element, value)


def _least_lane(builder: Any, value: Any) -> Any:
    lowest = _broadcast(builder, _least(builder, value), Lanes(value.type.count))
    equal = builder.icmp_unsigned("==", value, lowest)
    bits = builder.bitcast(equal, ir.IntType(value.type.count))
    return builder.trunc(builder.cttz(bits, ir.IntType(1)(1)), _BYTE)


_binary(_named("uadd.sat"), operator.add)
_binary(_named("usub.sat"), operator.sub)
_binary(ir.IRBuilder.and_, operator.and_)
_binary(ir.IRBuilder.or_, operator.or_)
_binary(ir.IRBuilder.xor, operator.xor)
minimum = _binary(_named("umin"))
mean = _binary(_mean)  # rounded up
distance = _binary(_distance)
at_most = _binary(_at_most)  # 255 or 0
bit_count = _unary(_named("ctpop"))
beside = _unary(_beside)  # the lesser of each lane's two neighbours
least = _unary(_least, types.uint8)
least_lane = _unary(_least_lane, types.uint8)  # the first of equals
