"""What a framing is: a layer that divides bytes into records."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from wirebook_explorer.core.source import Place, Source
from wirebook_explorer.core.splices import Splice
from wirebook_explorer.layers.base import Layer, Likelihood
from wirebook_explorer.schema.model import Message

Records_co = TypeVar("Records_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Content:
    """What a stream is known to hold, once its file has been identified."""

    type: Message | None
    is_protobuf: bool = True
    """Only what a frame holds can show that its length is right, where there is no checksum."""
    grows: bool = False
    """Whether it may still be being written, which makes a cut last record a warning."""


class Framing(Layer, Generic[Records_co]):
    @abstractmethod
    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """`head` is the source's first few kilobytes."""

    @abstractmethod
    def open(self, source: Source, content: Content | None = None) -> Records_co:
        """Nothing is read yet. Without `content`, every length is taken on trust."""

    def write(self, records: Iterable[bytes]) -> bytes:
        """A table has keys as well as records, and so has a writer of its own."""
        raise NotImplementedError(self.name)

    def replacing(self, source: Source, index: int, place: Place, record: bytes) -> Splice:
        """What puts a new record in place of the one with this index, whose frame is at `place`."""
        return Splice(place.start, place.end, self.write([record]))
