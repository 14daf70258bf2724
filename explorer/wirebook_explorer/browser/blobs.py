"""A file that the visitor chose, where each read is a round trip to the browser."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import Any

from wirebook_explorer.browser.hops import DRIFT, Hops
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.source import CachedSource


class WithheldError(Exception):
    """The page has yet to hand this file over. It then does, and makes its request again."""


class RangeSource(CachedSource):
    """A file of which one round trip can fetch several ranges."""

    def __init__(self, name: str, size: int | Callable[[], int]) -> None:
        super().__init__(name, size)
        self._hops: Hops | None = Hops()

    @abstractmethod
    def _joined(self, *bounds: int) -> bytes:
        """The ranges `start, end, start, end, …`, one after another."""

    def fetch(self, offset: int, length: int) -> bytes:
        return self._joined(offset, offset + length)

    def _fetch_blocks(self, offset: int, length: int) -> list[tuple[int, bytes]]:
        """A hop brings the blocks where the next hops are likely to land."""
        guesses = self._hops.after(offset) if self._hops and length == self._SMALLEST_BLOCK else []
        starts = [offset, *(guess - DRIFT for guess in guesses if guess + length <= self.size)]
        data = self._joined(*(bound for start in starts for bound in (start, start + length)))
        return [(start, data[n * length : (n + 1) * length]) for n, start in enumerate(starts)]


class BlobSource(RangeSource):
    def __init__(self, name: str, find_blob: Callable[[], Any], read: Callable[..., Any]) -> None:
        """`read(blob, start, end, start, end, …)` gives those ranges' bytes in pieces, or None."""
        super().__init__(name, lambda: int(_handed_over(find_blob()).size))
        self._find_blob, self._read = find_blob, read

    @cached_property
    def _blob(self) -> Any:
        return _handed_over(self._find_blob())

    def read_into(self, offset: int, buffer: memoryview) -> int:
        length = min(len(buffer), self.size - offset)
        if length < self._LARGEST_BLOCK:
            return super().read_into(offset, buffer)
        filled = 0
        for piece in self._pieces(offset, offset + length):
            size = len(piece)
            piece.assign_to(buffer[filled : filled + size])
            filled += size
        return filled

    def _joined(self, *bounds: int) -> bytes:
        return b"".join(piece.to_bytes() for piece in self._pieces(*bounds))

    def _pieces(self, *bounds: int) -> Any:
        if (pieces := self._read(self._blob, *bounds)) is None:
            raise ReadError(
                self,
                "changed",
                f"{self.name} can no longer be read: it has changed or moved since it was chosen. "
                "Open it again, or open a copy if a program is still writing to it.",
            )
        return pieces


def _handed_over(blob: Any) -> Any:
    if blob is None:
        raise WithheldError
    return blob
