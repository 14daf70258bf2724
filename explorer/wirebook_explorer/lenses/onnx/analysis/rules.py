"""Output shapes as formulas, for the dimensions that the official inference leaves unknown.

It knows a dimension only if it is a number, or a name that passes through unchanged.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import reduce
from itertools import zip_longest
from typing import Any

import numpy as np

from wirebook_explorer.core.limits import MAX_RANK
from wirebook_explorer.lenses.onnx.analysis.sizes import (
    LARGEST,
    UNKNOWN,
    Formula,
    Size,
    broadcast,
    least,
    minimum,
)
from wirebook_explorer.lenses.onnx.analysis.step import NO_ANSWER, Step, UnknownError
from wirebook_explorer.lenses.onnx.analysis.values import TENSOR, Sizes, Type

_TO_THE_END = 2**31 - 1
"""Exporters write this, or more, for a slice without an end."""
_CORRECTED = frozenset({"AveragePool", "LpPool", "MaxPool", "Resize", "Slice", "Upsample"})
"""Here a rule replaces the official shape, which can differ from what runtimes make. It counts a
last window that lies wholly in the padding, and scales a size in double precision."""


def completed(step: Step, types: Sequence[Type]) -> Sequence[Type]:
    """The types of a node's outputs, with the dimensions that a rule can add to them."""
    op = step.operation.op
    if op not in RULES or step.operation.domain:
        return types
    if op not in _CORRECTED and all(map(_is_complete, types)):
        return types
    try:
        found = RULES[op](step)
        shapes = found if op == "Split" else [found] * len(types)
        ruled = [
            type._replace(shape=checked(shape)) if type.kind == TENSOR else type
            for type, shape in zip(types, shapes, strict=True)
        ]
    except NO_ANSWER:
        return types
    return ruled if op in _CORRECTED else list(map(Type.filled_from, types, ruled))


def mismatch(step: Step, types: Sequence[Type]) -> str | None:
    """Why the node cannot run, for the clashes of sizes that the official inference lets pass."""
    op = "" if step.operation.domain else step.operation.op
    with suppress(*NO_ANSWER):
        if op == "Reshape" and types[0].shape is not None:
            before, after = _product(step.shape()), _product(types[0].shape)
            if isinstance(before, int) and isinstance(after, int) and before != after:
                return f"{before:,} elements do not fit the shape {list(types[0].shape)}."
        if op == "Conv":
            given, wanted = step.shape()[1], step.shape(1)[1] * step.attribute("group", 1)
            if isinstance(given, int) and isinstance(wanted, int) and given != wanted:
                return f"The input has {given:,} channels, and the weights are for {wanted:,}."
    return None


def checked(shape: Iterable[Any]) -> Sizes:
    """A rule's result, with `UNKNOWN` for whatever in it cannot be a size."""
    sizes = tuple(
        size
        if isinstance(size, Formula) or (type(size) is int and 0 <= size <= LARGEST)
        else UNKNOWN
        for size in shape
    )
    if len(sizes) > MAX_RANK:
        raise UnknownError
    return sizes


def broadcast_shapes(*shapes: Sequence[Size]) -> list[Size]:
    columns = zip_longest(*map(reversed, shapes), fillvalue=1)
    return [reduce(broadcast, column) for column in columns][::-1]


def matmul_shape(left: Sizes, right: Sizes) -> list[Size]:
    columns = right[-1:] if len(right) > 1 else ()
    return [*broadcast_shapes(left[:-2], right[:-2]), *left[-2:-1], *columns]


def _is_complete(type: Type) -> bool:
    return type.shape is not None and UNKNOWN not in type.shape


def _elementwise(step: Step) -> Sequence[Size]:
    if step.attribute("broadcast"):  # Before opset 7, only the second input was stretched.
        return step.shape()
    return broadcast_shapes(*step.shapes())


def _reshape(step: Step) -> list[Size]:
    target, old = step.listed("shape", 1), step.value(0).type.shape
    if not step.attribute("allowzero"):
        target = [
            size if size != 0 else old[axis] if old else UNKNOWN for axis, size in enumerate(target)
        ]
    if -1 in target and old is not None and UNKNOWN not in (*old, *target):
        before, after = Counter(old), Counter(size for size in target if size != -1)
        rest = _product((before - after).elements()) // _product((after - before).elements())
        target[target.index(-1)] = rest
    return list(target)


def _product(sizes: Iterable[Size]) -> Size:
    product: Size = 1
    for size in sizes:
        product *= size
    return product


def _flatten(step: Step) -> list[Size]:
    shape, axis = step.shape(), step.attribute("axis", 1)
    return [_product(shape[:axis]), _product(shape[axis:])]


def _concat(step: Step) -> list[Size]:
    axis, columns = step.attribute("axis", 1), list(zip(*step.shapes(), strict=True))
    shape = [column[0] for column in columns]
    shape[axis] = sum(columns[axis])
    return shape


def _split(step: Step) -> list[list[Size]]:
    shape, axis, count = list(step.shape()), step.attribute("axis", 0), step.output_count
    if not (parts := step.listed("split", 1)):
        is_even = not step.attribute("num_outputs")
        each = shape[axis] // count if is_even else _rounded_up(shape[axis], count)
        parts = [each] * (count - 1) + [each if is_even else shape[axis] - each * (count - 1)]
    axis = range(len(shape))[axis]
    return [[*shape[:axis], part, *shape[axis + 1 :]] for part in parts]


def _rounded_up(dividend: Size, divisor: Size) -> Size:
    return (dividend + divisor - 1) // divisor


def _slice(step: Step) -> list[Size]:
    shape = list(step.shape())
    for axis, start, end, stride in step.slices():
        size, shape[axis] = shape[axis], UNKNOWN
        if isinstance(stride, int) and stride > 0:
            first, last = _position(start, size), _position(end, size)
            shape[axis] = _rounded_up(last - minimum(first, last), stride)
        elif not isinstance(stride, int) or least(end) >= _TO_THE_END:
            continue  # Going backwards to that, ONNX takes nothing and ONNX Runtime everything.
        elif isinstance(size, int) and isinstance(start, int) and isinstance(end, int):
            shape[axis] = len(range(size)[max(start, -size) : end : stride])
        elif start == -1 and least(-end) >= _TO_THE_END:
            shape[axis] = _rounded_up(size, -stride)
    return shape


def _position(index: Size, size: Size) -> Size:
    """Where a slice's start or end falls along an axis."""
    if isinstance(index, int) and abs(index) >= _TO_THE_END and not isinstance(size, int):
        return size if index > 0 else 0
    if least(index) >= 0:
        return minimum(index, size)
    return size - minimum(-index, size) if least(-index) > 0 else UNKNOWN


def _range(step: Step) -> list[Size]:
    start, limit, stride = (step.elements(position).item() for position in range(3))
    if not isinstance(stride, int) or any(isinstance(each, float) for each in (start, limit)):
        raise UnknownError
    distance = limit - start if stride > 0 else start - limit
    return [_rounded_up(distance, abs(stride)) if least(distance) >= 0 else UNKNOWN]


def _pad(step: Step) -> list[Size]:
    shape, pads = list(step.shape()), step.listed("pads", 1)
    axes = step.listed("axes", 3, range(len(shape)))
    for axis, before, after in zip(axes, pads[: len(axes)], pads[len(axes) :], strict=True):
        shape[axis] += before + after
    return shape


def _resize(step: Step) -> list[Size]:
    shape = list(step.shape())
    axes = step.attribute("axes", range(len(shape)))
    if step.attribute("keep_aspect_ratio_policy", b"stretch") != b"stretch":
        raise UnknownError
    if step.attribute("coordinate_transformation_mode") == b"tf_crop_and_resize":
        raise UnknownError
    if sizes := step.listed("sizes", 3):
        for axis, size in zip(axes, sizes, strict=True):
            shape[axis] = size
        return shape
    for axis, scale in zip(axes, step.listed("scales", 2 if step.has(2) else 1), strict=True):
        shape[axis] = _scaled(shape[axis], scale) if isinstance(scale, float) else UNKNOWN
    return shape


def _scaled(size: Size, scale: float) -> Size:
    if isinstance(size, int):
        with np.errstate(over="ignore"):
            return int(np.float32(size) * np.float32(scale))
    # With a finer scale the product is rounded, which no formula of integers follows.
    above, below = scale.as_integer_ratio()
    return size * above // below if below <= 64 else UNKNOWN


def _windows(step: Step, weights: int | None) -> list[tuple[Size, Size, int, int, int]]:
    """For each spatial axis: its size, the kernel's reach, the stride, and each side's padding."""
    sizes = step.shape()[2:]
    kernel = step.attribute("kernel_shape") or step.shape(weights or 1)[2:]
    strides, dilations = (step.attribute(key, [1] * len(sizes)) for key in ("strides", "dilations"))
    pads = step.attribute("pads", [0] * 2 * len(sizes))
    before, after = pads[: len(sizes)], pads[len(sizes) :]
    reaches = ((size - 1) * gap + 1 for size, gap in zip(kernel, dilations, strict=True))
    return list(zip(sizes, reaches, strides, before, after, strict=True))


def _is_padded_to_fit(step: Step) -> bool:
    return step.attribute("auto_pad") in (b"SAME_UPPER", b"SAME_LOWER")


def _sliding(step: Step, weights: int | None = None) -> list[Size]:
    """A convolution, whose input at `weights` is its kernel, or else a pooling."""
    shape = [step.shape()[0], step.shape(weights)[0] if weights else step.shape()[1]]
    for size, reach, stride, before, after in _windows(step, weights):
        if _is_padded_to_fit(step):
            shape.append(_rounded_up(size, stride))
        elif step.attribute("ceil_mode"):  # No window starts in the padding at the end.
            shape.append(_rounded_up(size + before + minimum(after - reach + stride, 0), stride))
        else:
            shape.append((size + before + after - reach) // stride + 1)
    return shape


def _conv_transpose(step: Step) -> list[Size]:
    if _is_padded_to_fit(step) or step.attribute("output_shape"):
        raise UnknownError
    windows = _windows(step, 1)
    extras = step.attribute("output_padding", [0] * len(windows))
    sizes = (
        stride * (size - 1) + reach - before - after + extra
        for (size, reach, stride, before, after), extra in zip(windows, extras, strict=True)
    )
    return [step.shape()[0], step.shape(1)[1] * step.attribute("group", 1), *sizes]


def _depth_to_space(step: Step) -> list[Size]:
    (batch, depth, height, width), block = step.shape(), step.attribute("blocksize")
    return [batch, depth // block**2, height * block, width * block]


def _space_to_depth(step: Step) -> list[Size]:
    (batch, depth, height, width), block = step.shape(), step.attribute("blocksize")
    return [batch, depth * block**2, height // block, width // block]


def _top_k(step: Step) -> list[Size]:
    shape = list(step.shape())
    shape[step.attribute("axis", -1)] = step.elements(1).item()
    return shape


_BROADCASTING = (
    "Add And BitShift BitwiseAnd BitwiseOr BitwiseXor Div Equal Greater GreaterOrEqual Less "
    "LessOrEqual Max Mean Min Mod Mul Or Pow Sub Sum Where Xor"
)
STRICT = frozenset(
    f"{_BROADCASTING} Concat Conv Expand Gemm MatMul MatMulInteger Reshape Split Transpose".split()
)
"""The ops that no runtime can run unless their inputs' shapes match."""

RULES: dict[str, Callable[[Step], Any]] = {
    **dict.fromkeys(_BROADCASTING.split(), _elementwise),
    **dict.fromkeys(("AveragePool", "LpPool", "MaxPool"), _sliding),
    **dict.fromkeys(("Conv", "ConvInteger"), lambda step: _sliding(step, 1)),
    "QLinearConv": lambda step: _sliding(step, 3),
    "ConvTranspose": _conv_transpose,
    "MatMul": lambda step: matmul_shape(step.shape(), step.shape(1)),
    "Reshape": _reshape,
    "Flatten": _flatten,
    "Concat": _concat,
    "Split": _split,
    "Slice": _slice,
    "Range": _range,
    "Pad": _pad,
    "Resize": _resize,
    "Upsample": _resize,
    "DepthToSpace": _depth_to_space,
    "SpaceToDepth": _space_to_depth,
    "TopK": _top_k,
    "Expand": lambda step: broadcast_shapes(step.shape(), step.listed("shape", 1)),
    "ConstantOfShape": lambda step: step.listed("shape", 0),
    "Tile": lambda step: map(_product, zip(step.shape(), step.listed("", 1), strict=True)),
}
