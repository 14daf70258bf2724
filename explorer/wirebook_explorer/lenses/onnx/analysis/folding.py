"""The elements of small tensors, which is how exporters compute one shape from another."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from wirebook_explorer.lenses.onnx.analysis import sizes
from wirebook_explorer.lenses.onnx.analysis.sizes import UNKNOWN, Formula, least
from wirebook_explorer.lenses.onnx.analysis.step import NO_ANSWER, Step, UnknownError
from wirebook_explorer.lenses.onnx.analysis.values import Elements, Type

_Fold = Callable[[Step, Any], Any]
"""Given a node and the shape of its result, the result's elements."""

_INTEGER_BITS = {"int32": 32, "int64": 64}
_READ_ONLY_SHAPES = frozenset({"Shape", "Size"})


def fold(step: Step, type: Type) -> Elements | None:
    """The elements of a node's only output, which has this type, if any can be known."""
    op = step.operation.op
    if op not in _FOLDS or step.operation.domain or not type.is_small:
        return None
    if op not in _READ_ONLY_SHAPES and all(not v or v.elements is None for v in step.inputs):
        return None
    try:
        with np.errstate(all="ignore"):
            found = np.asarray(_FOLDS[op](step, type.shape), object)
            typed = [_as_element(each, type.element) for each in found.flat]
    except NO_ANSWER:
        return None
    return np.array(typed, object).reshape(found.shape) if found.shape == type.shape else None


def _as_element(number: Any, element: str) -> Any:
    """Rounded as a tensor of this element type would hold it. Formulas stay only as integers."""
    if isinstance(number, Formula):
        return number if element in _INTEGER_BITS else UNKNOWN
    if element in _INTEGER_BITS:
        limit = 2 ** (_INTEGER_BITS[element] - 1)
        return int(number) if -limit <= number < limit else UNKNOWN
    return np.array(number, element).item()


def _elementwise(function: Callable[..., Any], inputs: int = 2) -> _Fold:
    """An op of one input, or one that combines any number of inputs two at a time."""
    each = np.frompyfunc(function, inputs, 1)

    def fold_all(step: Step, shape: Any) -> Any:
        if "axis" in step.operation.by_name:  # Before opset 7, it changed how inputs line up.
            raise UnknownError
        arrays = map(step.elements, range(len(step.inputs)))
        return each(*arrays) if inputs != 2 else reduce(each, arrays)

    return fold_all


def _of_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, but one that gives `UNKNOWN` for any formula."""
    return lambda *given: (
        UNKNOWN if any(isinstance(n, Formula) for n in given) else function(*given)
    )


def _either(of_numbers: Callable[..., Any], of_sizes: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *given: (of_sizes if any(isinstance(n, Formula) for n in given) else of_numbers)(
        *given
    )


def _divide(one: Any, other: Any) -> Any:
    """Integers are rounded towards zero."""
    if isinstance(one, float) or isinstance(other, float):
        return _of_numbers(operator.truediv)(one, other)
    if isinstance(one, int) and isinstance(other, int):
        return abs(one) // abs(other) * (1 if (one < 0) == (other < 0) else -1)
    return one // other if min(least(one), least(other)) >= 0 else UNKNOWN


def _remainder(one: Any, other: Any) -> Any:
    """Known only where neither is negative, so that both of the op's modes agree."""
    return one - one // other * other if min(least(one), least(other)) >= 0 else UNKNOWN


def _is_less(one: Any, other: Any) -> Any:
    if least(other - one, may_be_empty=True) > 0:
        return True
    return False if least(one - other, may_be_empty=True) >= 0 else UNKNOWN


def _is_equal(one: Any, other: Any) -> Any:
    if sizes.is_same(one, other):
        return True
    return False if True in (_is_less(one, other), _is_less(other, one)) else UNKNOWN


def _choose(condition: Any, one: Any, other: Any) -> Any:
    if isinstance(condition, Formula):
        return one if one == other else UNKNOWN
    return one if condition else other


def _rearranged(step: Step, shape: Any) -> Elements:
    return step.elements().reshape(shape)


def _shape(step: Step, shape: Any) -> Any:
    return step.shape()[step.attribute("start") : step.attribute("end")]


def _gather(step: Step, shape: Any) -> Any:
    return np.take(step.elements(), step.elements(1).astype(int), step.attribute("axis", 0))


def _concat(step: Step, shape: Any) -> Elements:
    arrays = [step.elements(position) for position in range(len(step.inputs))]
    return np.concatenate(arrays, step.attribute("axis", 1))


def _slice(step: Step, shape: Any) -> Any:
    elements = step.elements()
    index = [slice(None)] * elements.ndim
    for axis, start, end, stride in step.slices():
        # Unlike Python, ONNX starts at the first element if the start lies before it.
        index[axis] = slice(max(start, -elements.shape[axis]), end, stride)
    return elements[tuple(index)]


def _filled(step: Step, shape: Any) -> Any:
    attribute = step.operation.by_name.get("value")
    if attribute is None:
        return np.zeros(shape)
    [number] = attribute.constant.numbers or ()
    return np.full(shape, number, object)


def _range(step: Step, shape: Any) -> Any:
    start, stride = step.elements(0).item(), step.elements(2).item()
    return [start + stride * index for index in range(*shape)]


def _reduction(function: Callable[..., Any]) -> _Fold:
    """Known only where all of the elements become one."""

    def fold_all(step: Step, shape: Any) -> Any:
        return np.array(reduce(function, step.elements().flat), object).reshape(shape)

    return fold_all


_less = _either(operator.lt, _is_less)
_not = _of_numbers(operator.not_)
_minimum, _maximum = _either(min, sizes.minimum), _either(max, sizes.maximum)

_FOLDS: dict[str, _Fold] = {
    **dict.fromkeys(
        ("Identity", "Cast", "CastLike", "Reshape", "Squeeze", "Unsqueeze", "Flatten"), _rearranged
    ),
    "Shape": _shape,
    "Size": lambda step, shape: math.prod(step.shape()),
    "Gather": _gather,
    "Concat": _concat,
    "Slice": _slice,
    "Transpose": lambda step, shape: step.elements().transpose(step.attribute("perm")),
    "Expand": lambda step, shape: np.broadcast_to(step.elements(), shape),
    "Tile": lambda step, shape: np.tile(step.elements(), step.elements(1).astype(int)),
    "ConstantOfShape": _filled,
    "Range": _range,
    "ReduceProd": _reduction(operator.mul),
    "ReduceSum": _reduction(operator.add),
    "ReduceMin": _reduction(_minimum),
    "ReduceMax": _reduction(_maximum),
    "Add": _elementwise(operator.add),
    "Sub": _elementwise(operator.sub),
    "Mul": _elementwise(operator.mul),
    "Div": _elementwise(_divide),
    "Mod": _elementwise(_remainder),
    "Min": _elementwise(_minimum),
    "Max": _elementwise(_maximum),
    "Pow": _elementwise(_of_numbers(math.pow)),
    "Equal": _elementwise(_either(operator.eq, _is_equal)),
    "Less": _elementwise(_less),
    "Greater": _elementwise(lambda one, other: _less(other, one)),
    "LessOrEqual": _elementwise(_either(operator.le, lambda a, b: _not(_is_less(b, a)))),
    "GreaterOrEqual": _elementwise(_either(operator.ge, lambda a, b: _not(_is_less(a, b)))),
    "And": _elementwise(_of_numbers(operator.and_)),
    "Or": _elementwise(_of_numbers(operator.or_)),
    "Not": _elementwise(_not, 1),
    "Neg": _elementwise(operator.neg, 1),
    "Abs": _elementwise(_either(abs, lambda size: size if least(size) >= 0 else UNKNOWN), 1),
    "Floor": _elementwise(_of_numbers(math.floor), 1),
    "Ceil": _elementwise(_of_numbers(math.ceil), 1),
    "Round": _elementwise(_of_numbers(round), 1),
    "Sqrt": _elementwise(_of_numbers(math.sqrt), 1),
    "Reciprocal": _elementwise(_of_numbers(lambda number: 1 / number), 1),
    "Where": _elementwise(_choose, 3),
}
