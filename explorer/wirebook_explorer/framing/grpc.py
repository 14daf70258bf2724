"""The body of a gRPC, gRPC-Web or Connect call: each message follows a flag byte and its length."""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from wirebook_explorer.core.limits import MAX_INFLATED_BYTES, PROBE_RECORDS
from wirebook_explorer.core.source import BytesSource, Place, Source
from wirebook_explorer.core.splices import Splice
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.call_end import read_end_of_stream, read_trailers
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.records import Gap, RecordStream
from wirebook_explorer.framing.unchecked import UncheckedStream
from wirebook_explorer.layers.base import Likelihood
from wirebook_explorer.layers.codecs import GZIP_WINDOW

_HEADER = struct.Struct(">BI")
_COMPRESSED, _END_OF_STREAM, _TRAILERS = 0x01, 0x02, 0x80
_FLAGS = tuple(
    kind | packed for kind in (0, _END_OF_STREAM, _TRAILERS) for packed in (0, _COMPRESSED)
)
_EITHER_HEADER = 32 + zlib.MAX_WBITS
_COMPRESSION_PROBE_FRAMES = 10_000
_LONGEST_ENDING = 2**20
_LONGEST_CUT_MESSAGE = 2**28


def frame(payload: bytes, compression: str | None = None) -> bytes:
    """`compression` is gzip or zlib."""
    if compression:
        payload = zlib.compress(
            payload, wbits=GZIP_WINDOW if compression == "gzip" else zlib.MAX_WBITS
        )
    return _HEADER.pack(_COMPRESSED if compression else 0, len(payload)) + payload


class Grpc(Framing[RecordStream]):
    name = "grpc"
    reason = "It is framed as gRPC messages, each behind a flag byte and a length."

    def __init__(self, compression: str | None = None) -> None:
        """Only for writing: a reader learns of compression from each frame."""
        self._compression = compression

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        frames = list(islice(_whole_frames(source), PROBE_RECORDS))
        if any(body < end for _, body, end in frames):
            return Likelihood.LIKELY
        if frames:  # An empty message is common, but more than one in a row is only zeros.
            return Likelihood.LIKELY if len(head) == _HEADER.size else None
        body, end = GrpcStream.declared_payload(source, 0) or (0, 0)
        return Likelihood.POSSIBLE if 0 < end - body <= _LONGEST_CUT_MESSAGE else None

    def open(self, source: Source, content: Content | None = None) -> RecordStream:
        return GrpcStream(source, content)

    def write(self, records: Iterable[bytes]) -> bytes:
        return b"".join(frame(record, self._compression) for record in records)

    def replacing(self, source: Source, index: int, place: Place, record: bytes) -> Splice:
        """The stream's frames are those of an expanded copy, so the stored one is found again."""
        messages = (each for each in _whole_frames(source) if each[0] in (0, _COMPRESSED))
        flag, body, end = next(islice(messages, index, None))
        compression = ("gzip" if source.read(body, 1) == b"\x1f" else "zlib") if flag else None
        return Splice(body - _HEADER.size, end, frame(record, compression))


class GrpcStream(UncheckedStream):
    """When messages are compressed, `source` is a copy of the body with them expanded."""

    _OPENING = re.compile(rb"(?=\0\0(?!\0\0\0)...[\x08-\xff])", re.DOTALL)

    def __init__(self, source: Source, content: Content | None = None) -> None:
        probed = islice(_whole_frames(source), _COMPRESSION_PROBE_FRAMES)
        is_compressed = any(flag & _COMPRESSED for flag, _, _ in probed)
        super().__init__(_inflated(source) if is_compressed else source, content)

    @classmethod
    def declared_payload(cls, source: Source, start: int) -> tuple[int, int] | None:
        header, body = source.read(start, _HEADER.size), start + _HEADER.size
        if len(header) < _HEADER.size or header[0]:
            return None
        return body, body + _HEADER.unpack(header)[1]

    def _read_frame(self) -> Iterator[None]:
        flag, body, end = next(_whole_frames(self.source, self._position), (None, 0, 0))
        if flag is None:
            yield from (None for _ in self.source.measure())
            self._skip_what_is_no_frame(self.source.read(self._position, _HEADER.size))
        elif flag & _COMPRESSED:
            self._skip_compressed(end)
        elif flag:
            self._skip_ending(flag, body, end)
        else:
            self._accept_frame(body, end)

    def _is_an_end(self, position: int) -> bool:
        """Also at a whole frame that ends the call, or is compressed."""
        flag, _, _ = next(_whole_frames(self.source, position), (0, 0, 0))
        return bool(flag) or super()._is_an_end(position)

    def _skip_compressed(self, end: int) -> None:
        self._report(
            "bad-compression",
            "This message is marked as compressed, and is skipped: it is corrupt, uses neither "
            f"gzip nor deflate, or takes the body past {byte_size(MAX_INFLATED_BYTES)} or "
            f"{_COMPRESSION_PROBE_FRAMES:,} uncompressed ones. "
            "Capture the call with compression off.",
        )
        self._skip(end, "compressed message")

    def _skip_ending(self, flag: int, body: int, end: int) -> None:
        read, name = (
            (read_trailers, "trailers")
            if flag & _TRAILERS
            else (read_end_of_stream, "end of stream")
        )
        ending = read(self.source.read(body, min(end - body, _LONGEST_ENDING)))
        if ending is None:
            self._report(
                "trailing-bytes", f"This frame should hold the call's {name}, but is corrupt."
            )
        else:
            self.facts = ending.facts()
        if ending and ending.has_failed:
            says = f", and says: {ending.message}" if ending.message else "."
            text = (
                f"The call failed, so messages may be missing. It ended with status {ending.status}"
            )
            self._report("call-failed", text + says, "warning")
        self._skip(end, name, damaged=ending is None)

    def _skip_what_is_no_frame(self, header: bytes) -> None:
        size = self.source.size
        if header[0] in _FLAGS:
            whole = len(header) == _HEADER.size
            self._skip_cut_record(size, _HEADER.size + _HEADER.unpack(header)[1] if whole else None)
            return
        self._report(
            "trailing-bytes",
            f"No frame starts with the byte {header[0]:02X}, so the last "
            f"{counted(size - self._position, 'byte')} cannot be read. A newline or other stray "
            "bytes were appended, or the body is corrupt here. Every message before is read.",
        )
        self._skip(size, "stray bytes")

    def _header_size(self, start: int) -> int:
        return _HEADER.size

    def _gap_part(self, gap: Gap) -> Part:
        if gap.damaged:
            return super()._gap_part(gap)
        start, body, end = gap.start, gap.start + _HEADER.size, gap.end
        content = self.source.read(body, min(end - body, 4096)).decode(errors="replace")
        text, meaning = shortened("; ".join(content.splitlines()), 300), "How the call ended."
        lines = Part("text", body, end, type="string", value=text, meaning=meaning)
        parts = self._frame_parts(start, lines)
        return Part(gap.name, start, end, value=text, meaning=meaning, children=lambda: parts)

    def _frame_parts(self, start: int, payload: Part) -> Sequence[Part]:
        flag, length = _HEADER.unpack(self.source.read(start, _HEADER.size))
        flags = (
            "0 for a message, 2 for Connect's end of stream and 128 for gRPC-Web's trailers; "
            "1 more if it is compressed."
        )
        size = "How many bytes follow, big-endian."
        return [
            Part("flag", start, start + 1, type="uint8", value=str(flag), meaning=flags),
            Part(
                "length", start + 1, payload.start, type="uint32", value=str(length), meaning=size
            ),
            payload,
        ]


def _whole_frames(source: Source, position: int = 0) -> Iterator[tuple[int, int, int]]:
    """Each whole frame's flag and payload range, as far as they chain."""
    while len(header := source.read(position, _HEADER.size)) == _HEADER.size:
        flag, length = _HEADER.unpack(header)
        body = position + _HEADER.size
        position = body + length
        if flag not in _FLAGS or source.available(position) < position:
            return
        yield flag, body, position


def _inflated(source: Source) -> Source:
    """The same frames, with as many as possible decompressed."""
    room = MAX_INFLATED_BYTES - source.available(MAX_INFLATED_BYTES)
    if not room:
        return source
    pieces, position, layer = [], 0, None
    for flag, body, position in _whole_frames(source):
        payload = source.read(body, position - body)
        if flag & _COMPRESSED and room > 0:
            inflater = zlib.decompressobj(_EITHER_HEADER)
            try:
                expanded = inflater.decompress(payload, room)
            except zlib.error:
                expanded = b""
            room -= len(expanded)
            if inflater.eof:
                layer = "gzip" if payload.startswith(b"\x1f") else "zlib"
                flag, payload = flag ^ _COMPRESSED, expanded
        pieces += [_HEADER.pack(flag, len(payload)), payload]
    pieces.append(source.read(position, source.size - position))
    return BytesSource(b"".join(pieces), source.name, layer) if layer else source
