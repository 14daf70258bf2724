"""ONNX models, encoded by the onnx package."""

import os

import numpy as np
from onnx import GraphProto, ModelProto, TensorProto, helper

from wirebook_explorer.core.varint import encode_varint

_LENGTH_DELIMITED = 2


def write_deep_model(path, nodes):
    """A chain of activations named `node_0`, `node_1`..., with a residual `Add` in every four."""

    def node(index):
        op = ("Relu", "Tanh", "Sigmoid", "Add")[index % 4]
        inputs = [f"t{index}", f"t{index - 3}"] if op == "Add" else [f"t{index}"]
        return helper.make_node(op, inputs, [f"t{index + 1}"], f"node_{index}")

    graph = _graph([node(index) for index in range(nodes)], 64)
    path.write_bytes(helper.make_model(graph).SerializeToString())


def write_heavy_model(path, nodes, width, sparse=False):
    """A chain of `MatMul`s, each with a square float32 matrix.

    The weights are spliced between the library's encodings, so that the model is never held in
    memory. With `sparse` they are zeros that take no room on disk.
    """
    size = 4 * width * width
    chain = [
        helper.make_node("MatMul", [f"t{i}", f"w{i}"], [f"t{i + 1}"], f"node_{i}")
        for i in range(nodes)
    ]
    graph = _graph(chain, width)
    before = GraphProto(node=graph.node, name=graph.name).SerializeToString()
    after = GraphProto(input=graph.input, output=graph.output).SerializeToString()
    heads = [_initializer_head(f"w{index}", width, size) for index in range(nodes)]
    length = len(before) + sum(len(head) + size for head in heads) + len(after)
    weights = b"" if sparse else np.random.default_rng(0).random(width**2, np.float32).tobytes()
    model = helper.make_model(GraphProto())
    with path.open("wb") as file:
        file.write(ModelProto(ir_version=model.ir_version).SerializeToString())
        file.write(_field_head(ModelProto, "graph", length) + before)
        for head in heads:
            file.write(head + weights)
            file.seek(size - len(weights), os.SEEK_CUR)
        file.write(after + ModelProto(opset_import=model.opset_import).SerializeToString())


def _graph(nodes, width):
    first, last = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, (1, width))
        for name in ("t0", f"t{len(nodes)}")
    )
    return helper.make_graph(nodes, "main", [first], [last])


def _initializer_head(name, width, size):
    """All of an initializer that comes before its `size` bytes of values."""
    tensor = TensorProto(name=name, dims=(width, width), data_type=TensorProto.FLOAT)
    head = tensor.SerializeToString() + _field_head(TensorProto, "raw_data", size)
    return _field_head(GraphProto, "initializer", len(head) + size) + head


def _field_head(message, field, length):
    number = message.DESCRIPTOR.fields_by_name[field].number
    return encode_varint(number << 3 | _LENGTH_DELIMITED) + encode_varint(length)
