"""Where each record of a stream lies, in a byte or two for each."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_RUN = 256
"""So few sizes stay in Python's own pools. From `malloc`, they would pin memory between batches."""
_TYPECODES = (("B", 2**8), ("H", 2**16), ("I", 2**32), ("Q", 2**64))


class FrameIndex:
    """Frames in file order, as short runs of neighbours: where each run starts, and their sizes."""

    def __init__(self) -> None:
        self.count = 0
        self.end = 0
        """Where the last frame ends."""
        self._firsts, self._starts = array("q"), array("q")
        self._sizes: list[array[int]] = []
        self._expanded: tuple[int, list[int]] = (-1, [])

    def add(self, start: int, end: int) -> None:
        code = _typecode(end - start)
        last = self._sizes[-1] if self._sizes and start == self.end else None
        if last is not None and len(last) < _RUN:
            if code > last.typecode:
                last = self._sizes[-1] = array(code, last)
            last.append(end - start)
            self.count += 1
            self._expanded = (-1, [])
        else:
            self._add_run(start, array(code, [end - start]))
        self.end = end

    def extend(self, base: int, bounds: NDArray[np.intp]) -> None:
        """Add the neighbouring frames that lie between `bounds`, counted from `base`."""
        sizes = bounds[1:] - bounds[:-1]
        code = _typecode(int(sizes.max()))
        packed = array(code, sizes.astype(code).tobytes())
        for index, start in enumerate(bounds[:-1:_RUN].tolist()):
            self._add_run(base + start, packed[index * _RUN : (index + 1) * _RUN])
        self.end = base + int(bounds[-1])

    def frame(self, index: int) -> tuple[int, int]:
        if not 0 <= index < self.count:
            raise IndexError(f"there is no record {index}")
        run = bisect_right(self._firsts, index) - 1
        bounds, within = self._bounds(run), index - self._firsts[run]
        return bounds[within], bounds[within + 1]

    def ended_by(self, offset: int) -> int:
        """How many frames end at or before `offset`."""
        run = bisect_right(self._starts, offset) - 1
        return self._firsts[run] + bisect_right(self._bounds(run), offset) - 1 if run >= 0 else 0

    def runs(self, first: int, stop: int) -> Iterator[tuple[int, array[int]]]:
        """The frames `first..stop`: each run's start, and its frames' sizes."""
        run = bisect_right(self._firsts, first) - 1
        while first < stop:
            skipped = first - self._firsts[run]
            sizes = self._sizes[run][skipped : stop - self._firsts[run]]
            yield self._starts[run] + sum(self._sizes[run][:skipped]), sizes
            first, run = first + len(sizes), run + 1

    def _add_run(self, start: int, sizes: array[int]) -> None:
        self._firsts.append(self.count)
        self._starts.append(start)
        self._sizes.append(sizes)
        self.count += len(sizes)

    def _bounds(self, run: int) -> list[int]:
        if self._expanded[0] != run:
            self._expanded = run, list(accumulate(self._sizes[run], initial=self._starts[run]))
        return self._expanded[1]


def _typecode(size: int) -> str:
    """The narrowest that holds `size`. Wider ones come later in the alphabet."""
    return next(code for code, limit in _TYPECODES if size < limit)
