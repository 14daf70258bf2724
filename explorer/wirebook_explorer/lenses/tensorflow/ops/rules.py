"""The shapes of the common ops' outputs, given their inputs. Any other op's stay unknown.

A rule gives only what must hold if the node runs at all. It may fail with `UnknownError`, or with
whatever an index or a division raises where a node is malformed; the output is then unknown.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

from wirebook_explorer.lenses.tensorflow.ops.sizes import (
    UnknownError,
    agreed,
    broadcast,
    from_front,
    product_of,
    sum_of,
    with_axis,
    with_new_axis,
)
from wirebook_explorer.lenses.tensorflow.ops.step import Step
from wirebook_explorer.lenses.tensorflow.ops.values import (
    INDEX_TYPES,
    MOST_NUMBERS,
    Sizes,
    Value,
    completed,
)

Rule: TypeAlias = Callable[[Step], Value | Sizes | None]
"""It gives a shape or, where it knows more than that, a value whose type is left unset."""

RULES: dict[str, Rule] = {}


def _rule(ops: str) -> Callable[[Rule], Rule]:
    def register(rule: Rule) -> Rule:
        RULES.update(dict.fromkeys(ops.split(), rule))
        return rule

    return register


# Values that are stored, or passed on


@_rule("Const HostConst")
def _constant(step: Step) -> Value:
    value: Value = step.attributes["value"]
    return value


@_rule("PlaceholderWithDefault VariableV2")
def _declared(step: Step) -> Sizes:
    shape: Sizes = step.attributes["shape"]
    return shape


@_rule("Variable")
def _old_variable(step: Step) -> Sizes | None:
    """It writes a scalar's shape and an unknown one alike."""
    return step.attributes["shape"] or None


@_rule("VarHandleOp")
def _handle(step: Step) -> Value:
    return Value(shape=(), held=step.attributes.get("shape"))


@_rule("ReadVariableOp")
def _read(step: Step) -> Sizes | None:
    return step.inputs[0].held


@_rule("Identity RefIdentity Snapshot StopGradient PreventGradient")
def _identity(step: Step) -> Value:
    return step.inputs[0]


@_rule("IdentityN")
def _identities(step: Step) -> Value:
    return step.inputs[step.port]


@_rule("Switch RefSwitch")
def _switch(step: Step) -> Value:
    return step.inputs[0]._replace(numbers=None)


@_rule("Enter RefEnter")
def _enter(step: Step) -> Value | None:
    """What a loop changes may also change its shape."""
    return step.inputs[0] if step.attributes["is_constant"] else None


@_rule("EnsureShape")
def _ensured(step: Step) -> Sizes | None:
    return completed(step.attributes.get("shape"), step.inputs[0].shape)


@_rule("While StatelessWhile If StatelessIf Case StatelessCase")
def _listed(step: Step) -> Sizes | None:
    shape: Sizes | None = step.attributes["output_shapes"][step.port]
    return shape


# Element by element


@_rule(
    "Abs Acos Acosh Asin Asinh Atan Atanh BiasAdd BiasAddV1 Ceil CheckNumerics ClipByValue Cos "
    "Cosh Cumprod Cumsum Dequantize Elu Erf Erfc Exp Expm1 FakeQuantWithMinMaxArgs "
    "FakeQuantWithMinMaxVars FakeQuantWithMinMaxVarsPerChannel Floor IsFinite IsInf IsNan "
    "LeakyRelu Log Log1p LogicalNot LogSoftmax LRN Neg OnesLike Reciprocal Relu Relu6 ReverseV2 "
    "Rint Round Rsqrt Selu Sigmoid Sign Sin Sinh Softmax Softplus Softsign Sqrt Square Tan Tanh "
    "ZerosLike"
)
def _same_shape(step: Step) -> Sizes:
    return step.shape()


@_rule("Cast")
def _cast(step: Step) -> Value:
    _, shape, numbers, _ = step.inputs[0]
    fits = step.attributes["DstT"] in INDEX_TYPES and all(
        abs(n or 0) < 2**31 for n in numbers or ()
    )
    return Value(shape=shape, numbers=numbers if fits else None)


@_rule(
    "Add AddV2 Atan2 Div DivNoNan Equal FloorDiv FloorMod Greater GreaterEqual Less LessEqual "
    "LogicalAnd LogicalOr Maximum Minimum Mod Mul MulNoNan NotEqual Pow RealDiv SquaredDifference "
    "Sub TruncateDiv"
)
def _binary(step: Step) -> Sizes | None:
    # Told to accept shapes that do not fit, a comparison may give a scalar.
    if not step.attributes.get("incompatible_shape_error", True):
        return None
    return broadcast(step.shape(0), step.shape(1))


@_rule("SelectV2")
def _select(step: Step) -> Sizes:
    return broadcast(step.shape(0), broadcast(step.shape(1), step.shape(2)))


@_rule("AddN")
def _sum_of_all(step: Step) -> Sizes:
    return agreed(value.shape for value in step.inputs)


@_rule("FusedBatchNorm FusedBatchNormV2 FusedBatchNormV3")
def _batch_norm(step: Step) -> Sizes | None:
    """The later outputs are scratch space, whose size depends on the device."""
    return step.shape() if step.port == 0 else None


# Layers


@_rule("MatMul")
def _matrix_product(step: Step) -> Sizes:
    first, second = (step.inputs[side].shape or (None, None) for side in (0, 1))
    return first[step.attributes["transpose_a"]], second[1 - step.attributes["transpose_b"]]


@_rule("BatchMatMul BatchMatMulV2 BatchMatMulV3")
def _batched_product(step: Step) -> Sizes:
    first, second = step.shape(0), step.shape(1)
    rows, columns = first[step.attributes["adj_x"] - 2], second[-1 - step.attributes["adj_y"]]
    return (*broadcast(first[:-2], second[:-2]), rows, columns)


@_rule("Einsum")
def _contracted(step: Step) -> Sizes:
    """A letter must have one size throughout. The axes that `...` stands for are broadcast."""
    operands, result = step.attributes["equation"].split("->")
    sizes: dict[str, Sizes] = {".": ()}
    for position, letters in enumerate(operands.split(",")):
        shape, (before, dots, after) = step.shape(position), letters.partition("...")
        end = len(shape) - len(after) if dots else len(before)
        sizes["."] = broadcast(sizes["."], shape[len(before) : end])
        for letter, size in zip(before + after, (*shape[: len(before)], *shape[end:]), strict=True):
            sizes[letter] = agreed([sizes.get(letter), (size,)])
    return tuple(size for letter in result.replace("...", ".") for size in sizes[letter])


@_rule("Conv2DBackpropInput Conv3DBackpropInputV2")
def _transposed_convolution(step: Step) -> Sizes | None:
    """Its first input is the result's shape, or else only the height and width."""
    sizes = step.sizes(0)
    return sizes if len(sizes) > 2 else None


@_rule("Conv2D Conv3D")
def _convolution(step: Step) -> Sizes:
    *window, _, channels = step.shape(1)
    return _slid(step, window, channels)


@_rule("DepthwiseConv2dNative")
def _depthwise(step: Step) -> Sizes:
    *window, channels, multiplier = step.shape(1)
    return _slid(step, window, product_of([channels, multiplier]))


@_rule("MaxPool AvgPool MaxPool3D AvgPool3D")
def _pool(step: Step) -> Sizes:
    window, channel_axis = step.attributes["ksize"], _channel_axis(step)
    if window[0] != 1 or window[channel_axis] != 1:
        raise UnknownError
    return _slid(step, with_axis(tuple(window), channel_axis)[1:], step.shape()[channel_axis])


def _channel_axis(step: Step) -> int:
    return {"NHWC": 3, "NDHWC": 4, "NCHW": 1, "NCDHW": 1}[step.attributes["data_format"]]


def _slid(step: Step, window: Sequence[int | None], channels: int | None) -> Sizes:
    """The result of sliding a window over the first input's spatial axes."""
    attributes, channel_axis = step.attributes, _channel_axis(step)
    shape = list(step.shape())
    axes = [axis for axis in range(1, len(shape)) if axis != channel_axis]
    for axis, width in zip(axes, window, strict=True):
        size, stride, padding = shape[axis], attributes["strides"][axis], attributes["padding"]
        if size is not None and padding != "SAME":
            if padding == "EXPLICIT":
                size += sum(attributes["explicit_paddings"][2 * axis : 2 * axis + 2])
            dilation = attributes["dilations"][axis] if "dilations" in attributes else 1
            size = None if width is None else size - (width - 1) * dilation
        shape[axis] = None if size is None else (size + stride - 1) // stride
    return with_axis(tuple(shape), channel_axis, channels)


@_rule("ResizeArea ResizeBicubic ResizeBilinear ResizeNearestNeighbor")
def _resized(step: Step) -> Sizes:
    batch, _, _, channels = step.shape()
    height, width = step.sizes(1)
    return batch, height, width, channels


# Reductions


@_rule("All Any EuclideanNorm Max Mean Min Prod Sum")
def _reduced(step: Step) -> Sizes:
    shape = step.shape()
    axes = {from_front(axis, len(shape)) for axis in step.integers(1)}
    if step.attributes["keep_dims"]:
        return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
    return tuple(size for axis, size in enumerate(shape) if axis not in axes)


@_rule("ArgMax ArgMin")
def _without_axis(step: Step) -> Sizes:
    [axis] = step.integers(1)
    return with_axis(step.shape(), axis)


# Shapes as values


@_rule("Shape ShapeN")
def _shape_of(step: Step) -> Value:
    shape = step.inputs[step.port].shape
    return Value(shape=(None if shape is None else len(shape),), numbers=shape)


@_rule("Rank Size")
def _scalar(step: Step) -> Sizes:
    return ()


@_rule("Fill RandomStandardNormal RandomUniform TruncatedNormal")
def _shaped_by_first(step: Step) -> Sizes:
    return step.sizes(0)


@_rule("Range")
def _counted(step: Step) -> Value:
    [start], [limit], [delta] = map(step.integers, range(3))
    numbers = range(start, limit, delta)
    is_small = len(numbers) <= MOST_NUMBERS
    return Value(shape=(len(numbers),), numbers=tuple(numbers) if is_small else None)


@_rule("BroadcastTo")
def _shaped_by_second(step: Step) -> Sizes:
    return step.sizes(1)


# Rearranging


@_rule("Reshape")
def _reshaped(step: Step) -> Sizes:
    sizes, shape = step.sizes(1), step.inputs[0].shape
    count = None if shape is None else product_of(shape)
    rest = product_of(size for size in sizes if size != -1)
    free = count // rest if count is not None and rest and count % rest == 0 else None
    return tuple(free if size == -1 else size for size in sizes)


@_rule("Transpose")
def _transposed(step: Step) -> Sizes:
    order, shape = step.integers(1), step.inputs[0].shape
    return tuple(None if shape is None else shape[axis] for axis in order)


@_rule("ExpandDims")
def _expanded(step: Step) -> Value:
    [axis] = step.integers(1)
    return Value(shape=with_new_axis(step.shape(), axis, 1), numbers=step.inputs[0].numbers)


@_rule("Squeeze")
def _squeezed(step: Step) -> Sizes:
    shape = step.shape()
    axes = {from_front(axis, len(shape)) for axis in step.attributes["squeeze_dims"]}
    if not axes and None in shape:
        raise UnknownError
    return tuple(n for axis, n in enumerate(shape) if (axis not in axes if axes else n != 1))


@_rule("Pad PadV2 MirrorPad")
def _padded(step: Step) -> Sizes:
    margins = step.integers(1)
    return tuple(map(sum_of, zip(step.shape(), margins[::2], margins[1::2], strict=True)))


@_rule("Tile")
def _tiled(step: Step) -> Sizes:
    return tuple(map(product_of, zip(step.shape(), step.sizes(1), strict=True)))


@_rule("ConcatV2")
def _joined(step: Step) -> Value:
    parts = range(len(step.inputs) - 1)
    [axis] = step.integers(-1)
    shape = agreed(with_axis(step.shape(part), axis, None) for part in parts)
    shape = with_axis(shape, axis, sum_of(step.shape(part)[axis] for part in parts))
    return Value(shape=shape, numbers=_numbers(step, parts) if len(shape) == 1 else None)


@_rule("Pack")
def _stacked(step: Step) -> Value:
    each, parts = agreed(value.shape for value in step.inputs), range(len(step.inputs))
    shape = with_new_axis(each, step.attributes["axis"], len(parts))
    return Value(shape=shape, numbers=None if each else _numbers(step, parts))


def _numbers(step: Step, parts: range) -> Sizes | None:
    """The elements of these inputs, end to end, if any are known."""
    if all(step.inputs[part].numbers is None for part in parts):
        return None
    try:
        return tuple(number for part in parts for number in step.sizes(part))
    except UnknownError:
        return None


@_rule("Unpack")
def _unstacked(step: Step) -> Value:
    shape, numbers = with_axis(step.shape(), step.attributes["axis"]), step.inputs[0].numbers
    return Value(shape=shape, numbers=(numbers[step.port],) if numbers and not shape else None)


@_rule("Split")
def _split(step: Step) -> Sizes:
    [axis], shape = step.integers(0), step.shape(1)
    size = shape[axis]
    return with_axis(shape, axis, None if size is None else size // step.attributes["num_split"])


@_rule("GatherV2")
def _gathered(step: Step) -> Sizes:
    [axis], indices = step.integers(2), step.shape(1)
    return with_axis(step.shape(), axis, *indices[step.attributes.get("batch_dims", 0) :])


@_rule("ResourceGather")
def _looked_up(step: Step) -> Sizes | None:
    table = step.inputs[0].held
    if table is None or step.attributes.get("batch_dims"):
        return None
    return with_axis(table, 0, *step.shape(1))


@_rule("Slice")
def _cut(step: Step) -> Sizes:
    """A size of -1 means all that is left."""
    parts = zip(step.shape(), step.sizes(1), step.sizes(2), strict=True)
    return tuple(
        size if size != -1 else None if whole is None or begin is None else whole - begin
        for whole, begin, size in parts
    )


@_rule("StridedSlice")
def _sliced(step: Step) -> Value:
    """Each position in the lists of begins, ends and strides is one index of Python's `x[...]`."""
    begins, ends, strides = step.sizes(1), step.sizes(2), step.integers(3)

    def is_set(mask: str, position: int) -> bool:
        return bool(step.attributes[f"{mask}_mask"] >> position & 1)

    def adds_axis(position: int) -> bool:
        return is_set("new_axis", position) and not is_set("ellipsis", position)

    shape: Sizes = ()
    numbers: Sizes | None = None
    left = step.shape()
    for position, (begin, end, stride) in enumerate(zip(begins, ends, strides, strict=True)):
        if is_set("ellipsis", position):
            later = sum(not adds_axis(each) for each in range(position + 1, len(strides)))
            skipped = from_front(len(left) - later, len(left) + 1)
            shape, left = (*shape, *left[:skipped]), left[skipped:]
            continue
        if adds_axis(position):
            shape = (*shape, 1)
            continue
        size, left = left[0], left[1:]
        elements = step.inputs[0].numbers if len(step.shape()) == 1 else None
        if is_set("shrink_axis", position):
            numbers = (elements[begin],) if elements and begin is not None else None
            continue
        from_start, to_end = is_set("begin", position), is_set("end", position)
        part = slice(None if from_start else begin, None if to_end else end, stride)
        is_known = (from_start or begin is not None) and (to_end or end is not None)
        shape = (*shape, len(range(size)[part]) if is_known and size is not None else None)
        numbers = elements[part] if elements and is_known else None
    return Value(shape=(*shape, *left), numbers=numbers)
