"""Which of a file's rows are kept, at a bit for each."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from wirebook_explorer.wire.columns.numbers import Array


class Mask:
    def __init__(self) -> None:
        self.rows = self.kept = 0
        self._pieces: list[tuple[int, bytes]] = []
        """The first row and the packed bits of each block in which any is kept."""

    def add(self, count: int, kept: Array) -> None:
        """The next `count` rows, and the indexes of those that are kept."""
        if len(kept):
            bits = np.zeros(count, np.bool_)
            bits[kept] = True
            self._pieces.append((self.rows, np.packbits(bits).tobytes()))
        self.rows += count
        self.kept += len(kept)

    def indexes(self) -> Iterator[Array]:
        """The rows that are kept, some at a time."""
        for first, bits in self._pieces:
            yield (
                np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8))).astype(np.int64)
                + first
            )

    def cursor(self) -> Callable[[int], Array | None]:
        """A function that gives those kept among so many further rows, or None after the last."""
        pieces, waiting, first = self.indexes(), np.zeros(0, np.int64), 0

        def advance(count: int) -> Array | None:
            nonlocal waiting, first
            while not len(waiting) or waiting[-1] < first + count:
                if (more := next(pieces, None)) is None:
                    break
                waiting = np.concatenate([waiting, more])
            if not len(waiting):
                return None
            kept, waiting = np.split(waiting, [np.searchsorted(waiting, first + count)])
            kept, first = kept - first, first + count
            return kept.astype(np.intp)

        return advance
