"""The body of a gRPC or gRPC-Web call: each message follows a flag byte and its length."""

from __future__ import annotations

import re
import struct
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice

from wirebook_explorer.core.limits import MAX_INFLATED_BYTES
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.core.wording import byte_size, counted, shortened
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.framing.records import Gap
from wirebook_explorer.framing.unchecked import Payloads, UncheckedStream

_HEADER = struct.Struct(">BI")
_COMPRESSED, _TRAILERS = 0x01, 0x80
_FLAGS = (0, _COMPRESSED, _TRAILERS, _TRAILERS | _COMPRESSED)
_EITHER_HEADER = 32 + zlib.MAX_WBITS
_DETECTION_FRAMES = 48
_COMPRESSION_PROBE_FRAMES = 10_000
_LONGEST_TRAILERS = 4096
_FAILED_STATUS = re.compile(r"grpc-status:\s*[1-9]", re.IGNORECASE)


def frame(payload: bytes) -> bytes:
    return _HEADER.pack(0, len(payload)) + payload


class GrpcStream(UncheckedStream):
    """When messages are compressed, `source` is a copy of the body with them expanded."""

    layer = "grpc"
    _OPENING = re.compile(rb"(?=\0\0(?!\0\0\0)...[\x08-\xff])", re.DOTALL)
    _FRAMES_BEFORE_THE_END = 1

    def __init__(self, source: Source, payloads: Payloads | None = None) -> None:
        probed = islice(_whole_frames(source), _COMPRESSION_PROBE_FRAMES)
        is_compressed = any(flag & _COMPRESSED for flag, _, _ in probed)
        super().__init__(_inflated(source) if is_compressed else source, payloads)

    @classmethod
    def detect(cls, source: Source) -> bool:
        frames = list(islice(_whole_frames(source), _DETECTION_FRAMES))
        position = frames[-1][2] if frames else 0
        filled = sum(body < end for _, body, end in frames)
        rest = source.read(position, _HEADER.size + 1)
        if not rest or len(frames) == _DETECTION_FRAMES:
            return filled > len(frames) // 4 or len(frames) == 1
        if filled:
            return filled >= 2 or rest[0] in _FLAGS or not rest.strip(b"\r\n")
        # The only message is cut: it must be under 256 KiB, and start with a field.
        return not frames and rest[:3] < b"\0\0\4" and rest[_HEADER.size :] >= b"\x08"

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
        elif flag & _TRAILERS:
            self._skip_trailers(body, end)
        else:
            self._accept_frame(body, end)

    def _is_an_end(self, position: int) -> bool:
        """Also at a whole frame that holds trailers, or is compressed."""
        flag, _, _ = next(_whole_frames(self.source, position), (0, 0, 0))
        return bool(flag) or super()._is_an_end(position)

    def _skip_compressed(self, end: int) -> None:
        self._report(
            "bad-compression",
            "This message is marked as compressed, and is skipped: it is corrupt, uses neither "
            f"gzip nor deflate, or takes the body past {byte_size(MAX_INFLATED_BYTES)} or "
            f"{_COMPRESSION_PROBE_FRAMES:,} plain messages. Capture the call with compression off.",
        )
        self._skip(end, "compressed message")

    def _skip_trailers(self, body: int, end: int) -> None:
        trailers = self._trailers(body, end)
        if _FAILED_STATUS.search(trailers):
            text = f"The call failed, so messages may be missing. Its trailers say: {trailers}"
            self._report("call-failed", text, "warning")
        self._skip(end, "trailers", damaged=False)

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

    def _trailers(self, body: int, end: int) -> str:
        text = self.source.read(body, min(end - body, _LONGEST_TRAILERS)).decode(errors="replace")
        return shortened("; ".join(text.splitlines()), 300)

    def _header_size(self, start: int) -> int:
        return _HEADER.size

    def _gap_part(self, gap: Gap) -> Part:
        if gap.damaged:
            return super()._gap_part(gap)
        start, body, end = gap.start, gap.start + _HEADER.size, gap.end
        text, meaning = self._trailers(body, end), "How the call ended, as HTTP header lines."
        lines = Part("text", body, end, type="string", value=text, meaning=meaning)
        parts = self._framing(start, lines)
        return Part(gap.name, start, end, value=text, meaning=meaning, children=lambda: parts)

    def _framing(self, start: int, payload: Part) -> Sequence[Part]:
        flag, length = _HEADER.unpack(self.source.read(start, _HEADER.size))
        flags = "0 for a plain message, 1 for a compressed one, 128 for gRPC-Web's trailers."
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
                plain = inflater.decompress(payload, room)
            except zlib.error:
                plain = b""
            room -= len(plain)
            if inflater.eof:
                layer = "gzip" if payload.startswith(b"\x1f") else "zlib"
                flag, payload = flag ^ _COMPRESSED, plain
        pieces += [_HEADER.pack(flag, len(payload)), payload]
    pieces.append(source.read(position, source.size - position))
    return BytesSource(b"".join(pieces), source.name, layer) if layer else source
