"""What real models have that the official inference does not provide for.

Mostly these are ops without inference: those of `com.microsoft` that ONNX Runtime's optimiser and
quantiser put into models, and some versions of standard ops.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any

from wirebook_explorer.lenses.onnx.analysis import rules
from wirebook_explorer.lenses.onnx.analysis.sizes import Size
from wirebook_explorer.lenses.onnx.analysis.step import NO_ANSWER, Step, UnknownError
from wirebook_explorer.lenses.onnx.analysis.values import TENSOR, Type, Value

_Rule = Callable[[Step], Sequence[Type]]
"""Gives the types of a node's first outputs."""


def as_runtimes_read(step: Step) -> Step:
    """With the inputs that exporters write and runtimes take, but the definitions do not allow."""
    op, inputs = "" if step.operation.domain else step.operation.op, list(step.inputs)
    for position, value in enumerate(inputs if op in ("Range", "STFT") else ()):
        type, elements = value or Value()
        if op == "Range" and type.shape == (1,):
            scalar = None if elements is None else elements.reshape(())
            inputs[position] = Value(type._replace(shape=()), scalar)
        elif op == "STFT" and position == 0 and type.shape and len(type.shape) == 2:
            inputs[position] = Value(type._replace(shape=(*type.shape, 1)))
    return step._replace(inputs=inputs)


def completed(step: Step, types: Sequence[Type]) -> Sequence[Type]:
    rule = _RULES.get(step.operation.domain, {}).get(step.operation.op)
    if rule is None or all(type.shape is not None for type in types):
        return types
    try:
        found = rule(step)[: len(types)]
    except NO_ANSWER:
        return types
    return [one.filled_from(other) for one, other in zip_longest(types, found, fillvalue=Type())]


def _tensor(step: Step, typed_as: int, shape: Any) -> Type:
    """With the element type of one of the node's inputs."""
    type = step.value(typed_as).type
    if type.kind != TENSOR:
        raise UnknownError
    return type._replace(shape=None if shape is None else rules.checked(shape))


def _like_input(typed_as: int = 0) -> _Rule:
    return lambda step: [_tensor(step, typed_as, step.value(0).type.shape)]


def _like_op(op: str) -> _Rule:
    return lambda step: [_tensor(step, 0, rules.RULES[op](step))]


def _product(typed_as: int) -> _Rule:
    return lambda step: [_tensor(step, typed_as, rules.matmul_shape(step.shape(), step.shape(1)))]


def _with_last(step: Step, size: Size, typed_as: int = 0) -> list[Type]:
    return [_tensor(step, typed_as, [*step.shape()[:-1], size])]


def _gemm(step: Step, right: int = 1, typed_as: int = 0) -> list[Type]:
    rows = step.shape()[1 if step.attribute("transA") else 0]
    columns = step.shape(right)[0 if step.attribute("transB") else 1]
    return [_tensor(step, typed_as, [rows, columns])]


def _fused_matmul(step: Step) -> list[Type]:
    if step.attribute("transBatchA") or step.attribute("transBatchB"):
        raise UnknownError
    left, right = (
        (*shape[:-2], *shape[:-3:-1]) if step.attribute(flag) else shape
        for shape, flag in zip(step.shapes(), ("transA", "transB"), strict=True)
    )
    return [_tensor(step, 0, rules.matmul_shape(left, right))]


def _skip_norm(step: Step) -> list[Type]:
    [type] = _like_input()(step)
    return [type, Type(), Type(), type]


def _embed_norm(step: Step) -> list[Type]:
    embedded = _tensor(step, 2, [*step.shape(), step.shape(2)[1]])
    return [embedded, _tensor(step, 0, step.shape()[:1]), embedded]


def _attention(step: Step, typed_as: int = 0) -> list[Type]:
    sizes = step.attribute("qkv_hidden_sizes")
    return _with_last(step, sizes[2] if sizes else step.shape(1)[1] // 3, typed_as)


def _multi_head_attention(step: Step) -> list[Type]:
    (_, _, _), (_, _, width) = step.shape(), step.shape(2)
    return _with_last(step, width)


def _group_query_attention(step: Step) -> list[Type]:
    heads, width = step.attribute("num_heads"), step.shape()[-1]
    if not step.has(1):  # The keys and values are packed with the queries.
        width = width // (heads + 2 * step.attribute("kv_num_heads")) * heads
    return _with_last(step, width)


def _lstm(step: Step) -> list[Type]:
    (steps, batch, _), directions = step.shape(), step.shape(1)[0]
    state = [directions, batch, step.attribute("hidden_size")]
    return [_tensor(step, 0, shape) for shape in ([steps, *state], state, state)]


def _global_pool(step: Step) -> list[Type]:
    shape = step.shape()
    ones = [1] * (len(shape) - 2)
    kept = [shape[0], *ones, shape[-1]] if step.attribute("channels_last") else [*shape[:2], *ones]
    return [_tensor(step, 0, kept)]


def _quantised_elementwise(step: Step) -> list[Type]:
    return [_tensor(step, 0, rules.broadcast_shapes(step.shape(), step.shape(3)))]


def _each(ops: str, rule: _Rule) -> dict[str, _Rule]:
    return dict.fromkeys(ops.split(), rule)


_RULES: dict[str, dict[str, _Rule]] = {
    "": {
        **_each(
            "Abs BatchNormalization Ceil Clip Elu Exp Floor GroupNormalization HardSigmoid "
            "ImageScaler InstanceNormalization LayerNormalization LeakyRelu Log "
            "MeanVarianceNormalization Neg PRelu Reciprocal Relu Selu Sigmoid "
            "SimplifiedLayerNormalization Sqrt Tanh",
            _like_input(),
        ),
        **{op: _like_op(op) for op in ("Add", "Sub", "Mul", "Div", "Max", "Min", "Sum", "Concat")},
        "Dropout": lambda step: [*_like_input()(step)] * 2,
        "Gemm": _gemm,
    },
    "com.microsoft": {
        **_each(
            "BiasGelu BiasSoftmax FastGelu Gelu GroupNorm QLinearLeakyRelu QLinearSigmoid "
            "QLinearSoftmax QuickGelu RotaryEmbedding",
            _like_input(),
        ),
        **_each("SkipLayerNormalization SkipSimplifiedLayerNormalization", _skip_norm),
        **_each("QLinearAdd QLinearMul", _quantised_elementwise),
        "DequantizeLinear": _like_input(typed_as=1),
        "QuantizeLinear": _like_input(typed_as=2),
        "FusedConv": _like_op("Conv"),
        "FusedGemm": _gemm,
        "QGemm": lambda step: _gemm(step, right=3, typed_as=8 if step.has(8) else 1),
        "FusedMatMul": _fused_matmul,
        "DynamicQuantizeMatMul": _product(typed_as=0),
        "DynamicQuantizeLSTM": _lstm,
        "MatMulIntegerToFloat": _product(typed_as=2),
        "MatMulNBits": lambda step: _with_last(step, step.attribute("N")),
        "MatMulBnb4": lambda step: _with_last(step, step.attribute("N")),
        "QLinearGlobalAveragePool": _global_pool,
        "EmbedLayerNormalization": _embed_norm,
        "Attention": _attention,
        "QAttention": lambda step: _attention(step, typed_as=2),
        "MultiHeadAttention": _multi_head_attention,
        "GroupQueryAttention": _group_query_attention,
    },
}
