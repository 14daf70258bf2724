"""Tensors made from text format or from the official libraries' messages."""

import ml_dtypes
import numpy as np

from support.documents import builtin_schema, encode
from support.wire import sized
from wirebook_explorer.core.source import BytesSource, CachedSource
from wirebook_explorer.identify.identifier import Identifier
from wirebook_explorer.items.folder import Folder
from wirebook_explorer.lenses.onnx import tensor as onnx_tensor
from wirebook_explorer.lenses.tensorflow import tensor as tensorflow_tensor
from wirebook_explorer.wire.node import Node

LFS_POINTER = (
    b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"0" * 64 + b"\nsize 30\n"
)


def node_of(message_name, content, name="model.onnx"):
    """`content` is text format, bytes, or an official message."""
    if isinstance(content, str):
        content = encode(message_name, content)
    elif not isinstance(content, bytes):
        content = content.SerializeToString()
    return Node.over(BytesSource(content, name), builtin_schema().messages[message_name])


def folder_of(*sources):
    return Folder(Identifier(builtin_schema(), check=None), sources)


def from_tensorflow(content, name="t"):
    return tensorflow_tensor.tensor_from(node_of("tensorflow.TensorProto", content), name)


def from_onnx(content, name="t", beside=()):
    node = node_of("onnx.TensorProto", content)
    return onnx_tensor.tensor_from(node, name, folder_of(node.source, *beside))


def from_sparse(content):
    node = node_of("onnx.SparseTensorProto", content)
    return onnx_tensor.sparse_tensor_from(node, "t", folder_of())


def from_array(array, name="t"):
    from onnx import numpy_helper

    return from_onnx(numpy_helper.from_array(np.asarray(array)), name)


def shape(*sizes):
    """A TensorFlow TensorProto's shape, in text format."""
    return "tensor_shape { " + " ".join(f"dim {{ size: {size} }}" for size in sizes) + " }"


def length_delimited(message_name, field, payload):
    return sized(builtin_schema().messages[message_name].by_key[field].number, payload)


def random_array(dtype, shape, seed=0):
    """Any bit pattern of the type may occur, NaN and infinity among them."""
    dtype, random = np.dtype(dtype), np.random.default_rng(seed)
    size = int(np.prod(shape)) * dtype.itemsize
    bits = 1 if dtype.kind == "b" else 8
    if dtype.type.__module__ == "ml_dtypes":
        bits = min(8, (ml_dtypes.iinfo if "int" in dtype.name else ml_dtypes.finfo)(dtype).bits)
    return random.integers(0, 2**bits, size, np.uint8).view(dtype).reshape(shape)


def assert_same(ours, official):
    """Equal in shape, value and sign, and in type unless NumPy lacks the official one."""
    official = np.asarray(official)
    if official.dtype.type.__module__ == "ml_dtypes":
        name = official.dtype.name
        official = official.astype(name[:-1] + "8" if "int" in name else np.float32)
    elif official.dtype.names:
        official = official[official.dtype.names[0]]
    elif official.dtype.kind in "SU":
        official = official.astype(object)
    assert (ours.dtype, ours.shape) == (official.dtype, official.shape)
    with np.errstate(invalid="ignore"):
        np.testing.assert_array_equal(ours, official)
        if ours.dtype.kind == "f":
            numbers = ~np.isnan(ours)
            assert (np.signbit(ours) == np.signbit(official))[numbers].all()


class Zeros(CachedSource):
    """A file of any size that takes no room, and counts what is read of it."""

    fetched = 0
    largest_fetch = 0

    def fetch(self, offset, length):
        self.fetched += length
        self.largest_fetch = max(self.largest_fetch, length)
        return bytes(length)
