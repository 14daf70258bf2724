"""A file once it is identified, and the folder of files it was opened with."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from wirebook_explorer.core.jobs import Job, Progress, T, finish
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message, Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.prototext import quoted
from wirebook_explorer.wire.validate import Validator

if TYPE_CHECKING:
    from wirebook_explorer.framing.bundle import BundleIndex
    from wirebook_explorer.framing.records import RecordStream
    from wirebook_explorer.layers.compression import CompressedSource

SCHEMALESS = "protobuf"
UNKNOWN = "unknown"
_RECORDS_PER_STEP = 128


class Located(NamedTuple):
    """Where one message lies."""

    label: str
    """Which record or entry it is; empty for a file's only message."""
    source: Source
    type: Message | None
    start: int
    end: int


@dataclass(eq=False)
class File:
    source: Source
    """The innermost bytes, after decompression and text decoding. Every Place refers to them."""
    format_id: str = UNKNOWN
    format: Format | None = None
    """None when no declared format is involved, even if `message` is known."""
    message: Message | None = None
    """The root or record message."""
    layers: list[str] = field(default_factory=list)
    alternatives: list[str] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    stream: RecordStream | None = None
    bundle: BundleIndex | None = None
    compressed: list[CompressedSource] = field(default_factory=list)
    found: Problems = field(default_factory=Problems)
    """Problems other than its containers' own."""
    counted_elsewhere: int | None = None
    """Its intact records, when another process has read and checked them all."""

    @property
    def name(self) -> str:
        return self.source.name

    @property
    def title(self) -> str:
        """What it is, for people."""
        if self.format:
            return self.format.title
        if self.message:
            return self.message.name
        return "Protobuf, no schema" if self.format_id == SCHEMALESS else "Not recognised"

    @property
    def problems(self) -> Iterator[Problem]:
        """Everything found so far."""
        for container in (*self.compressed, self.stream, self.bundle):
            if container is not None:
                yield from container.problems
        yield from self.found

    @property
    def record_count(self) -> int | None:
        """Intact records found so far; None unless it is a stream."""
        if self.stream is None or self.counted_elsewhere is not None:
            return self.counted_elsewhere
        return self.stream.count

    @cached_property
    def root(self) -> Node:
        """The message; of a stream, the first."""
        assert self.message, self.name
        if self.stream is None:
            return Node.over(self.source, self.message)
        return Node.over(self.source, self.message, *[*self.stream.head(1), (0, 0)][0])

    @cached_property
    def validator(self) -> Validator:
        return Validator(self.source, self.found)

    def messages(self) -> Iterator[Located | Progress]:
        """Its one message, its intact records as they are found, or its bundle's values."""
        if self.stream is not None:
            done, indexing = 0, self.stream.index()
            while (progress := next(indexing, None)) or done < self.stream.count:
                for index in range(done, done := self.stream.count):
                    if index % _RECORDS_PER_STEP == 0:
                        yield progress or Progress("Reading records", index, done)
                    start, end = self.stream.payload(index)
                    yield Located(f"record {index}", self.source, self.message, start, end)
        elif self.bundle is not None:
            for key, source, start, end in self.bundle.entries():
                label = f"key {quoted(key, as_text=True)}"
                yield Located(label, source, self.message_under(key), start, end)
        elif self.format_id != UNKNOWN:
            yield Located("", self.source, self.message, 0, self.source.size)

    def message_under(self, key: bytes) -> Message | None:
        """The type of a bundle's value: the empty key holds the header."""
        if not key and self.message and self.format and self.format.header:
            return self.message.schema.messages[self.format.header]
        return self.message

    def record(self, index: int) -> Node:
        assert self.stream is not None and self.message, self.name
        return Node.over(self.source, self.message, *self.stream.payload(index))

    def validate_record(self, index: int) -> None:
        """Add whatever is wrong inside one record's message to this file's problems."""
        finish(self._check_record(index))

    def validate_records(self) -> Job[None]:
        """The same for every record that is indexed."""
        count = self.stream.count if self.stream else 0
        for index in range(count):
            yield from self._check_record(index)
            if index % _RECORDS_PER_STEP == _RECORDS_PER_STEP - 1:
                yield Progress("Checking records", index, count)

    def _check_record(self, index: int) -> Job[None]:
        assert self.stream is not None, self.name
        return self.validator.check(self.message, *self.stream.payload(index), f"[{index}]")


class Folder:
    """Everything that was opened together. Files are identified only when asked for."""

    def __init__(
        self,
        schema: Schema,
        sources: Iterable[Source],
        identify: Callable[[Source], File],
        *,
        find_nearby: Callable[[str], Source | None] | None = None,
    ) -> None:
        self.schema = schema
        self.sources = {source.name: source for source in sorted(sources, key=lambda s: s.name)}
        self.identified: dict[str, File] = {}
        self._identify, self._find_nearby = identify, find_nearby
        self._nearby: dict[str, Source] = {}
        self.elsewhere: Callable[[Any, Sequence[File]], Job[list[Any]] | None] | None = None
        """Takes over `spread`, or declines with None."""

    @property
    def names(self) -> list[str]:
        return [*self.sources, *self._nearby]

    def source(self, name: str) -> Source:
        return self.sources.get(name) or self._nearby[name]

    def file(self, name: str) -> File:
        if name not in self.identified:
            self.identified[name] = self._identify(self.source(name))
        return self.identified[name]

    def like(self, file: File) -> list[File]:
        """The opened files of the same format and message as `file`, itself included, by name."""
        others = (self.file(name) for name in self.sources)
        return [f for f in others if (f.format_id, f.message) == (file.format_id, file.message)]

    def spread(self, work: Callable[[File], Job[T]], files: Sequence[File]) -> Job[list[T]]:
        """`work` on each file. The command line spreads it over the cores, so `work` must be a
        module-level function that reads and validates every record, and its result must pickle.
        """
        if self.elsewhere and (job := self.elsewhere(work, files)):
            return (yield from job)
        results = []
        for file in files:
            results.append((yield from work(file)))
        return results

    def beside(self, name: str, relative_path: str) -> Source | None:
        """A companion of the file `name`, such as a data shard, or None when it is missing.

        The path comes from a file, so it is untrusted: one that leaves that file's folder is
        never followed. Letter case is ignored when nothing matches exactly, and so are folders,
        because a browser's file picker flattens them.
        """
        if not is_inside(relative_path):
            return None
        relative_path = posixpath.normpath(relative_path.replace("\\", "/"))
        folder = posixpath.dirname(name)
        wanted = posixpath.join(folder, relative_path)
        if found := self.sources.get(wanted) or self._nearby.get(wanted):
            return found
        if self._find_nearby and (found := self._find_nearby(wanted)):
            return self._nearby.setdefault(found.name, found)
        by_folded_name = {key.casefold(): source for key, source in self.sources.items()}
        flattened = posixpath.join(folder, posixpath.basename(wanted))
        return by_folded_name.get(wanted.casefold()) or by_folded_name.get(flattened.casefold())


def is_inside(relative_path: str) -> bool:
    """Whether a path stays within the folder it is relative to, on any operating system."""
    path = posixpath.normpath(relative_path.replace("\\", "/"))
    escapes = path.startswith("/") or path.split("/")[0] in ("..", ".") or path[1:2] == ":"
    return not escapes and "\0" not in path
