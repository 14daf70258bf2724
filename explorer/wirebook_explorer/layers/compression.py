"""The gzip, zlib and Zstandard layers."""

from __future__ import annotations

import zlib

from wirebook_explorer.core.source import Source
from wirebook_explorer.layers import codecs
from wirebook_explorer.layers.base import Likelihood, Unwrapped, Wrapper
from wirebook_explorer.layers.codecs import Codec, CorruptError
from wirebook_explorer.layers.compressed_source import CompressedSource

_GZIP_SYSTEM_BYTE, _ANY_SYSTEM = 9, b"\xff"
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
    is_written = True

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        if not head.startswith(codecs.GZIP_SIGNATURE):
            return None
        produced, state = self._try(head)
        is_sound_header = len(head) >= 10 and head[3] < 0x20 and head[8] in (0, 2, 4)
        is_gzip = produced or state != "corrupt" or is_sound_header
        return Likelihood.CERTAIN if is_gzip else None

    def wrap(self, data: bytes) -> bytes:
        packed = zlib.compress(data, wbits=codecs.GZIP_WINDOW)
        return packed[:_GZIP_SYSTEM_BYTE] + _ANY_SYSTEM + packed[_GZIP_SYSTEM_BYTE + 1 :]


class Zlib(Compression):
    name, codec = "zlib", codecs.ZLIB
    reason = "It is compressed with ZLIB."
    is_written = True

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """Its header is two bytes, which a message can start with too."""
        if not self.codec.may_start(head):
            return None
        produced, state = self._try(head)
        is_usual = head[0] == _USUAL_ZLIB_START
        if state == "ended" or (is_usual and produced >= _CONVINCING_BYTES):
            return Likelihood.CERTAIN
        return Likelihood.LIKELY if state == "open" and (is_usual or produced >= 1024) else None

    def wrap(self, data: bytes) -> bytes:
        return zlib.compress(data)


class Zstd(Compression):
    name, codec = "zstd", codecs.ZSTD
    reason = "It is compressed with Zstandard."

    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        return Likelihood.CERTAIN if len(head) >= 4 and self.codec.may_start(head) else None


COMPRESSIONS = (Gzip(), Zlib(), Zstd())


def compression_of(source: Source, head: bytes) -> Compression | None:
    return next((layer for layer in COMPRESSIONS if layer.recognise(source, head)), None)
