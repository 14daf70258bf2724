"""A tiny transformer in ONNX, named as each kind of exporter would name it."""

import numpy as np
from onnx import helper, numpy_helper

from support.models import value

WIDTH, INNER = 8, 16


def transformer(naming="names", layers=6):
    """Its input is `x[batch, length, 8]`. `naming` says where a node's module is recorded."""
    nodes, weights = [], []
    random = np.random.default_rng(0)

    def add(module, op, inputs, suffix="", **attributes):
        path = "/" + module.replace(".", "/").replace("layer/", "layer.") + f"/{op}{suffix}"
        name = path if naming == "names" else f"node_{op}_{len(nodes)}"
        output = f"{path}_output_0" if naming == "outputs" else f"val_{len(nodes)}"
        nodes.append(node := helper.make_node(op, inputs, [output], name, **attributes))
        levels = module.split(".")
        modules = ["", "encoder", *(".".join(levels[:n]) for n in range(3, len(levels) + 1))]
        if naming == "name_scopes":
            node.metadata_props.add(key="pkg.torch.onnx.name_scopes", value=str([*modules, name]))
        if naming == "namespace":
            text = "/".join(f"{each}: some.Class" for each in [*modules, name])
            node.metadata_props.add(key="namespace", value=text)
        return output

    def stored(name, values):
        weights.append(numpy_helper.from_array(values, name))
        return name

    def linear(module, x, rows, columns):
        matrix = stored(f"onnx::MatMul_{len(nodes)}", random.random((rows, columns), "f"))
        bias = stored(f"{module}.bias", random.random(columns, "f"))
        return add(module, "Add", [bias, add(module, "MatMul", [x, matrix])])

    x = "x"
    zero, two, rest = (stored(f"int_{n}", np.array([n], np.int64)) for n in (0, 2, -1))
    for layer in (f"encoder.layer.{n}" for n in range(layers)):
        at = f"{layer}.attention"
        query, key, val = (linear(f"{at}.{n}", x, WIDTH, WIDTH) for n in ("query", "key", "value"))
        scores = add(at, "MatMul", [query, add(at, "Transpose", [key], perm=[0, 2, 1])])
        scale = add(at, "Constant", [], value=numpy_helper.from_array(np.float32(3)))
        shares = add(at, "Softmax", [add(at, "Div", [scores, scale])], axis=-1)
        mixed = add(at, "MatMul", [shares, val], "_1")
        sizes = add(at, "Slice", [add(at, "Shape", [mixed]), zero, two])
        x = add(at, "Reshape", [mixed, add(at, "Concat", [sizes, rest], axis=0)])
        inner = add(f"{layer}.mlp", "Relu", [linear(f"{layer}.mlp.up", x, WIDTH, INNER)])
        x = linear(f"{layer}.mlp.down", inner, INNER, WIDTH)
    nodes[-1].output[0] = "y" if naming != "outputs" else x
    ports = ([value(name, ["batch", "length", WIDTH])] for name in ("x", nodes[-1].output[0]))
    graph = helper.make_graph(nodes, "g", *ports, weights)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)])
