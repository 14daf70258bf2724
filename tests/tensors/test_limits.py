"""A few bytes that declare a great deal, read under a cap on memory and time."""

import os
import subprocess
import sys

import pytest

from support.tensors import from_onnx, from_sparse, from_tensorflow, shape
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.tensors.export import write_npz
from wirebook_explorer.tensors.statistics import measure
from wirebook_explorer.views.tensor import TensorView

MILLION = 10**6


def assert_refused(tensor, mention):
    for attempt in (
        tensor.array,
        lambda: list(TensorView(tensor).describe()["save"].read(first=True)),
    ):
        with pytest.raises(InputError, match=mention):
            attempt()


def check_implied_values():
    vast = shape(MILLION, MILLION)
    one = from_tensorflow(f"dtype: DT_FLOAT {vast} float_val: 1.5")
    statistics = finish(measure(one))
    assert (statistics.finite, statistics.mean, statistics.deviation) == (10**12, 1.5, 0)
    assert one.preview() == "[1.5, 1.5, 1.5, 1.5, 1.5, 1.5, …]"
    assert_refused(one, "would expand from 4 bytes to 4 TB")
    sparse = from_sparse(
        f"dims: [{MILLION}, {MILLION}] values {{ dims: 1 data_type: 1 float_data: 1.5 }}"
        f"indices {{ dims: 1 data_type: 7 int64_data: {10**12 - 1} }}"
    )
    strings = from_tensorflow(f'dtype: DT_STRING {vast} string_val: "a"')
    plane, last = {"axes": [0, 1]}, [MILLION - 1, MILLION]
    for tensor, text in ((one, "1.5"), (sparse, "1.5"), (strings, '"a"')):
        view = TensorView(tensor)
        assert finish(view.histogram())["bars"][0]["count"] >= 10**12 - 1
        assert finish(view.cells(plane, last, last)) == [[text]]
        assert_refused(tensor, "limit")
    assert finish(TensorView(one).heat_map(plane))["high"] == "1.5"


def check_many_modest_tensors():
    tensors = [from_tensorflow(f"dtype: DT_FLOAT {shape(10**8)}") for _ in range(100)]
    with pytest.raises(InputError, match="40 GB"):
        next(piece for piece in write_npz(tensors) if isinstance(piece, bytes))


def check_declared_sizes():
    with pytest.raises(InputError, match="more memory"):
        from_tensorflow(f"dtype: DT_FLOAT {shape(4 * 10**8)}").array()
    assert_refused(from_onnx(f'dims: {10**12} data_type: 1 raw_data: "abcd"'), "only 1 value")
    assert_refused(from_tensorflow(f"dtype: DT_FLOAT {shape(2**62, 2**62)}"), "64 bits")
    assert_refused(from_onnx(f"dims: {[2**62] * 5000} data_type: 1"), "254 dimensions")
    assert_refused(from_onnx(f"dims: {[1] * 100} data_type: 1 float_data: 1"), "NumPy cannot")
    assert_refused(from_onnx(f"dims: {[0, 2**62, 2**62]} data_type: 1"), "NumPy cannot")
    content = rf'dtype: DT_STRING {shape(10**12)} tensor_content: "\001a"'
    assert_refused(from_tensorflow(content), "cannot hold")
    content = r'dtype: DT_STRING tensor_content: "\377\377\377\377\377\001"'
    assert_refused(from_tensorflow(content), "an element declares")


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_under_a_cap_on_memory_and_time():
    environment = {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    result = subprocess.run(
        [sys.executable, __file__], env=os.environ | environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    check_implied_values()
    check_many_modest_tensors()
    check_declared_sizes()
