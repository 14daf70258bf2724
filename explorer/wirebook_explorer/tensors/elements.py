"""A tensor's elements in row-major order, however they are stored."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from functools import partial
from operator import add
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.source import Slice

CHUNK_WORDS = 2**17
CHUNK_STRINGS = 2**11
"""How many elements make a few milliseconds of work."""

PREVIEW_STRING_BYTES = 256


class UnreadableError(Exception):
    """The stored elements contradict themselves. The message is a lower-case clause."""


class Chunk(NamedTuple):
    """The elements `start..stop` of `elements`, each standing for `repeat` of the tensor's."""

    elements: Elements
    start: int
    stop: int
    position: Callable[[int], int]
    """From an index within the chunk to the first index that it has in the tensor."""
    repeat: int = 1


class Elements(ABC):
    """Only `first` may be called before `prepare` has finished."""

    width = 0
    """Bytes in a word; zero for strings, which are read through `locate`."""

    @property
    @abstractmethod
    def count(self) -> int:
        """How many can be read, which may not be how many the tensor should have."""

    @property
    def varying(self) -> int:
        """How many leading elements may differ. All later ones repeat the last of these."""
        return self.count

    @property
    def is_ready(self) -> bool:
        """Whether there is nothing left to prepare."""
        return True

    def prepare(self) -> Job[None]:
        """Make whatever index random access needs. Raises UnreadableError."""
        yield from ()

    @abstractmethod
    def locate(self, index: int) -> Slice | None:
        """The bytes that hold an element, or None when it is implied: zero, or the empty string."""

    def read(self, start: int, stop: int) -> bytes:
        """The words of the elements `start..stop`, end to end."""
        raise TypeError("Strings have no words.")

    def string(self, index: int, longest: int | None = None) -> bytes:
        found = self.locate(index)
        return found.read(0, found.size if longest is None else longest) if found else b""

    def first(self, count: int) -> list[bytes] | None:
        """For a preview: the first words, or the first strings cut short. None if that is slow."""
        if not self.is_ready:
            return None
        count = min(count, self.count)
        if self.width:
            return split(self.read(0, count), self.width)
        return [self.string(index, PREVIEW_STRING_BYTES) for index in range(count)]

    def chunks(self, count: int) -> Iterator[Chunk]:
        """The first `count` elements in any order, with no repeated value expanded."""
        varying = min(self.varying, count)
        for start, stop in self.steps(varying):
            yield Chunk(self, start, stop, partial(add, start))
        if count > varying:
            yield Chunk(self, varying, varying + 1, partial(add, varying), count - varying)

    def steps(self, count: int) -> Iterator[tuple[int, int]]:
        """The first `count` indexes, as the start and stop of ranges that are quick to read."""
        step = CHUNK_WORDS if self.width else CHUNK_STRINGS
        return ((start, min(start + step, count)) for start in range(0, count, step))


def split(words: bytes, width: int) -> list[bytes]:
    return [words[start : start + width] for start in range(0, len(words), width)]


class Filled(Elements):
    """A short list whose last element repeats up to `count`. An empty one stands for zeros."""

    def __init__(self, stored: Elements, count: int) -> None:
        self.stored, self.width, self._count = stored, stored.width, count

    @property
    def count(self) -> int:
        return max(self._count, self.stored.count)

    @property
    def varying(self) -> int:
        return min(self.count, max(self.stored.count, 1))

    @property
    def is_ready(self) -> bool:
        return self.stored.is_ready

    def prepare(self) -> Job[None]:
        return self.stored.prepare()

    def locate(self, index: int) -> Slice | None:
        stored = self.stored.count
        return self.stored.locate(min(index, stored - 1)) if stored else None

    def read(self, start: int, stop: int) -> bytes:
        stored = self.stored.count
        words = self.stored.read(start, min(stop, stored)) if start < stored else b""
        if stop <= stored:
            return words
        last = self.stored.read(stored - 1, stored) if stored else bytes(self.width)
        return words + last * (stop - max(start, stored))

    def first(self, count: int) -> list[bytes] | None:
        count = min(count, self._count)
        found = self.stored.first(count)
        if found is None:
            return None
        last = found[-1] if found else bytes(self.width)
        return found + [last] * (count - len(found))
