"""What the inspector's buttons save."""

import json
from base64 import b64decode

import numpy as np
from google.protobuf import text_format
from onnx import TensorProto, external_data_helper, numpy_helper

from support.sessions import Page

TENSOR = numpy_helper.from_array(np.frombuffer(b"abcdefgh", np.uint8), "w")
CUT = TENSOR.SerializeToString()[:-3]


def saves_at(page, start, end):
    place = {"file": "file", "start": start, "end": end}
    return page.call(page.document, "inspect", place=place)["saves"]


def test_a_truncated_message_says_so_and_keeps_what_survived():
    page = Page(CUT, "onnx.TensorProto")
    as_json, as_text, _ = saves_at(page, 0, len(CUT))
    value, text = json.loads(page.saved(as_json)), page.saved(as_text).decode()
    assert b64decode(value["@truncated"]["rawData"]) == b"abcde"
    assert "raw_data" in value["@damage"][0]
    assert text.startswith("# Damaged: ")
    assert '# Truncated: raw_data: "abcde"' in text
    assert text_format.Parse(text, TensorProto()).name == value["name"] == "w"
    assert not page.call(as_json, "caveats")["isWhole"]
    assert not page.call(as_text, "caveats")["isWhole"]


def test_a_truncated_field_saves_its_start():
    page = Page(CUT, "onnx.TensorProto")
    as_json, _, as_bytes = saves_at(page, len(CUT) - 1, len(CUT))
    assert b64decode(json.loads(page.saved(as_json))["@truncated"]["rawData"]) == b"abcde"
    assert page.saved(as_bytes) == b"abcde"
    assert not page.call(as_bytes, "caveats")["isWhole"]


def test_external_data_saves_only_the_selected_bytes():
    tensor = TensorProto.FromString(TENSOR.SerializeToString())
    external_data_helper.set_external_data(tensor, "w.bin", offset=4, length=8)
    tensor.ClearField("raw_data")
    page = Page({"w.pb": tensor.SerializeToString(), "w.bin": b"....abcdefgh...."})
    selection = page.call(page.document, "inspect", place={"file": "w.bin", "start": 4, "end": 12})
    assert page.saved(selection["saves"][-1]) == b"abcdefgh"
