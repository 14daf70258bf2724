import io
import zipfile

import ml_dtypes
import numpy as np
import pytest

from support.tensors import Zeros, assert_same, from_array, from_onnx, from_tensorflow, random_array
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.tensors.export import member_names, write_npy, write_npz


def saved(pieces):
    return b"".join(piece for piece in pieces if isinstance(piece, bytes))


def loaded(pieces):
    return np.load(io.BytesIO(saved(pieces)), allow_pickle=False)


ARRAYS = {
    "dense/kernel:0": random_array(np.float32, (400, 400)),
    "scalar": np.array(7, np.int64),
    "empty": np.zeros((0, 3), np.float64),
    "mask": random_array(bool, (2, 3)),
    "brain": random_array(ml_dtypes.bfloat16, (5,)),
    "nibbles": random_array(ml_dtypes.int4, (3, 3)),
    "größe": random_array(np.complex64, (2,)),
}


def tensors():
    return [from_array(array, name) for name, array in ARRAYS.items()]


def test_npz_loads_without_pickle_under_the_tensors_names():
    archive = loaded(write_npz(tensors()))
    assert archive.files == list(ARRAYS)
    for name, array in ARRAYS.items():
        assert_same(archive[name], array)


def test_npz_holds_nothing_of_the_time_or_the_machine():
    data = saved(write_npz(tensors()))
    assert data == saved(write_npz(tensors()))
    members = zipfile.ZipFile(io.BytesIO(data)).infolist()
    assert {(m.date_time, m.create_system) for m in members} == {((1980, 1, 1, 0, 0, 0), 3)}


def test_npy_is_what_numpy_writes():
    array, official = ARRAYS["dense/kernel:0"], io.BytesIO()
    np.save(official, array)
    assert saved(write_npy(from_array(array))) == official.getvalue()


def test_strings():
    text = r'dtype: DT_STRING tensor_shape { dim { size: 3 } } string_val: ["\377\000b", ""]'
    tensors = [from_tensorflow(text), from_array(np.array([["é", "abc"]], object))]
    arrays = [array.tolist() for array in loaded(write_npz(tensors)).values()]
    assert arrays == [[b"\xff\0b", b"", b""], [["é", "abc"]]]


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["a/b:0", "v/.ATTRIBUTES/VALUE", "w:0"], ["a/b:0", "v/.ATTRIBUTES/VALUE", "w:0"]),
        (["../../x", "a/../b", "..\\x", "C:/x"], ["__/__/x", "a/__/b", ".._x", "C_/x"]),
        (["/conv/out", "", "a\0\x1bb", "//"], ["/conv/out", "tensor", "a__b", "//"]),
        (["a\0", "a_", "a_", "a_~2"], ["a_~3", "a_", "a_~4", "a_~2"]),
        (["/../x", "a.npy", "a.npy.npy"], ["/__/x", "a.npy~2", "a.npy.npy"]),
    ],
)
def test_member_names_are_distinct_and_stay_inside(names, expected):
    assert member_names(names) == expected


def test_a_tensor_with_missing_values_is_refused_alone_and_left_out_of_many():
    short = from_onnx("dims: 3 data_type: 1 float_data: [1, 2]", "short")
    with pytest.raises(InputError, match="only 2 values"):
        saved(write_npy(short))
    assert loaded(write_npz([short, from_array([1], "whole")])).files == ["whole"]


def test_a_huge_tensor_is_streamed():
    source = Zeros("w.bin", 3 * 10**9)
    tensor = from_onnx(
        "dims: 750000000 data_type: 1 data_location: EXTERNAL"
        ' external_data { key: "location" value: "w.bin" }',
        beside=[source],
    )
    pieces = (piece for piece in write_npz([tensor]) if isinstance(piece, bytes))
    assert max(len(next(pieces)) for _ in range(20)) <= 2**20
    assert 2**20 < source.fetched <= 20 * 2**20
