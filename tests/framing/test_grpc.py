import gzip
import zlib

import pytest

from support.documents import is_recognised, opened
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.framing import grpc
from wirebook_explorer.framing.grpc import GrpcStream, frame

PAYLOADS = [b"\x0a\x03one", b"", b"\x0a\x05three"]
DATA = b"".join(map(frame, PAYLOADS))


def flagged(flag, payload):
    return bytes([flag]) + len(payload).to_bytes(4, "big") + payload


def read(data):
    assert is_recognised("grpc", data)
    stream = GrpcStream(BytesSource(data))
    finish(stream.index())
    payloads = [stream.source.read(start, end - start) for start, end in stream.head(99)]
    return stream, payloads, [(problem.code, problem.offset) for problem in stream.problems]


def test_plain_frames():
    assert frame(b"abc") == b"\0\0\0\0\3abc"
    stream, payloads, problems = read(DATA)
    assert (payloads, problems) == (PAYLOADS, [])
    assert [part.name for part in stream.part(0).children()] == ["flag", "length", "data"]


@pytest.mark.parametrize(("layer", "compress"), [("gzip", gzip.compress), ("zlib", zlib.compress)])
def test_compressed_messages_are_expanded(layer, compress):
    stream, payloads, problems = read(DATA + flagged(1, compress(b"\x08\x01")))
    assert (payloads, problems, stream.source.layer) == ([*PAYLOADS, b"\x08\x01"], [], layer)


@pytest.mark.parametrize(
    "payload", [b"snappy, say", gzip.compress(bytes(10_000), mtime=0)], ids=len
)
def test_a_message_that_cannot_be_expanded_is_skipped(payload, monkeypatch):
    monkeypatch.setattr(grpc, "MAX_INFLATED_BYTES", 1000)
    assert read(flagged(1, payload) + DATA)[1:] == (PAYLOADS, [("bad-compression", 0)])


@pytest.mark.parametrize(("status", "codes"), [(0, []), (14, ["call-failed"])])
def test_web_trailers_are_shown_but_are_no_record(status, codes):
    stream, payloads, problems = read(DATA + flagged(0x80, b"grpc-status:%d\r\nx:y\r\n" % status))
    assert (payloads, [code for code, _ in problems]) == (PAYLOADS, codes)
    trailers = stream.part(3)
    assert (trailers.value, trailers.damaged) == (f"grpc-status:{status}; x:y", False)


def test_cuts_and_stray_bytes_keep_the_messages_before():
    for kept in range(1, 10):
        assert read(DATA + DATA[:kept])[1:] == (PAYLOADS, [("truncated", len(DATA))])
    assert read(DATA + b"\n")[1:] == (PAYLOADS, [("trailing-bytes", len(DATA))])


@pytest.mark.parametrize("data", [b"", bytes(1000), b"\x0a\x03one", b"\0\0\0\x18ftypmp42"[:5]])
def test_other_bytes_are_not_detected(data):
    assert "grpc" not in opened(data).file.layers
