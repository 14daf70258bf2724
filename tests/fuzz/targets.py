"""For each parser, a check that must pass on any input, and the inputs to start from."""

import gzip
import zlib
from functools import cache
from random import Random

import cramjam

import wirebook.schema
from fuzz.inputs import Input, joined, shortened, split
from fuzz.properties import assert_parts_tile, read_everything
from support import shared
from support.checkpoints import SHARD, contents, snappy_table
from support.documents import builtin_schema, official
from support.random_messages import fill
from support.samples import builtin_samples
from wirebook_explorer.core import snappy
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing.bundle import BundleIndex, write_bundle_index
from wirebook_explorer.framing.bundle.blocks import checksum, is_compressed
from wirebook_explorer.framing.bundle.footer import FOOTER_BYTES, MAGIC, Handle
from wirebook_explorer.framing.records import Batch
from wirebook_explorer.framing.tfrecord import TFRecordStream, frame


def pick(options, number):
    return options[number % len(options)]


def sample_files():
    """Each as `(format, name, bytes)`."""
    for sample in builtin_samples().values():
        for name, data in sample.files.items():
            yield sample.format, name, data


class Wire:
    """A message: recognised, or read as a chosen format or type."""

    AUTOMATIC, AS_FORMAT, AS_MESSAGE, AS_FIXTURE = MODES = range(4)

    @classmethod
    def check(cls, mode, choice, body):
        schema, names = cls.readings(pick(cls.MODES, mode))
        read_everything(schema, {"file": body}, pick(names, choice))

    @classmethod
    @cache
    def readings(cls, mode):
        """The fixture has what the built-in schemas lack: groups, extensions, editions."""
        if mode == cls.AS_FIXTURE:
            schema = wirebook.schema.load(shared.ROOT / "tests/fixtures/everything")
        else:
            schema = builtin_schema()
        if mode == cls.AUTOMATIC:
            return schema, [None]
        if mode == cls.AS_FORMAT:
            return schema, [*schema.formats, "protobuf"]
        return schema, [name for name, type in schema.messages.items() if not type.map_entry]

    @classmethod
    def seeds(cls):
        formats, random = cls.readings(cls.AS_FORMAT)[1], Random(0)
        for format, _, data in sample_files():
            if builtin_schema().formats[format].container == "message":
                yield Input(cls.AUTOMATIC, 0, shortened(data, 2500))
                yield Input(cls.AS_FORMAT, formats.index(format), shortened(data, 2500))
        for mode in (cls.AS_MESSAGE, cls.AS_FIXTURE):
            schema, names = cls.readings(mode)
            for choice, name in enumerate(names[:256]):
                message = fill(official(name, schema)(), random, depth=2)
                yield Input(mode, choice, shortened(message.SerializeToString()))


class TFRecord:
    """A stream as it is, or payloads given right checksums so that they reach the lenses."""

    RAW, FRAMED, GZIP, ZLIB = MODES = range(4)
    READINGS = (None, "tfrecord", "tf-events", "tensorflow.SequenceExample")

    @classmethod
    def check(cls, mode, choice, body):
        mode, payloads = pick(cls.MODES, mode), split(body)
        if mode != cls.RAW:
            body = b"".join(map(frame, payloads))
        found = cls._read_both_ways(body)
        assert mode == cls.RAW or found == payloads
        data = {cls.GZIP: gzip.compress, cls.ZLIB: zlib.compress}.get(mode, bytes)(body)
        document = read_everything(builtin_schema(), {"file": data}, pick(cls.READINGS, choice))
        assert mode == cls.RAW or not payloads or document.record_count == len(payloads)

    @staticmethod
    def _read_both_ways(data):
        """The intact payloads, which must be the same one by one as in bulk."""
        plain, bulk = TFRecordStream(BytesSource(data)), TFRecordStream(BytesSource(data))
        finish(plain.index())
        payloads = [data[slice(*plain.payload(index))] for index in range(plain.count)]
        assert payloads == [
            batch.data[start:end].tobytes()
            for batch in bulk.batches()
            if isinstance(batch, Batch)
            for start, end in zip(batch.starts, batch.ends, strict=True)
        ]
        assert list(plain.problems) == list(bulk.problems)
        assert bool(plain.problems) == (b"".join(map(frame, payloads)) != data)
        for stream in (plain, bulk):
            assert_parts_tile([stream.part(n) for n in range(stream.part_count)], 0, len(data))
        return payloads

    @classmethod
    def seeds(cls):
        for format, name, data in sample_files():
            if builtin_schema().formats[format].container == "tfrecord":
                data = gzip.decompress(data) if name.endswith(".gz") else data
                choice, payloads = cls.READINGS.index(format), cls._read_both_ways(data)
                few = b"".join(frame(shortened(payload, 200)) for payload in payloads[:3])
                for pack in (bytes, gzip.compress, zlib.compress):
                    yield Input(cls.RAW, 0, pack(few))
                by_size = {len(payload) // 8: shortened(payload) for payload in payloads}
                for number, payload in enumerate(by_size.values()):
                    mode = pick(cls.MODES[1:], number)
                    yield Input(mode, choice, joined([payload] * 2))


class Bundle:
    """A data shard, then an index: as it is, as blocks to be checksummed, or as keys and values."""

    RAW, BLOCKS, ENTRIES, SNAPPY_ENTRIES = MODES = range(4)

    @classmethod
    def check(cls, mode, choice, body):
        mode, (shard, *pieces) = pick(cls.MODES, mode), split(body) or [b""]
        if mode in (cls.RAW, cls.BLOCKS):
            table = b"".join(pieces) if mode == cls.RAW else cls._table_of(pieces)
        else:
            pairs = zip(pieces[::2], pieces[1::2], strict=False)
            entries = {key: value for key, value in pairs if key or value}
            table = (write_bundle_index if mode == cls.ENTRIES else snappy_table)(entries)
            assert contents(table) == entries
        assert_parts_tile(BundleIndex(BytesSource(table)).parts(), 0, len(table))
        files = {"model.index": table, f"model{SHARD}": shard}
        read_everything(builtin_schema(), files, pick([None, "tf-checkpoint"], choice))

    @staticmethod
    def _table_of(blocks):
        """The last two blocks are the metaindex and the index."""
        table, handles = b"", []
        for block in blocks:
            handles.append(Handle(len(table), len(block)).encoded())
            table += block + bytes([is_compressed(block)]) + checksum(block, is_compressed(block))
        return table + b"".join(handles[-2:]).ljust(FOOTER_BYTES - len(MAGIC), b"\0") + MAGIC

    @classmethod
    def seeds(cls):
        files = {name: data for _, name, data in sample_files()}
        for name, index in files.items():
            if name.endswith(".index"):
                yield from cls.seeds_from(index, files[name.removesuffix(".index") + SHARD])

    @classmethod
    def seeds_from(cls, index, shard):
        entries = contents(index)
        for mode in (cls.ENTRIES, cls.SNAPPY_ENTRIES):
            yield Input(mode, 0, joined([shard, *(x for pair in entries.items() for x in pair)]))
        for table in (index, write_bundle_index(entries, 60), snappy_table(entries)):
            parts = BundleIndex(BytesSource(table)).parts()[:-1]
            blocks = [table[part.start : part.end - Handle(0, 0).end] for part in parts]
            yield Input(cls.RAW, 0, joined([shard, table]))
            yield Input(cls.BLOCKS, 0, joined([shard, *blocks]))


class Snappy:
    """A stream as it is, or bytes for the real library to compress."""

    RAW, COMPRESSED = MODES = range(2)
    _LIMIT = 2**20

    @classmethod
    def check(cls, mode, choice, body):
        if pick(cls.MODES, mode) == cls.COMPRESSED:
            body = bytes(cramjam.snappy.compress_raw(body * (1 + choice % 4)))
        found = snappy.decompress(body, cls._LIMIT)
        assert found.end <= len(body) and len(found.data) <= cls._LIMIT
        is_whole = found.end == len(body) and not found.damage
        assert (found.data if is_whole else None) == cls._expected(body)

    @classmethod
    def _expected(cls, stream):
        try:
            if stream and cramjam.snappy.decompress_raw_len(stream) <= cls._LIMIT:
                return bytes(cramjam.snappy.decompress_raw(stream))
        except cramjam.DecompressionError:
            pass
        return None

    @classmethod
    def seeds(cls):
        for _, _, data in sample_files():
            yield Input(cls.COMPRESSED, 0, data[:500])
            yield Input(cls.RAW, 0, bytes(cramjam.snappy.compress_raw(data[:2000])))


TARGETS = {"wire": Wire, "tfrecord": TFRecord, "bundle": Bundle, "snappy": Snappy}
