"""Checkpoints in forms that TensorFlow reads but no longer writes, or would never write."""

import struct

import cramjam
from tensorboardX.record_writer import masked_crc32c

from support.documents import builtin_schema, encode
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.framing.bundle import BundleIndex, write_bundle_index
from wirebook_explorer.lenses.tensorflow.checkpoint import writer

SHARD = ".data-00000-of-00001"


def written(**tensors):
    """Files by suffix, from TensorProtos in text format."""
    encoded = {name: encode("tensorflow.TensorProto", text) for name, text in tensors.items()}
    return writer.write(builtin_schema(), encoded)


def index_of(entries, header="num_shards: 1 version { producer: 1 }"):
    """An index from BundleEntryProtos in text format."""
    table = {key: encode("tensorflow.BundleEntryProto", text) for key, text in entries.items()}
    return write_bundle_index({b"": encode("tensorflow.BundleHeaderProto", header), **table})


def entry(dtype, sizes, data=b"", offset=0, more=""):
    dims = " ".join(f"dim {{ size: {size} }}" for size in sizes)
    stored = f"offset: {offset} size: {len(data)} crc32c: {masked_crc32c(data)}" if data else ""
    return f"dtype: {dtype} shape {{ {dims} }} {stored} {more}"


def checkpoint(files, analyse=True):
    """A document from bytes or sources by suffix."""
    sources = [
        data if isinstance(data, Source) else BytesSource(data, f"model{suffix}")
        for suffix, data in files.items()
    ]
    document = open_sources(builtin_schema(), sources)
    if analyse:
        finish(document.analyse())
    return document


def contents(index):
    """An index's surviving keys and values, from its bytes or a BundleIndex."""
    index = BundleIndex(BytesSource(index)) if isinstance(index, bytes) else index
    return {key: source.read(start, end - start) for key, source, start, end in index.entries()}


def snappy_table(entries, per_block=4):
    """The same table as `write_bundle_index`, with each block compressed by the real library."""
    table = bytearray()

    def append(items):
        block, restarts = b"", []
        for key, value in items:
            restarts.append(len(block))
            block += b"\0" + encode_varint(len(key)) + encode_varint(len(value)) + key + value
        restarts = restarts or [0]
        block += struct.pack(f"<{len(restarts) + 1}I", *restarts, len(restarts))
        stored = bytes(cramjam.snappy.compress_raw(block)) + b"\1"
        handle = encode_varint(len(table)) + encode_varint(len(stored) - 1)
        table.extend(stored + struct.pack("<I", masked_crc32c(stored)))
        return handle

    items = sorted(entries.items())
    groups = [items[start : start + per_block] for start in range(0, len(items), per_block)]
    index = [(group[-1][0], append(group)) for group in groups]
    handles = append([]) + append(index)
    return bytes(table) + handles.ljust(40, b"\0") + bytes.fromhex("57FB808B247547DB")
