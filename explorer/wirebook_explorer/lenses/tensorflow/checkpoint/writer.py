"""Writing a small checkpoint that TensorFlow can read, for samples."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from wirebook_explorer.core.crc32c import crc32c, masked
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.framing.bundle import write_bundle_index
from wirebook_explorer.lenses.tensorflow.checkpoint import data
from wirebook_explorer.lenses.tensorflow.checkpoint.checksums import length_word
from wirebook_explorer.lenses.tensorflow.checkpoint.reader import ENTRY, HEADER
from wirebook_explorer.lenses.tensorflow.tensor import TENSOR, tensor_from
from wirebook_explorer.schema.model import Schema
from wirebook_explorer.schema.official import message_class
from wirebook_explorer.tensors.tensor import Tensor
from wirebook_explorer.wire.node import Node

MESSAGE = TENSOR
"""What `write` takes for each key. The sample builder finds both by name."""


def write(schema: Schema, tensors: Mapping[str, bytes]) -> dict[str, bytes]:
    """The index and one data shard, by the suffix that each adds to the checkpoint's name.

    Each tensor is an encoded TensorProto. InputError says what is wrong with one.
    """
    header = _encoded(schema, HEADER, num_shards=1, version={"producer": 1})
    entries, shard = {b"": header}, b""
    for name in sorted(tensors):
        node = Node.over(BytesSource(tensors[name]), schema.messages[MESSAGE])
        tensor = tensor_from(node, name)
        stored, checksum = _stored(tensor)
        entries[name.encode()] = _encoded(
            schema,
            ENTRY,
            dtype=node["dtype"],
            shape={"dim": [{"size": size} for size in tensor.shape]},
            offset=len(shard),
            size=len(stored),
            crc32c=masked(checksum),
        )
        shard += stored
    return {".index": write_bundle_index(entries), data.shard_suffix(0, 1): shard}


def _encoded(schema: Schema, message: str, **fields: Any) -> bytes:
    return message_class(schema, message)(**fields).SerializeToString(deterministic=True)


def _stored(tensor: Tensor) -> tuple[bytes, int]:
    """The tensor's bytes in a shard, and their checksum before masking."""
    elements = finish(tensor.complete_elements())
    if tensor.type.is_numeric:
        words = elements.read(0, tensor.count)
        return words, crc32c(words)
    if tensor.type.kind == "opaque":
        raise InputError(
            f"{tensor.subject} is a {tensor.dtype}; only numbers and strings are written."
        )
    strings = [elements.string(index) for index in range(tensor.count)]
    lengths = crc32c(b"".join(length_word(len(string)) for string in strings))
    rest = masked(lengths).to_bytes(data.CHECKSUM_BYTES, "little") + b"".join(strings)
    return b"".join(encode_varint(len(string)) for string in strings) + rest, crc32c(rest, lengths)
