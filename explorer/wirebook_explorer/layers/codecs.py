"""zlib's and Zstandard's decompressors behind one interface."""

from __future__ import annotations

import sys
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple

GZIP_SIGNATURE = b"\x1f\x8b\x08"
GZIP_WINDOW = 16 + zlib.MAX_WBITS


class CorruptError(Exception):
    def __init__(self, reason: str, *, is_checksum: bool, trailer_left: int = 0) -> None:
        """`trailer_left` is how many bytes of the member follow a checksum that fails."""
        super().__init__(reason)
        self.is_checksum, self.trailer_left = is_checksum, trailer_left


class Inflater(ABC):
    """Decompresses one member or frame."""

    @property
    @abstractmethod
    def eof(self) -> bool: ...

    @abstractmethod
    def decompress(self, data: bytes, most: int) -> tuple[bytes, int]:
        """At `most` so many bytes, and how much of `data` was used. Raises CorruptError."""

    @abstractmethod
    def copy(self) -> Inflater:
        """Unless its codec `can_seek`, this works only before the first byte."""

    def lacks_only_its_checksum(self) -> bool:
        """Asked when the input has ended early. It may spoil the inflater."""
        return False


class Codec(NamedTuple):
    name: str
    inflater: Callable[[], Inflater]
    may_start: Callable[[bytes], bool]
    """Whether these bytes are the start of a member, as far as they go."""
    can_seek: bool = True
    """Whether decompression can be paused and copied. If not, going back means starting again."""


class _ZlibInflater(Inflater):
    def __init__(self, window: int, state: Any = None) -> None:
        self._window, self._state = window, state or zlib.decompressobj(window)

    @property
    def eof(self) -> bool:
        return bool(self._state.eof)

    def decompress(self, data: bytes, most: int) -> tuple[bytes, int]:
        try:
            output = self._state.decompress(data, most)
        except zlib.error as error:
            reason = str(error).rpartition(": ")[2]
            length_follows = self._window == GZIP_WINDOW and reason == "incorrect data check"
            raise CorruptError(
                reason,
                is_checksum=reason in ("incorrect data check", "incorrect length check"),
                trailer_left=4 if length_follows else 0,
            ) from None
        left = self._state.unused_data if self.eof else self._state.unconsumed_tail
        return output, len(data) - len(left)

    def copy(self) -> Inflater:
        return _ZlibInflater(self._window, self._state.copy())

    def lacks_only_its_checksum(self) -> bool:
        try:
            # Four more bytes reach a check only if the deflate data had already ended.
            return not self.decompress(b"\xff" * 4, 1)[0] and self.eof
        except CorruptError as error:
            return error.is_checksum


def zstd_module() -> Any:
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd
    return zstd


class _ZstdInflater(Inflater):
    def __init__(self) -> None:
        zstd = zstd_module()
        self._state, self._error = zstd.ZstdDecompressor(), zstd.ZstdError
        self._pending = 0
        """Input that the library holds back. It counts as used once the library asks for more."""

    @property
    def eof(self) -> bool:
        return bool(self._state.eof)

    def decompress(self, data: bytes, most: int) -> tuple[bytes, int]:
        if self._state.needs_input:
            self._pending = len(data)
        else:
            data = b""
        try:
            output = self._state.decompress(data, most)
        except self._error as error:
            reason = str(error).rpartition(": ")[2].lower()
            raise CorruptError(reason, is_checksum="checksum" in reason) from None
        if self.eof:
            return output, self._pending - len(self._state.unused_data)
        return output, self._pending if self._state.needs_input else 0

    def copy(self) -> Inflater:
        return _ZstdInflater()


def _starts_zlib(head: bytes) -> bool:
    is_deflate = len(head) > 2 and head[0] & 0x8F == 8 and not head[1] & 0x20
    return is_deflate and int.from_bytes(head[:2]) % 31 == 0


def _starts_zstd(head: bytes) -> bool:
    is_skippable = head[1:4] == b"\x2a\x4d\x18" and head[0] >> 4 == 5
    return is_skippable or b"\x28\xb5\x2f\xfd".startswith(head[:4])


GZIP = Codec(
    "gzip", lambda: _ZlibInflater(GZIP_WINDOW), lambda head: GZIP_SIGNATURE.startswith(head[:3])
)
ZLIB = Codec("zlib", lambda: _ZlibInflater(zlib.MAX_WBITS), _starts_zlib)
ZSTD = Codec("zstd", _ZstdInflater, _starts_zstd, can_seek=False)
DEFLATE = Codec("deflate", lambda: _ZlibInflater(-zlib.MAX_WBITS), lambda head: False)
"""Without header or checksum, as inside a zip archive."""
