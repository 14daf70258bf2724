"""A file that the visitor chose, where each read is a round trip to the browser."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from wirebook_explorer.browser.hops import DRIFT, Hops
from wirebook_explorer.core.problems import ReadError
from wirebook_explorer.core.source import CachedSource


class BlobSource(CachedSource):
    def __init__(self, name: str, blob: Any, read: Callable[..., Any]) -> None:
        """`read(blob, start, end, start, end, …)` gives those ranges joined, or None."""
        super().__init__(name, int(blob.size))
        self._blob, self._read, self._hops = blob, read, Hops()

    def fetch(self, offset: int, length: int) -> bytes:
        return self._joined(offset, offset + length)

    def _fetch_blocks(self, offset: int, length: int) -> list[tuple[int, bytes]]:
        """A hop brings the blocks where the next hops are likely to land."""
        guesses = self._hops.after(offset) if length == self._SMALLEST_BLOCK else []
        starts = [offset, *(guess - DRIFT for guess in guesses if guess + length <= self.size)]
        data = self._joined(*(bound for start in starts for bound in (start, start + length)))
        return [(start, data[n * length : (n + 1) * length]) for n, start in enumerate(starts)]

    def _joined(self, *bounds: int) -> bytes:
        if (buffer := self._read(self._blob, *bounds)) is None:
            raise ReadError(
                self,
                "changed",
                f"{self.name} can no longer be read: it has changed or moved since it was chosen. "
                "Open it again, or open a copy if a program is still writing to it.",
            )
        data: bytes = buffer.to_bytes()
        return data
