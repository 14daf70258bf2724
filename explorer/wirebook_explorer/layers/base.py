"""What a layer is: something around a message that can be recognised, undone and written."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.text.parser import Parsed


class Likelihood(IntEnum):
    """How strongly a file's start suggests a layer, before anything inside has been looked at."""

    DOUBTFUL = 1
    POSSIBLE = 2
    LIKELY = 3
    CERTAIN = 4
    """A signature or a checksum leaves no doubt, so no other reading is tried."""


class Layer(ABC):
    name: str
    """What `--layers` takes and `inspect` prints."""
    reason: str
    """A sentence that tells the user that their file has this layer."""
    is_repair: bool = False
    """Whether a file that has this layer is damaged by it."""
    is_written: bool = True
    """Whether Wirebook can put it around messages."""


@dataclass
class Unwrapped:
    """What is left when one layer has been undone."""

    layer: Layer
    source: Source
    problems: Iterable[Problem] = ()
    """Those of the layer itself. More may appear as `source` is read."""
    facts: Mapping[str, object] = field(default_factory=dict)
    """What a prefix says, by the keys that a summary uses."""
    note: str = ""
    """The same as a sentence, in place of the layer's `reason`."""
    message_name: str = ""
    """The short name that a prefix gives to the message inside."""
    likelihood: Likelihood = Likelihood.POSSIBLE


class Wrapper(Layer):
    """Bytes around other bytes: compression, or a prefix."""

    @abstractmethod
    def recognise(self, source: Source, head: bytes) -> Likelihood | None:
        """`head` is the source's first few kilobytes."""

    @abstractmethod
    def unwrap(self, source: Source) -> Unwrapped:
        """Any source will do: one that is not wrapped in this way gets a problem."""

    def wrap(
        self, chunks: Iterable[bytes], type: Message | None, like: Source | None
    ) -> Iterator[bytes]:
        """Put it around some bytes, which hold messages of `type`.

        `like` had this layer, and its header and settings are kept.
        """
        raise NotImplementedError(self.name)


class Spelling(Layer):
    """A message written as text: its bytes in some alphabet, or its fields by name."""

    names_fields: bool = False
    """Whether it spells fields. Then the bytes are a message, with no further layer inside."""

    @abstractmethod
    def recognise(self, head: str) -> Likelihood | None:
        """`head` is the text's first few thousand characters."""

    @abstractmethod
    def read(self, text: str, type: Message | None) -> Parsed:
        """Any text will do: one that is not spelt in this way gets a mistake."""

    @abstractmethod
    def write(self, data: bytes, type: Message | None, like: str = "") -> str:
        """In the style of `like`, an earlier text, without a final newline. Raises InputError."""

    def joined(self, texts: Sequence[str]) -> str | None:
        """Several messages in one text, as `records` divides it. None if it can hold only one."""
        return None

    def types_for(self, text: str, known: Sequence[Message]) -> Sequence[Message | None]:
        """Those of the `known` types that are worth trying. None reads the text without one."""
        return [None]

    def declared_type(self, text: str) -> str | None:
        """The name that the text itself gives to its message."""
        return None

    def records(self, text: str) -> list[tuple[int, str]] | None:
        """If the text holds several messages: each one's count of lines before it, and its text."""
        return None
