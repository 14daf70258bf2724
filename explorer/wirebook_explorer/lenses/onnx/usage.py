"""Telling weights from scales, zero points and settings, by the operators that take them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence

from wirebook_explorer.lenses.models.weights import Purpose, Usage
from wirebook_explorer.lenses.onnx.scope import Scope, Value

_ONE_OPERAND = (1, 2, 3, 4)
_TWO_OPERANDS = (1, 2, 4, 5, 6, 7)
_SCALES_AND_ZERO_POINTS: dict[str, Sequence[int]] = {
    "QuantizeLinear": (1, 2),
    "DequantizeLinear": (1, 2),
    "ConvInteger": (2, 3),
    "MatMulInteger": (2, 3),
    "QLinearConv": _TWO_OPERANDS,
    "QLinearMatMul": _TWO_OPERANDS,
    # The rest are ONNX Runtime's own.
    "DynamicQuantizeLSTM": (8, 9, 10, 11),
    "DynamicQuantizeMatMul": (2, 3),
    "GatherBlockQuantized": (2, 3),
    "MatMulBnb4": (2,),
    "MatMulIntegerToFloat": (2, 3, 4, 5),
    "MatMulNBits": (2, 3, 4),
    "QAttention": (3, 4, 6, 7),
    "QEmbedLayerNormalization": range(8, 18),
    "QGemm": (1, 2, 4, 5, 7, 8),
    "QLinearAdd": _TWO_OPERANDS,
    "QLinearAveragePool": _ONE_OPERAND,
    "QLinearGlobalAveragePool": _ONE_OPERAND,
    "QLinearLeakyRelu": _ONE_OPERAND,
    "QLinearMul": _TWO_OPERANDS,
    "QLinearReduceMean": _ONE_OPERAND,
    "QLinearSigmoid": _ONE_OPERAND,
    "QLinearSoftmax": _ONE_OPERAND,
    "QLinearWhere": (2, 3, 5, 6, 7, 8),
}
"""For each operator, the positions of the inputs that say how its operands were quantised."""
_INTEGER_BIASES = {"DequantizeLinear": (0,), "QLinearConv": (8,), "QGemm": (6,)}
"""Inputs that are parameters even as int32, which is the type of a quantised bias."""
_SETTINGS = {"Resize": (1, 2), "Upsample": (1,), "OneHot": (1, 2)}
"""Inputs that may be lists of floats and yet are not weights."""
_POSITIONS: dict[Purpose, Mapping[str, Sequence[int]]] = {
    Purpose.QUANTISATION: _SCALES_AND_ZERO_POINTS,
    Purpose.PARAMETERS: _INTEGER_BIASES,
    Purpose.OTHER: _SETTINGS,
}
_TELLING_OPS = frozenset({"DynamicQuantizeLinear", "QLinearConcat"}).union(*_POSITIONS.values())


def usages(bodies: Iterable[Scope]) -> dict[Value, Usage]:
    """The values whose use says what they are for, by the body that defines each and its name."""
    found: dict[Value, Usage] = {}
    for body in bodies:
        for index, op in enumerate(body.ops):
            for name, usage in _usages_at(body, index) if op in _TELLING_OPS else ():
                found |= dict.fromkeys(body.origins(name), usage)
    return found


def _usages_at(body: Scope, index: int) -> Iterator[tuple[str, Usage]]:
    op, inputs = body.ops[index], body.inputs[index]
    for purpose, positions in _POSITIONS.items():
        for position in positions.get(op, ()):
            if position < len(inputs):
                yield inputs[position], Usage(purpose)
    for name in _other_scales(body, index):
        yield name, Usage(Purpose.QUANTISATION)
    if op in ("MatMulNBits", "MatMulBnb4") and len(inputs) > 1:
        sizes = body.integer_attributes(index)
        yield inputs[1], Usage(Purpose.PARAMETERS, max(0, sizes.get("K", 0) * sizes.get("N", 0)))
    if op == "GatherBlockQuantized" and inputs:
        table = body.weights_behind(inputs[0])
        bits = body.integer_attributes(index).get("bits", 4)
        if table and table.dtype == "uint8" and 0 < bits < table.type.bits:
            yield inputs[0], Usage(Purpose.PARAMETERS, table.count * table.type.bits // bits)


def _other_scales(body: Scope, index: int) -> Iterator[str]:
    """The scales and zero points that have no fixed position among a node's inputs."""
    if body.ops[index] == "QLinearConcat":
        # The result's scale and zero point come first, then each tensor followed by its own.
        yield from (name for at, name in enumerate(body.inputs[index]) if at % 3 != 2)
    if body.ops[index] == "DynamicQuantizeLinear":
        # The scale that it computes is multiplied by that of the weights.
        for scale in body.outputs[index][1:2]:
            for user in body.users.get(scale, ()):
                if body.ops[user] == "Mul":
                    yield from body.inputs[user]
