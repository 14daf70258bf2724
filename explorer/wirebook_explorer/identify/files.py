"""A file once it is identified: one message, a stream of records, a table, or none of these."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import Problem, Problems, fault_of
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import listed
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.framing.bundle import BundleIndex
from wirebook_explorer.framing.extents import Extent, Headway
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.identify.request import SCHEMALESS
from wirebook_explorer.layers.base import Unwrapped
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.prototext import quoted
from wirebook_explorer.wire.scan import scan
from wirebook_explorer.wire.validate import Validator

UNKNOWN = "unknown"

_RECORDS_PER_STEP = 128
_RECORDS_LOOKED_AHEAD = 1024


class Located(NamedTuple):
    """Where one message lies."""

    label: str
    """Which record or entry it is; empty for a file's only message."""
    source: Source
    type: Message | None
    start: int
    end: int
    is_protobuf: bool = True
    """False for a record that is only bytes."""


class Rival(NamedTuple):
    """Another reading that is as good as the one in use, as the options that would choose it."""

    as_: str
    title: str
    layers: list[str]

    @classmethod
    def of(cls, as_: str, format: Format | None, layers: list[str]) -> Rival:
        inside = f" inside {listed(layers) or 'no layer'}" if as_ == SCHEMALESS else ""
        return cls(as_, format.title if format else as_ + inside, layers)


@dataclass(eq=False, kw_only=True)
class File(ABC):
    stored: Source
    """The file's own bytes."""
    source: Source
    """The innermost bytes, after decompression and text decoding. Every Place refers to them."""
    unwrapped: Sequence[Unwrapped] = ()
    """Its layers, outermost first."""
    format: Format | None = None
    """None when no declared format is involved, even if `message` is known."""
    message: Message | None = None
    """The root or record message."""
    alternatives: list[str] = field(default_factory=list)
    """Formats or messages that its content fits equally well."""
    rivals: list[Rival] = field(default_factory=list)
    """Those of them, and other layers, that not even its name can rule out."""
    reasons: list[str] = field(default_factory=list)
    found: list[Problem] = field(default_factory=list)
    """What identifying it found wrong."""
    _checked: Problems = field(default_factory=Problems)
    _checked_elsewhere: list[Problem] | None = None

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def format_id(self) -> str:
        return self.format.id if self.format else SCHEMALESS

    @property
    def title(self) -> str:
        """What it is, for people."""
        if self.format:
            return self.format.title
        return self.message.name if self.message else "Protobuf, no schema"

    @property
    def layers(self) -> list[str]:
        return [each.layer.name for each in self.unwrapped]

    @property
    def reading(self) -> Rival:
        """The way that it is read, to set beside its rivals."""
        name = self.format_id if self.format or not self.message else self.message.full_name
        return Rival.of(name, self.format, self.layers)

    @property
    def facts(self) -> dict[str, object]:
        """What its layers say about it, such as the id of its schema in a registry."""
        return {key: fact for each in self.unwrapped for key, fact in each.facts.items()}

    @property
    def problems(self) -> list[Problem]:
        """Everything found so far."""
        return [*fault_of(self.stored), *self.content_problems]

    @property
    def content_problems(self) -> list[Problem]:
        """Those of its layers and its messages. They may be set to what another process found."""
        if self._checked_elsewhere is not None:
            return self._checked_elsewhere
        of_layers = [problem for each in self.unwrapped for problem in each.problems]
        return [*of_layers, *self.found, *self._checked]

    @content_problems.setter
    def content_problems(self, problems: list[Problem]) -> None:
        self._checked_elsewhere = problems

    @property
    def first_record(self) -> int:
        """The number that its first record has in the whole file, if this is only part of one."""
        return 0

    @property
    def record_count(self) -> int | None:
        """Intact records found so far; None unless it is a stream."""
        return None

    @cached_property
    def root(self) -> Node:
        """Its first message, or an empty one if it has none. The type must be known."""
        assert self.message, self.name
        return Node.over(self.source, self.message, *self._first_range())

    def start_checking(self) -> Validator:
        """A validator for its messages, whose findings replace those of any earlier one."""
        self._checked, self._checked_elsewhere = Problems(), None
        return Validator(self.source, self._checked)

    def check_layers(self) -> Job[None]:
        """Read each layer to its end, where compressed data has its checksum."""
        for layer in self.unwrapped:
            yield from layer.source.measure()

    @abstractmethod
    def messages(self) -> Iterator[Located | Progress]:
        """Every message that survives, in order, as it is found."""

    def _first_range(self) -> tuple[int, int]:
        return 0, 0


class UnknownFile(File):
    """Not protobuf, or not recognisably so. Its one problem says what it may be instead."""

    @property
    def format_id(self) -> str:
        return UNKNOWN

    @property
    def title(self) -> str:
        return "Not recognised"

    def messages(self) -> Iterator[Located | Progress]:
        return iter(())


class MessageFile(File):
    def messages(self) -> Iterator[Located | Progress]:
        yield Located("", self.source, self.message, 0, self.source.size)

    def _first_range(self) -> tuple[int, int]:
        return 0, self.source.size


@dataclass(eq=False, kw_only=True)
class StreamFile(File):
    stream: RecordStream
    holds_protobuf: bool
    """Whether its records are messages. It is decided once, so that all are shown in one way."""
    wider: Message | None = None
    """Another message of its format, with every field of `message` and more, as SequenceExample
    has of Example. Only the first records chose `message`, so a later one may call for this."""
    is_lookalike: bool = False
    """Whether it was taken for the same as a file that is named like it, which has records."""
    read_in_parts: Headway | None = None
    """How far its framing has been read by copies from `within`, here or in other processes."""

    @property
    def is_empty(self) -> bool:
        """Whether identifying it found no record."""
        return not self.is_lookalike and not self.stream.count

    @property
    def layers(self) -> list[str]:
        """A call's messages may each be compressed, inside its framing."""
        is_expanded = self.source is not self.unwrapped[-1].source and self.source.layer
        return [*super().layers, *([self.source.layer or ""] if is_expanded else [])]

    @property
    def facts(self) -> dict[str, object]:
        return {**super().facts, **self._furthest.facts}

    @property
    def problems(self) -> list[Problem]:
        return [*self._furthest.problems, *super().problems]

    @property
    def record_count(self) -> int:
        return self._furthest.records

    @property
    def first_record(self) -> int:
        return self.stream.extent.first_record

    @property
    def _furthest(self) -> Headway:
        own = self.stream.headway
        return max(self.read_in_parts or own, own, key=lambda headway: headway.position)

    def within(self, extent: Extent) -> StreamFile:
        """A copy that reads the extent afresh; or itself, if it holds all its records in memory."""
        innermost = self.unwrapped[-1]
        if not isinstance(innermost.layer, Framing) or innermost.source is not self.source:
            return self
        return replace(self, stream=self.stream.within(extent), read_in_parts=None)

    def read_as(self, format: Format | None, message: Message | None) -> StreamFile:
        """The same records as another type, which is that of the shards beside it."""
        holds_protobuf = self.holds_protobuf or message is not None
        return replace(
            self, format=format, message=message, holds_protobuf=holds_protobuf, rivals=[]
        )

    def widen(self) -> None:
        """Read all the records as the `wider` message from now on, if there is one."""
        self.message, self.wider = self.wider or self.message, None
        self.__dict__.pop("root", None)

    def widen_for(self, records: Iterable[int]) -> bool:
        """Widen if any of these records has a field that only `wider` has, and say if it did."""
        if not self.wider or not self.message:
            return False
        added = {
            (field.number, field.wire_type)
            for field in self.wider.fields
            if field.number not in self.message.by_number
        }
        for index in records:
            spans, damage = scan(self.source, *self.stream.payload(index))
            if not damage and any(span[:2] in added for span in spans):
                self.widen()
                return True
        return False

    def record(self, index: int) -> Node:
        self.widen_for([index])
        assert self.message, self.name
        return Node.over(self.source, self.message, *self.stream.payload(index))

    def locate(self, index: int) -> Located:
        self.widen_for([index])
        start, end = self.stream.payload(index)
        is_protobuf = self.is_message(start, end)
        return Located(f"record {index}", self.source, self.message, start, end, is_protobuf)

    def is_message(self, start: int, end: int) -> bool:
        """Whether a record is shown as fields. Without a type, one that has none is only bytes."""
        if self.message or not self.holds_protobuf:
            return self.message is not None
        return start == end or guess.is_message(self.source, start, end)

    def messages(self) -> Iterator[Located | Progress]:
        if self.wider:
            self.widen_for(range(len(self.stream.head(_RECORDS_LOOKED_AHEAD))))
        done, indexing = 0, self.stream.index()
        while True:
            progress, count = next(indexing, None), self.stream.count
            if progress is None and done == count:
                return
            yield progress or Progress("Reading records", done, count)
            for index in range(done, count):
                if index % _RECORDS_PER_STEP == _RECORDS_PER_STEP - 1:
                    yield progress or Progress("Reading records", index, count)
                yield self.locate(index)
            done = count

    def _first_range(self) -> tuple[int, int]:
        return next(iter(self.stream.head(1)), (0, 0))


@dataclass(eq=False, kw_only=True)
class TableFile(File):
    """A checkpoint's index: messages under sorted keys."""

    table: BundleIndex

    @property
    def problems(self) -> list[Problem]:
        return [*self.table.problems, *super().problems]

    def message_under(self, key: bytes) -> Message | None:
        """The type of a value: the empty key holds the header."""
        if not key and self.message and self.format and self.format.header:
            return self.message.schema.messages[self.format.header]
        return self.message

    def messages(self) -> Iterator[Located | Progress]:
        for key, source, start, end in self.table.entries():
            label = f"key {quoted(key, as_text=True)}"
            yield Located(label, source, self.message_under(key), start, end)
