"""gzip and zlib as a source that reads at any offset, without holding what it expands to."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.core.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION_RATIO
from wirebook_explorer.core.problems import Problem, Problems, Severity
from wirebook_explorer.core.source import WINDOW_MARGIN, Source
from wirebook_explorer.core.wording import byte_size, counted

if TYPE_CHECKING:
    from zlib import _Decompress

Compression = Literal["gzip", "zlib"]


_WINDOW_BITS = {"gzip": 16 + zlib.MAX_WBITS, "zlib": zlib.MAX_WBITS}
_GZIP_MAGIC = b"\x1f\x8b\x08"
_BLOCK = 2**16
_INPUT = 2**14
_CACHED_BLOCKS = 96
_FIRST_SPACING = 16
_SEEK_POINTS = 512
"""Each takes about 40 kB. When there are more, every other one goes."""


def sniff_compression(head: bytes) -> Compression | None:
    """What the first few kilobytes are compressed with. Plain data can imitate either header."""
    layer = _announced(head)
    if layer is None:
        return "gzip" if _is_gzip_but_for_a_byte(head) else None
    inflater, produced = zlib.decompressobj(_WINDOW_BITS[layer]), 0
    try:
        for offset in range(0, len(head), 16):
            produced += len(inflater.decompress(head[offset : offset + 16]))
            if inflater.eof:
                return layer
    except zlib.error as error:
        # Chance data fails within a few bytes, so a late failure is damage to the real thing.
        if layer == "gzip":
            return layer if produced or _is_usual_gzip_header(head) else None
        return layer if _is_checksum(error) or (head[0] == 0x78 and produced >= 64) else None
    return layer if layer == "gzip" or head[0] == 0x78 or produced >= 1024 else None


def _announced(head: bytes) -> Compression | None:
    if head.startswith(_GZIP_MAGIC):
        return "gzip"
    is_deflate = len(head) > 2 and head[0] & 0x8F == 8 and not head[1] & 0x20
    return "zlib" if is_deflate and int.from_bytes(head[:2]) % 31 == 0 else None


def _is_usual_gzip_header(head: bytes) -> bool:
    return len(head) >= 10 and head[3] < 0x20 and head[8] in (0, 2, 4) and head[9] in (3, 19, 255)


def _is_gzip_but_for_a_byte(head: bytes) -> bool:
    if sum(map(int.__ne__, head, _GZIP_MAGIC)) != 1:
        return False
    inflater = zlib.decompressobj(_WINDOW_BITS["gzip"])
    try:
        return len(inflater.decompress(_signed(head, 0), 256)) == 256 or inflater.eof
    except zlib.error:
        return False


def _signed(data: bytes, offset: int) -> bytes:
    """Bytes from this offset of a gzip file, with any of its signature among them put right."""
    signature = _GZIP_MAGIC[offset:][: len(data)]
    return signature + data[len(signature) :]


def _is_checksum(error: zlib.error) -> bool:
    return str(error).endswith(("incorrect data check", "incorrect length check"))


@dataclass(slots=True)
class _Cursor:
    """Decompression, paused before a block of output."""

    block: int
    consumed: int
    inflater: _Decompress | None
    """None once there is no more."""

    def copy(self) -> _Cursor:
        return replace(self, inflater=self.inflater and self.inflater.copy())


class _ReplayError(Exception):
    """zlib drops the output of a call that fails, so its input must be fed again byte by byte."""


class CompressedSource(Source):
    """Every member or stream, joined. Damage ends the bytes early and adds to `problems`."""

    layer: Compression

    def __init__(self, parent: Source, layer: Compression) -> None:
        self.parent, self.name, self.layer = parent, parent.name, layer
        self.problems = Problems()
        self._points = [_Cursor(0, 0, self._new_inflater())]
        self._spacing = _FIRST_SPACING
        self._cursor: _Cursor | None = None
        self._blocks: dict[int, bytes] = {}  # most recently used last
        self._delicate: set[int] = set()  # pieces of input that hold an error
        self._known, self._consumed, self._ended = 0, 0, False
        self._is_missigned = layer == "gzip" and parent.read(0, len(_GZIP_MAGIC)) != _GZIP_MAGIC
        if self._is_missigned:
            text = (
                "A byte of the gzip signature is corrupt, so other readers refuse this file. It is "
                f"read as if it started with {_GZIP_MAGIC.hex(' ').upper()}."
            )
            self._report(0, "bad-compression", text)

    @property
    def size(self) -> int:
        return self._known if self._ended else finish(self.measure())

    @property
    def likely_size(self) -> int:
        """`size` as far as the ratio so far predicts it, for progress."""
        if self._ended or not self._consumed:
            return self._known
        return max(self._known, self._known * likely_size(self.parent) // self._consumed)

    def available(self, end: int) -> int:
        if end > self._known and not self._ended:
            self._block((end - 1) // _BLOCK)
        return min(end, self._known)

    def measure(self) -> Job[int]:
        while not self._ended:
            self.available(self._known + 2**20)
            yield Progress("Decompressing", self._known, self.likely_size)
        return self._known

    def read(self, offset: int, length: int) -> bytes:
        pieces, end = [], offset + length
        while offset < end:
            index, within = divmod(offset, _BLOCK)
            piece = self._block(index)[within : within + end - offset]
            if not piece:
                break
            pieces.append(piece)
            offset += len(piece)
        return b"".join(pieces)

    def window(self, offset: int) -> tuple[bytes, int]:
        index, within = divmod(offset, _BLOCK)
        if within + WINDOW_MARGIN > _BLOCK:
            return super().window(offset)
        return self._block(index), offset - within

    def release(self) -> None:
        """Drop all that can be made again, when many files are open and this one is done with."""
        self._blocks.clear()
        self._cursor = None
        while len(self._points) > 4:
            self._thin_points()

    def _block(self, index: int) -> bytes:
        if index in self._blocks:
            self._blocks[index] = block = self._blocks.pop(index)
            return block
        while not (self._ended and index * _BLOCK >= self._known):
            cursor = self._cursor_before(index)
            current = cursor.block
            try:
                block = self._next_block(cursor)
            except _ReplayError:
                self._cursor = None
                continue
            self._keep(current, block, cursor)
            if current == index:
                return block
        return b""

    def _cursor_before(self, index: int) -> _Cursor:
        point = self._points[min(index // self._spacing, len(self._points) - 1)]
        if self._cursor is None or not point.block <= self._cursor.block <= index:
            self._cursor = point.copy()
        return self._cursor

    def _keep(self, index: int, block: bytes, cursor: _Cursor) -> None:
        self._blocks[index] = block
        if len(self._blocks) > _CACHED_BLOCKS:
            del self._blocks[next(iter(self._blocks))]
        if cursor.block == len(self._points) * self._spacing:
            self._points.append(cursor.copy())
            if len(self._points) > _SEEK_POINTS:
                self._thin_points()
        if index * _BLOCK >= self._known:
            self._known, self._consumed = self._known + len(block), cursor.consumed
            self._ended = cursor.inflater is None or self._is_bomb()

    def _thin_points(self) -> None:
        self._points, self._spacing = self._points[::2], 2 * self._spacing

    def _ratio(self) -> float:
        """To the bytes as stored, through every layer of compression."""
        outer = self.parent._ratio() if isinstance(self.parent, CompressedSource) else 1
        return outer * self._known / max(self._consumed, 1)

    def _is_bomb(self) -> bool:
        if self._known <= FREE_EXPANSION_BYTES or self._ratio() <= MAX_EXPANSION_RATIO:
            return False
        self._report(
            self._consumed,
            "limit",
            f"The {self.layer} data has expanded {self._ratio():,.0f}-fold, to "
            f"{byte_size(self._known)}, as a decompression bomb would. Past that size the limit "
            f"is {MAX_EXPANSION_RATIO}-fold, so the rest is not read. If you trust the file, "
            "decompress it first.",
        )
        return True

    def _next_block(self, cursor: _Cursor) -> bytes:
        pieces, wanted = [], _BLOCK
        while wanted and (inflater := cursor.inflater):
            piece, within = divmod(cursor.consumed, _INPUT)
            delicate = piece in self._delicate
            data = self.parent.read(cursor.consumed, 1 if delicate else _INPUT - within)
            data = _signed(data, cursor.consumed) if self._is_missigned else data
            try:
                output = inflater.decompress(data, wanted)
            except zlib.error as error:
                if not delicate:
                    self._delicate.add(piece)
                    raise _ReplayError from None
                self._fail(cursor, error)
                continue
            left = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
            cursor.consumed += len(data) - len(left)
            pieces.append(output)
            wanted -= len(output)
            if inflater.eof:
                self._start_next_member(cursor)
            elif not data and not output:
                self._report_cut(cursor.consumed, inflater)
                cursor.inflater = None
        cursor.block += 1
        return b"".join(pieces)

    def _new_inflater(self) -> _Decompress:
        return zlib.decompressobj(_WINDOW_BITS[self.layer])

    def _start_next_member(self, cursor: _Cursor) -> None:
        offset, cursor.inflater = cursor.consumed, None
        head = self.parent.read(offset, 64)
        if not head:
            return
        if _announced(head) == self.layer or _GZIP_MAGIC.startswith(head):
            cursor.inflater = self._new_inflater()
            if self.layer == "zlib" and not self.problems:
                text = (
                    "Another zlib stream starts here, as when files are joined. All are read, "
                    "but most readers stop after the first without a word: compress them as one."
                )
                self._report(offset, "joined-streams", text, "warning")
            return
        what = "stray bytes" if any(head) else "zero bytes of padding"
        text = (
            f"The {self.layer} data ends here, and {what} follow it, which strict readers "
            f"refuse. Everything before is whole: keep the first {counted(offset, 'byte')}."
        )
        self._report(offset, "trailing-bytes", text)

    def _fail(self, cursor: _Cursor, error: zlib.error) -> None:
        """`cursor` is at the byte that zlib refused."""
        reason = str(error).rpartition(": ")[2]
        if _is_checksum(error):
            text = (
                f"The {self.layer} checksum does not match, so some of the bytes it covers are "
                "corrupt. They are shown as they decompress; fetch or copy the file again."
            )
            self._report(cursor.consumed - 3, "checksum", text)
            length_follows = self.layer == "gzip" and "data" in reason
            cursor.consumed += 1 + 4 * length_follows
            self._start_next_member(cursor)
            return
        text = (
            f"The {self.layer} data is corrupt at or shortly before this byte ({reason}), and "
            "nothing after it can be decompressed. What came before is shown. Fetch or copy the "
            "file again, in binary mode."
        )
        self._report(cursor.consumed, "bad-compression", text)
        cursor.inflater = None

    def _report_cut(self, offset: int, inflater: _Decompress) -> None:
        try:
            # Four more bytes reach a check only if the deflate data had already ended.
            only_trailer = not inflater.decompress(b"\xff" * 4) and inflater.eof
        except zlib.error as error:
            only_trailer = _is_checksum(error)
        if only_trailer:
            what = "in its trailer: the content is all there, but its checksum is missing"
        else:
            what = "part of the way through; what decompresses before the cut is shown"
        text = (
            f"The {self.layer} data is truncated {what}. A download stopped early, or the writer "
            "was never closed. Fetch or write the file again."
        )
        self._report(offset, "truncated", text)

    def _report(self, offset: int, code: str, text: str, severity: Severity = "error") -> None:
        self.problems.add(Problem.at(self.parent, offset, code, text, severity=severity))


def likely_size(source: Source) -> int:
    """The size, or an estimate where learning it would mean decompressing everything."""
    return source.likely_size if isinstance(source, CompressedSource) else source.size
