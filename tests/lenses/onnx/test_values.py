import numpy as np
from onnx import numpy_helper

from support.documents import analysed
from wirebook_explorer.core.jobs import finish

ONE, TWO = np.array([1, 2], np.int64), np.array([[0.5]], np.float32)


def open_value(message):
    return analysed(message.SerializeToString())


def values(document):
    return {tensor.name: tensor.array().tolist() for tensor in document.lens.tensors()}


def test_tensor():
    document = open_value(numpy_helper.from_array(TWO, "x"))
    assert document.summary() == {"name": "x", "dtype": "float32", "shape": [1, 1]}
    assert values(document) == {"x": [[0.5]]}
    assert finish(document.lens.overview()).describe()["label"] == "float32[1, 1]"
    assert document.lens.one_line(document.file.root) == "float32[1, 1] [0.5]"


def test_nested_sequences():
    document = open_value(numpy_helper.from_list([[ONE, ONE + 2], [ONE + 4]], "s"))
    assert document.summary() == {"name": "s", "element_type": "sequence", "elements": 2}
    assert values(document) == {"s[0][0]": [1, 2], "s[0][1]": [3, 4], "s[1][0]": [5, 6]}


def test_optional():
    data = numpy_helper.from_optional(ONE, "o").SerializeToString()
    document = analysed(data, "onnx-optional")
    assert document.summary() == {"name": "o", "element_type": "tensor", "elements": 1}
    assert values(document) == {"o": [1, 2]}


def test_map():
    document = open_value(numpy_helper.from_dict({7: ONE, -3: ONE + 2}, "m"))
    assert document.file.format_id == "onnx-map"
    assert document.summary() == {
        "name": "m",
        "key_type": "int64",
        "element_type": "tensor",
        "elements": 2,
    }
    assert values(document) == {"m[7]": [1, 2], "m[-3]": [3, 4]}


def test_a_map_needs_a_value_for_each_key():
    message = numpy_helper.from_dict({7: ONE, 8: ONE}, "m")
    message.keys.append(9)
    assert open_value(message).file.format_id != "onnx-map"


def test_a_cut_tensor_keeps_its_format_and_its_first_values():
    data = numpy_helper.from_array(np.arange(100, dtype=np.float32), "x").SerializeToString()
    document = analysed(data[:-40])
    [tensor] = document.lens.tensors()
    assert document.file.format_id == "onnx-tensor"
    assert "truncated" in {problem.code for problem in document.problems}
    assert "truncated" in tensor.problem.message
    assert (tensor.available, tensor.preview()) == (90, "[0, 1, 2, 3, 4, 5, …]")
