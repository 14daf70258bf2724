"""Compressed data as a source that reads at any offset, without holding what it expands to."""

from __future__ import annotations

from dataclasses import dataclass, replace

from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.core.limits import FREE_EXPANSION_BYTES, MAX_EXPANSION_RATIO
from wirebook_explorer.core.problems import Problem, Problems, Severity
from wirebook_explorer.core.source import WINDOW_MARGIN, Source
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.layers.codecs import Codec, CorruptError, Inflater

_BLOCK = 2**16
_INPUT = 2**14
_CACHED_BLOCKS = 96
_CACHED_BLOCKS_WITHOUT_SEEKING = 2048
_FIRST_SPACING = 16
_SEEK_POINTS = 512
"""Each takes about 40 kB. When there are more, every other one goes."""


@dataclass(slots=True)
class _Cursor:
    """Decompression, paused before a block of output."""

    block: int
    consumed: int
    inflater: Inflater | None
    """None once there is no more."""

    def copy(self) -> _Cursor:
        return replace(self, inflater=self.inflater and self.inflater.copy())


class _ReplayError(Exception):
    """The output of a call that fails is lost, so its input must be fed again byte by byte."""


class CompressedSource(Source):
    """Every member or stream, joined. Damage ends the bytes early and adds to `problems`."""

    layer: str

    def __init__(self, parent: Source, codec: Codec) -> None:
        self.parent, self.name, self.layer, self._codec = parent, parent.name, codec.name, codec
        self.problems = Problems()
        self._points = [_Cursor(0, 0, self._codec.inflater())]
        self._spacing = _FIRST_SPACING
        self._cursor: _Cursor | None = None
        self._blocks: dict[int, bytes] = {}  # most recently used last
        self._delicate: set[int] = set()  # pieces of input that hold an error
        self._known, self._consumed, self._ended = 0, 0, False

    @property
    def size(self) -> int:
        return self._known if self._ended else finish(self.measure())

    @property
    def likely_size(self) -> int:
        if self._ended or not self._consumed:
            return self._known
        return max(self._known, self._known * self.parent.likely_size // self._consumed)

    @property
    def is_measured(self) -> bool:
        return self._ended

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
        self.parent.release()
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
            self._cursor = None  # It is put back only if it gets through the whole block.
            try:
                block = self._next_block(cursor)
            except _ReplayError:
                continue
            self._cursor = cursor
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
        can_seek = self._codec.can_seek
        if len(self._blocks) > (_CACHED_BLOCKS if can_seek else _CACHED_BLOCKS_WITHOUT_SEEKING):
            del self._blocks[next(iter(self._blocks))]
        if can_seek and cursor.block == len(self._points) * self._spacing:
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
            try:
                output, used = inflater.decompress(data, wanted)
            except CorruptError as error:
                if not delicate:
                    self._delicate.add(piece)
                    raise _ReplayError from None
                self._fail(cursor, error)
                continue
            cursor.consumed += used
            pieces.append(output)
            wanted -= len(output)
            if inflater.eof:
                self._start_next_member(cursor)
            elif not data and not output:
                self._report_cut(cursor.consumed, inflater)
                cursor.inflater = None
        cursor.block += 1
        return b"".join(pieces)

    def _start_next_member(self, cursor: _Cursor) -> None:
        offset, cursor.inflater = cursor.consumed, None
        head = self.parent.read(offset, 64)
        if not head:
            return
        if self._codec.may_start(head):
            cursor.inflater = self._codec.inflater()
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

    def _fail(self, cursor: _Cursor, error: CorruptError) -> None:
        """`cursor` is at the byte that the decompressor refused."""
        if error.is_checksum:
            text = (
                f"The {self.layer} checksum does not match, so some of the bytes it covers are "
                "corrupt. They are shown as they decompress; fetch or copy the file again."
            )
            self._report(cursor.consumed - 3, "checksum", text)
            cursor.consumed += 1 + error.trailer_left
            self._start_next_member(cursor)
            return
        text = (
            f"The {self.layer} data is corrupt at or shortly before this byte ({error}), and "
            "nothing after it can be decompressed. What came before is shown. Fetch or copy the "
            "file again, in binary mode."
        )
        self._report(cursor.consumed, "bad-compression", text)
        cursor.inflater = None

    def _report_cut(self, offset: int, inflater: Inflater) -> None:
        if inflater.lacks_only_its_checksum():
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
