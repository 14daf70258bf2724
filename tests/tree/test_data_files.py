"""A byte of a data file selects the tensor that it is part of."""

import numpy as np
from onnx import external_data_helper, helper, numpy_helper

from support.checkpoints import SHARD, written
from support.models import onnx_model
from support.sessions import Page
from support.tensors import shape


def external(name, offset):
    tensor = numpy_helper.from_array(np.zeros(4, "u1"), name)
    external_data_helper.set_external_data(tensor, "m.data", offset, 4)
    tensor.ClearField("raw_data")
    return tensor


def selected(page, file, offset):
    tree = page.call(page.document, "tree", file=file)
    return page.call(tree, "select", index=page.call(tree, "reveal", start=offset)["index"])


def test_external_data_is_covered_once_by_its_tensors_and_the_gaps():
    tensors = [external("b", 8), external("a", 2), external("shared", 8), external("c", 10)]
    model = onnx_model([helper.make_node("Sum", ["a", "b", "c", "shared"], ["y"])], tensors)
    page = Page({"m.onnx": model.SerializeToString(), "m.data": bytes(range(15))})
    labels = [selected(page, "m.data", offset)["label"][0] for offset in range(15)]
    assert "".join(labels) == "((aaaa((bbbbcc("
    assert selected(page, "m.data", 9)["value"] == "[8, 9, 10, 11]"


def test_a_byte_of_a_shard_leads_to_its_tensor_and_its_entry():
    files = written(**{name: f"dtype: DT_FLOAT {shape(2)} float_val: [1, 2]" for name in "ab"})
    page = Page({f"m{suffix}": data for suffix, data in files.items()})
    selection = selected(page, f"m{SHARD}", 11)
    assert (selection["label"], selection["type"]) == ("b", "float32[2]")
    assert page.saved(selection["saves"][-1]) == np.array([1, 2], "<f4").tobytes()
    assert page.call(selection["detail"], "make")["title"] == "b"
    assert selection["target"]["file"] == "m.index"
