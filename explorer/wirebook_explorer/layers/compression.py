"""The gzip, zlib and Zstandard layers."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Iterator

from wirebook_explorer.core.source import Source
from wirebook_explorer.layers import codecs
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.layers.codecs import Codec, CorruptError
from wirebook_explorer.layers.compressed_source import CompressedSource
from wirebook_explorer.schema.model import Message

_PLAIN_GZIP_HEADER = codecs.GZIP_SIGNATURE + bytes(6) + b"\xff"
"""No name, no time and no system, so that it is the same on every machine."""
_HAS_HEADER_CHECKSUM, _HAS_EXTRA, _HAS_NAME, _HAS_COMMENT = 2, 4, 8, 16
_GZIP_LEVELS, _ZLIB_LEVELS = {2: 9, 4: 1}, (1, 5, 6, 9)
"""By what a header says of its writer's effort."""
_ZSTD_HAS_CHECKSUM = 4
_USUAL_ZLIB_START = 0x78
_CONVINCING_BYTES = 64
"""Chance data that imitates a header fails before it has expanded to so many."""


class Compression(Wrapper):
    codec: Codec

    def unwrap(self, source: Source) -> Unwrapped:
        inner = CompressedSource(source, self.codec)
        return Unwrapped(self, inner, inner.problems)

    def _try(self, head: bytes) -> tuple[int, str]:
        """How many bytes `head` expands to, and its state then: `ended`, `corrupt` or `open`."""
        inflater, produced = self.codec.inflater(), 0
        for offset in range(0, len(head), 16):
            try:
                produced += len(inflater.decompress(head[offset : offset + 16], 2**20)[0])
            except CorruptError as error:
                return produced, "ended" if error.is_checksum else "corrupt"
            if inflater.eof:
                return produced, "ended"
        return produced, "open"


class Gzip(Compression):
    name, codec = "gzip", codecs.GZIP
    reason = "It is compressed with GZIP."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        if not head.startswith(codecs.GZIP_SIGNATURE):
            return None
        produced, state = self._try(head)
        is_sound_header = len(head) >= 10 and head[3] < 0x20 and head[8] in (0, 2, 4)
        is_gzip = produced or state != "corrupt" or is_sound_header
        return Likelihood.CERTAIN if is_gzip else None

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        header = _gzip_header(like.read(0, 2**17)) if like else _PLAIN_GZIP_HEADER
        level = _GZIP_LEVELS.get(header[8], zlib.Z_DEFAULT_COMPRESSION)
        deflater, checksum, size = zlib.compressobj(level, wbits=-zlib.MAX_WBITS), 0, 0
        yield header
        for chunk in chunks:
            checksum, size = zlib.crc32(chunk, checksum), size + len(chunk)
            yield deflater.compress(chunk)
        yield deflater.flush() + struct.pack("<II", checksum, size % 2**32)


def _gzip_header(head: bytes) -> bytes:
    """With its time, name and comment. An extra field describes the old blocks, so it goes."""
    flags, start = head[3], len(_PLAIN_GZIP_HEADER)
    if flags & _HAS_EXTRA:
        start += 2 + int.from_bytes(head[start : start + 2], "little")
    end = start
    for flag in (_HAS_NAME, _HAS_COMMENT):
        end = head.index(0, end) + 1 if flags & flag else end
    kept = flags & ~(_HAS_EXTRA | _HAS_HEADER_CHECKSUM)
    return head[:3] + bytes([kept]) + head[4 : len(_PLAIN_GZIP_HEADER)] + head[start:end]


class Zlib(Compression):
    name, codec = "zlib", codecs.ZLIB
    reason = "It is compressed with ZLIB."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """Its header is two bytes, which a message can start with too."""
        if not self.codec.may_start(head):
            return None
        produced, state = self._try(head)
        is_usual = head[0] == _USUAL_ZLIB_START
        if state == "ended" or (is_usual and produced >= _CONVINCING_BYTES):
            return Likelihood.CERTAIN
        return Likelihood.LIKELY if state == "open" and (is_usual or produced >= 1024) else None

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        level = _ZLIB_LEVELS[like.read(1, 1)[0] >> 6] if like else zlib.Z_DEFAULT_COMPRESSION
        deflater = zlib.compressobj(level)
        yield from map(deflater.compress, chunks)
        yield deflater.flush()


class Zstd(Compression):
    name, codec = "zstd", codecs.ZSTD
    reason = "It is compressed with Zstandard."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        return Likelihood.CERTAIN if len(head) >= 4 and self.codec.may_start(head) else None

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        zstd = codecs.zstd_module()
        has_checksum = not like or like.read(4, 1)[0] & _ZSTD_HAS_CHECKSUM
        compressor = zstd.ZstdCompressor(
            options={zstd.CompressionParameter.checksum_flag: bool(has_checksum)}
        )
        yield from map(compressor.compress, chunks)
        yield compressor.flush()


COMPRESSIONS = (Gzip(), Zlib(), Zstd())


def compression_of(source: Source, head: bytes) -> Compression | None:
    return next((layer for layer in COMPRESSIONS if layer.recognise(source, head)), None)
