import struct

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from support.documents import encode
from support.tensors import LFS_POINTER, Zeros, from_onnx, from_sparse, node_of
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource, Place
from wirebook_explorer.lenses.onnx.tensor import TENSOR, data_agrees

WEIGHTS = BytesSource(struct.pack("<4f", 1, 2, 3, 4), "data/w.bin")


def external(**entries):
    listed = "".join(f'external_data {{ key: "{k}" value: "{v}" }}' for k, v in entries.items())
    return f"dims: 2 data_type: 1 data_location: EXTERNAL {listed}"


def sparse(indices, values="dims: 2 data_type: 1 float_data: [5, 6]"):
    return from_sparse(f"dims: [2, 3] values {{ {values} }} indices {{ data_type: 7 {indices} }}")


def test_nibbles_fill_from_the_lowest_bit():
    data = encode(TENSOR, r'dims: 5 data_type: 22 raw_data: "\x0F\x11\x0E"')
    tensor = from_onnx(data)
    assert tensor.array().tolist() == [-1, 0, 1, 1, -2]
    assert tensor.preview() == "[-1, 0, 1, 1, -2]"
    assert [data[tensor.place_of(n).start] for n in range(5)] == [0x0F, 0x0F, 0x11, 0x11, 0x0E]


def test_a_long_list_of_varints_is_read_and_located_anywhere():
    values = np.random.default_rng(0).integers(-(2**63), 2**63, 40_000) >> np.arange(40_000) % 64
    data = helper.make_tensor("t", onnx.TensorProto.INT64, [40_000], values).SerializeToString()
    tensor = from_onnx(data)
    assert (tensor.array() == values).all()
    for index in (0, 12_345, 39_999):
        place = tensor.place_of(index)
        alone = encode(TENSOR, f"int64_data: {values[index]}")
        assert data[place.start : place.end] == alone[2:]


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("dims: 3 data_type: 1 float_data: [1, 2]", "only 2 values"),
        (f"dims: 3000 data_type: 7 int64_data: {[300] * 2999}", "only 2,999 values"),
        ("dims: 1 data_type: 1 float_data: [1, 2]", "2 values where"),
        ("dims: 3 data_type: 22 int32_data: [1, 2, 3]", "6 values where"),
        ("dims: 1 data_type: 1 int64_data: 1", "where float32 uses float_data"),
        ('dims: 1 data_type: 1 float_data: 1 raw_data: "abcd"', "allows one field"),
        ('dims: 1 data_type: 8 raw_data: "abcd"', "only in string_data"),
        ("dims: 1 data_type: 1 float_data: 1 segment { begin: 0 end: 1 }", "segment"),
        ("data_type: 99", "later release"),
    ],
)
def test_what_cannot_be_read_says_why(text, mention):
    with pytest.raises(InputError, match=mention):
        from_onnx(text).array()


def test_external_data():
    tensor = from_onnx(external(location="data/w.bin", offset=4, length=8), beside=[WEIGHTS])
    assert tensor.array().tolist() == [2, 3]
    assert tensor.place_of(1) == Place("data/w.bin", 8, 12)
    assert from_onnx(external(location="data/w.bin"), beside=[WEIGHTS]).array().tolist() == [1, 2]


@pytest.mark.parametrize(
    ("entries", "code", "available"),
    [
        ({"location": "other.bin"}, "missing-file", 0),
        ({"location": "../data/w.bin"}, "unsafe-path", 0),
        ({"location": "/data/w.bin"}, "unsafe-path", 0),
        ({"location": "data/w.bin", "offset": 12}, "truncated", 1),
        ({"location": "data/w.bin", "offset": 10**19}, "truncated", 0),
        ({"location": "data/w.bin", "offset": -4}, "bad-tensor", 0),
        ({"location": "data/w.bin", "length": 12}, "bad-tensor", 0),
        ({}, "bad-tensor", 0),
    ],
)
def test_external_data_that_is_not_there(entries, code, available):
    tensor = from_onnx(external(**entries), beside=[WEIGHTS])
    assert (tensor.problem.code, tensor.available) == (code, available)


def test_a_pointer_in_place_of_external_data_is_not_read_as_values():
    tensor = from_onnx(external(location="w.bin"), beside=[BytesSource(LFS_POINTER, "w.bin")])
    with pytest.raises(InputError, match="git lfs pull"):
        tensor.array()


def test_declaring_a_tensor_reads_none_of_its_values():
    source = Zeros("w.bin", 8)
    assert from_onnx(external(location="w.bin"), beside=[source]).nbytes == 8
    assert source.fetched == 0


@pytest.mark.parametrize(
    "indices", ["dims: 2 int64_data: [1, 5]", "dims: [2, 2] int64_data: [0, 1, 1, 2]"]
)
def test_sparse(indices):
    assert sparse(indices).array().tolist() == [[0, 5, 0], [0, 0, 6]]
    strings = sparse(indices, 'dims: 2 data_type: 8 string_data: ["a", "b"]')
    assert strings.array().tolist() == [["", "a", ""], ["", "", "b"]]


def test_a_sparse_tensor_of_many_chunks():
    random = np.random.default_rng(0)
    dense = random.integers(1, 99, (500, 900), np.int16) * (random.random((500, 900)) < 0.4)
    values, indices = map(numpy_helper.from_array, (dense[dense != 0], np.argwhere(dense)))
    tensor = from_sparse(helper.make_sparse_tensor(values, indices, dense.shape))
    assert (tensor.array() == dense).all()


@pytest.mark.parametrize(
    ("indices", "mention"),
    [
        ("dims: 2 int64_data: [3, 3]", "ascending"),
        ("dims: 2 int64_data: [1, 6]", "outside"),
        ("dims: [2, 2] int64_data: [0, 1, 0, 3]", "outside"),
        ("dims: 3 int64_data: [1, 2, 3]", "its indices are int64"),
    ],
)
def test_bad_sparse_indices(indices, mention):
    tensor = sparse(indices)
    finish(tensor.prepare())
    assert mention in tensor.problem.message
    assert not tensor.available


@pytest.mark.parametrize(
    ("text", "agrees"),
    [
        ("data_type: 1 float_data: 1", True),
        ("dims: [0, 4] data_type: 1", True),
        ('dims: 3 data_type: 21 raw_data: "ab"', True),
        (f"dims: 3000 data_type: 7 int64_data: {[300] * 3000}", True),
        (external(location="absent.bin"), True),
        ("data_type: 1", False),
        ("dims: 8 data_type: 1 int64_data: [1, 2, 3, 4, 5, 6, 7, 8]", False),
        (f"dims: 8 data_type: 7 int64_data: {[300] * 3000}", False),
        ('dims: 2 data_type: 1 raw_data: "abcd"', False),
        (external(), False),
    ],
    ids=lambda value: str(value)[:40],
)
def test_recognition_check(text, agrees):
    assert data_agrees(node_of(TENSOR, text)) == agrees
