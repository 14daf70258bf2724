"""Forms that only TensorFlow's C++ reads, and damage. The rest is in the conformance tests."""

import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest

from support.documents import encode
from support.tensors import from_tensorflow, length_delimited, node_of, shape
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.lenses.tensorflow.tensor import TENSOR, dtype_label, shape_label
from wirebook_explorer.tensors.statistics import measure


@pytest.mark.parametrize(
    ("dtype", "values", "expected"),
    [
        ("DT_FLOAT", "float_val: [1, 2]", [1, 2, 2]),
        ("DT_FLOAT", "", [0, 0, 0]),
        ("DT_FLOAT_REF", "float_val: 1", [1, 1, 1]),
        ("DT_COMPLEX64", "scomplex_val: [1, 2, 3, 4]", [1 + 2j, 3 + 4j, 3 + 4j]),
        ("DT_STRING", 'string_val: ["a", "b"]', [b"a", b"b", b"b"]),
        ("DT_STRING", "", [b"", b"", b""]),
        ("DT_STRING", r'tensor_content: "\002\000\001abc"', [b"ab", b"", b"c"]),
        ("DT_FLOAT8_E4M3FN", r'float8_val: "\070\176"', [1, 448, 448]),
        ("DT_BFLOAT16", "half_val: 16256", [1, 1, 1]),
        ("DT_HALF", "half_val: 15360", [1, 1, 1]),
        ("DT_INT8", "int_val: [200, -1, 256]", [-56, -1, 0]),
        ("DT_INT4", r'tensor_content: "\017\377\007"', [-1, -1, 7]),
        ("DT_UINT8", r'int_val: 9 tensor_content: "\001\002\003"', [1, 2, 3]),
    ],
)
def test_storage_forms(dtype, values, expected):
    tensor = from_tensorflow(f"dtype: {dtype} {shape(3)} {values}")
    assert tensor.array().tolist() == expected
    assert tensor.problem is None


def test_every_data_type_of_the_schema_is_read(schema):
    for value in schema.enums["tensorflow.DataType"].values[1:]:
        tensor = from_tensorflow(f"dtype: {value.name} {shape(2)}")
        assert (tensor.problem, tensor.array().shape) == (None, (2,))
        assert dtype_label(schema, value.number).endswith("_ref") == value.name.endswith("_REF")


def test_packed_and_unpacked_values_join(schema):
    tag = schema.fields[f"{TENSOR}.float_val"].number << 3 | 5
    data = encode(TENSOR, f"dtype: DT_FLOAT {shape(4)} float_val: [1, 2]")
    data += bytes([tag]) + struct.pack("<f", 3) + encode(TENSOR, "float_val: 4")
    tensor = from_tensorflow(data)
    assert tensor.array().tolist() == [1, 2, 3, 4]
    places = map(tensor.place_of, range(4))
    assert [struct.unpack("<f", data[p.start : p.end])[0] for p in places] == [1, 2, 3, 4]


def test_any_nonzero_varint_is_true():
    data = encode(TENSOR, f"dtype: DT_BOOL {shape(2)}")
    data += length_delimited(TENSOR, "bool_val", bytes.fromhex("80 80 80 80 10 00"))
    assert from_tensorflow(data).array().tolist() == [True, False]


def test_surplus_values_are_dropped_with_a_warning():
    tensor = from_tensorflow(f"dtype: DT_INT32 {shape(2)} int_val: [1, 2, 3]")
    assert tensor.array().tolist() == [1, 2]
    assert (tensor.problem.severity, tensor.problem.code) == ("warning", "bad-tensor")


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        (f'dtype: DT_FLOAT {shape(2)} tensor_content: "abcd"', "only 1 value"),
        ('dtype: DT_FLOAT tensor_content: "abcde"', "5 bytes"),
        (f"dtype: DT_FLOAT {shape(-1)} float_val: 1", "negative size"),
        (rf'dtype: DT_STRING {shape(2)} tensor_content: "\001\002ab"', "call for 5 bytes"),
        ("float_val: 1", "no data type"),
        ("dtype: 77", "later release"),
    ],
)
def test_what_cannot_be_read_says_why(text, mention):
    tensor = from_tensorflow(text)
    with pytest.raises(InputError, match=mention):
        tensor.array()
    assert (tensor.problem.offset, tensor.preview()) == (0, tensor.label)


@pytest.mark.parametrize("values", ["int_val: [1, 2, 3, 4]", r'tensor_content: "\1\2\3\4"'])
def test_a_cut_is_never_filled_with_invented_values(values):
    data = encode(TENSOR, f"dtype: DT_UINT8 {shape(4)} {values}")
    for lost in range(1, 6):
        tensor = from_tensorflow(data[:-lost])
        assert tensor.problem.severity == "error"
        assert tensor.elements.read(0, tensor.available) == b"\1\2\3\4"[:-lost]


def test_changed_bytes_give_values_or_a_problem():
    chance = random.Random(0)
    samples = ["DT_INT64 int64_val: [1, -2, 300]", r'DT_STRING tensor_content: "\1\0\2\0abc"']
    for sample in samples * 400:
        data = bytearray(encode(TENSOR, f"dtype: {sample} {shape(2, 2)}"))
        data[chance.randrange(len(data))] = chance.randrange(256)
        tensor = from_tensorflow(bytes(data))
        tensor.preview()
        statistics = finish(measure(tensor))
        assert tensor.problem or statistics.finite + statistics.nan.count == tensor.count


@pytest.mark.parametrize(
    ("text", "label"),
    [("", "[]"), ("dim {} dim { size: -1 }", "[0, ?]"), ("unknown_rank: true", "[…]")],
)
def test_shape_labels(text, label):
    assert shape_label(node_of("tensorflow.TensorShapeProto", text)) == label


def test_a_preview_needs_no_numpy():
    data = encode(TENSOR, f"dtype: DT_INT32 {shape(5000)} int_val: {list(range(-2, 4998))}")
    script = f"""
import sys, wirebook.schema
from wirebook_explorer.lenses.tensorflow import tensor
from wirebook_explorer.lenses.tensorflow.checkpoint import lens
from wirebook_explorer.lenses.onnx import values_lens
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.wire.node import Node
message = wirebook.schema.load().messages["{TENSOR}"]
found = tensor.tensor_from(Node.over(BytesSource(sys.stdin.buffer.read()), message), "t")
assert found.preview().startswith("[-2, -1, 0, 1, 2, 3, ")
assert "numpy" not in sys.modules
"""
    subprocess.run(
        [sys.executable, "-c", script], input=data, cwd=Path(__file__).parent, check=True
    )
