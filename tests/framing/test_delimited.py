import io

import pytest
from google.protobuf import proto
from google.protobuf.wrappers_pb2 import BytesValue

from support.documents import is_recognised, opened
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing.delimited import DelimitedStream, frame
from wirebook_explorer.framing.records import Batch

MESSAGES = [BytesValue(value=b"x" * size) for size in (3, 0, 200, 20_000, 1)]
PAYLOADS = [message.SerializeToString() for message in MESSAGES]
DATA = b"".join(map(frame, PAYLOADS))


def read(data):
    stream = DelimitedStream(BytesSource(data))
    payloads = [
        batch.data[start:end].tobytes()
        for batch in stream.batches()
        if isinstance(batch, Batch)
        for start, end in zip(batch.starts, batch.ends, strict=True)
    ]
    assert [data[start:end] for start, end in stream.head(9999)] == payloads
    assert stream.part(stream.part_count - 1).end == len(data)
    return payloads, [(problem.code, problem.offset) for problem in stream.problems]


def test_reads_what_the_official_library_writes():
    file = io.BytesIO()
    for message in MESSAGES:
        proto.serialize_length_prefixed(message, file)
    assert file.getvalue() == DATA
    assert is_recognised("delimited", DATA)
    assert read(DATA) == (PAYLOADS, [])


@pytest.mark.parametrize(
    ("tail", "code"),
    [
        (b"\x80", "truncated"),
        (b"\x05ab", "truncated"),
        (b"\xff" * 9, "bad-varint"),
        (bytes(99), "zero-filled"),
    ],
)
def test_a_bad_end_keeps_every_record(tail, code):
    assert read(DATA + tail) == (PAYLOADS, [(code, len(DATA))])


def test_many_empty_messages_before_another_are_records():
    assert read(bytes(700) + DATA) == ([b""] * 700 + PAYLOADS, [])


@pytest.mark.parametrize("data", [b"", bytes(500), b"\xff" * 9, b"\x7fshort", b"\x02\x00\x00"])
def test_other_bytes_are_not_detected(data):
    assert "delimited" not in opened(data).file.layers
