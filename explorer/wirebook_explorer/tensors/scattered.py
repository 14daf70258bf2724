"""Tensors whose stored elements are spread over a larger shape: sparse ones, and sliced ones."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.source import Slice
from wirebook_explorer.tensors.elements import CHUNK_WORDS, Chunk, Elements, UnreadableError
from wirebook_explorer.tensors.tensor import Tensor, shape_text

if TYPE_CHECKING:
    from wirebook_explorer.tensors.arrays import Array


class Piece(ABC):
    """A tensor whose elements have ascending positions within a larger one of `shape`."""

    def __init__(self, values: Tensor, shape: Sequence[int]) -> None:
        self.values, self.shape = values, shape
        self.strides = [math.prod(shape[axis + 1 :]) for axis in range(len(shape))]

    @property
    def elements(self) -> Elements:
        assert self.values.elements is not None
        return self.values.elements

    def prepare(self) -> Job[None]:
        yield from _prepared(self.values, "values")

    @abstractmethod
    def before(self, position: int) -> int:
        """How many of its elements lie before a position."""

    @abstractmethod
    def positions(self, start: int, stop: int) -> Array: ...

    def position(self, start: int, within: int = 0) -> int:
        return int(self.positions(start + within, start + within + 1)[0])


def _prepared(tensor: Tensor, role: str) -> Job[None]:
    yield from tensor.prepare()
    if not tensor.is_complete:
        raise UnreadableError(f"some of its {role} are missing or damaged")


class Box(Piece):
    """A rectangular slice that starts at `corner`."""

    def __init__(self, values: Tensor, shape: Sequence[int], corner: Sequence[int]) -> None:
        super().__init__(values, shape)
        self.corner = corner

    def before(self, position: int) -> int:
        count, inner = 0, self.values.count
        for stride, start, size in zip(self.strides, self.corner, self.values.shape, strict=True):
            if not inner:
                return 0
            inner //= size
            coordinate, position = divmod(position, stride)
            count += min(max(coordinate - start, 0), size) * inner
            if not 0 <= coordinate - start < size:
                break
        return count if self.shape else position

    def positions(self, start: int, stop: int) -> Array:
        import numpy as np

        rest, found = np.arange(start, stop, dtype=np.int64), np.zeros(stop - start, np.int64)
        for axis in reversed(range(len(self.shape))):
            rest, coordinate = np.divmod(rest, self.values.shape[axis])
            found += (coordinate + self.corner[axis]) * self.strides[axis]
        return found


class Indexed(Piece):
    """Values placed by integer `indices`: a position each, or a row of coordinates each."""

    def __init__(self, values: Tensor, shape: Sequence[int], indices: Tensor) -> None:
        super().__init__(values, shape)
        self._indices, self._is_flat = indices, len(indices.shape) == 1
        self._bounds = [math.prod(shape)] if self._is_flat else list(shape)
        self._step = CHUNK_WORDS // max(len(self._bounds), 1)
        self._firsts: list[int] = []
        """The first position in each block of `_step` values."""
        self._positions_in = lru_cache(maxsize=1)(self._read_block)

    def prepare(self) -> Job[None]:
        yield from super().prepare()
        yield from _prepared(self._indices, "indices")
        last, count = -1, self.values.count
        for start in range(0, count, self._step):
            found = self.positions(start, min(start + self._step, count))
            if found[0] <= last or (found[1:] <= found[:-1]).any():
                raise UnreadableError("its indices are not in strictly ascending order")
            self._firsts.append(int(found[0]))
            last = int(found[-1])
            yield Progress("Checking indices", start, count)

    def before(self, position: int) -> int:
        block = bisect_left(self._firsts, position) - 1
        if block < 0:
            return 0
        return block * self._step + int(self._positions_in(block).searchsorted(position))

    def _read_block(self, block: int) -> Array:
        start = block * self._step
        return self.positions(start, min(start + self._step, self.values.count))

    def positions(self, start: int, stop: int) -> Array:
        import numpy as np

        assert self._indices.elements is not None
        rank = len(self._bounds)
        words = self._indices.elements.read(start * rank, stop * rank)
        rows = np.frombuffer(words, self._indices.type.array_code).reshape(stop - start, rank)
        if (rows < 0).any() or (rows >= np.array(self._bounds, np.int64)).any():
            raise UnreadableError(f"an index lies outside its shape {shape_text(self.shape)}")
        found: Array = rows @ np.array([1] if self._is_flat else self.strides, np.int64)
        return found


class Scattered(Elements):
    """Pieces that do not overlap. Whatever they leave uncovered is zero, or the empty string."""

    def __init__(self, pieces: Sequence[Piece], width: int, count: int) -> None:
        self.pieces, self.width, self._count = pieces, width, count
        self._preparing = Shared(self._prepare)

    @property
    def count(self) -> int:
        return self._count

    @property
    def is_ready(self) -> bool:
        return self._preparing.done

    def prepare(self) -> Job[None]:
        return self._preparing.wait()

    def first(self, count: int) -> None:
        return None

    def locate(self, index: int) -> Slice | None:
        for piece in self.pieces:
            before = piece.before(index)
            if before < piece.before(index + 1):
                return piece.elements.locate(before)
        return None

    def read(self, start: int, stop: int) -> bytes:
        import numpy as np

        words = np.zeros(stop - start, f"V{self.width}")
        for piece in self.pieces:
            first, last = piece.before(start), piece.before(stop)
            if first < last:
                targets = (piece.positions(first, last) - start).astype(np.intp)
                words[targets] = np.frombuffer(piece.elements.read(first, last), words.dtype)
        return words.tobytes()

    def chunks(self, count: int) -> Iterator[Chunk]:
        for piece in self.pieces:
            for start, stop in piece.elements.steps(piece.values.count):
                yield Chunk(piece.elements, start, stop, partial(piece.position, start))
        if uncovered := count - self._covered(count):
            gap = self._first_gap()
            yield Chunk(self, gap, gap + 1, lambda _: gap, uncovered)

    def _covered(self, position: int) -> int:
        return sum(piece.before(position) for piece in self.pieces)

    def _first_gap(self) -> int:
        """The lowest position that no piece covers."""
        candidates = range(self._covered(self._count) + 1)
        return bisect_left(candidates, True, key=lambda at: self._covered(at + 1) <= at)

    def _prepare(self) -> Job[None]:
        for piece in self.pieces:
            yield from piece.prepare()
        yield from _check_overlap([piece for piece in self.pieces if isinstance(piece, Box)])


def _check_overlap(boxes: Sequence[Box]) -> Job[None]:
    import numpy as np

    starts = np.array([box.corner for box in boxes], np.int64)
    stops = starts + np.array([box.values.shape for box in boxes], np.int64)
    for index in range(1, len(boxes)):
        shared = np.maximum(starts[:index], starts[index]) < np.minimum(stops[:index], stops[index])
        if shared.all(axis=1).any():
            raise UnreadableError("two of its slices overlap")
        yield Progress("Checking slices", index, len(boxes))
