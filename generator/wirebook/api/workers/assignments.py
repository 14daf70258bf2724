"""A partition as another process receives it, reads it, and reports on it.

That process knows nothing of what comes before the partition. So it guesses where the first record
begins and numbers records from 0, and the report says all that is needed to check and mend that.
"""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, NamedTuple

from wirebook_explorer.core.jobs import Job, finish
from wirebook_explorer.core.problems import (
    InputError,
    Problem,
    Problems,
    TransferError,
    only_counted,
)
from wirebook_explorer.core.source import Fault, Source
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.extents import Extent, Headway
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.identify.registry import LAYERS
from wirebook_explorer.layers.base import Unwrapped
from wirebook_explorer.rows.shards import Task
from wirebook_explorer.schema import serialization
from wirebook_explorer.schema.model import Message, Schema
from wirebook_explorer.wire.validate import Validator


class ReadAs(NamedTuple):
    """How a file is being read, by name."""

    layers: list[str]
    format: str | None
    message: str | None
    wider: str | None = None
    holds_protobuf: bool = True

    @classmethod
    def of(cls, file: File) -> ReadAs:
        common = cls(file.layers, file.format.id if file.format else None, _name(file.message))
        if not isinstance(file, StreamFile):
            return common
        return common._replace(wider=_name(file.wider), holds_protobuf=file.holds_protobuf)


class Assignment(NamedTuple):
    source: Source
    read_as: ReadAs
    options: tuple[str | None, str | Sequence[str] | None]
    """The user's `--as` and `--layers`."""
    extent: Extent
    must_search: bool
    """Whether the extent's start is only where to look for a record from."""
    task: Task[Any]
    checks: bool


class Suspect(NamedTuple):
    """A record in which checking found something wrong."""

    message: str | None
    start: int
    end: int
    number: int
    """Counted within its partition."""


@dataclass
class Report:
    value: Any
    start: int
    """Where reading began."""
    assumed: ReadAs
    has_widened: bool
    headway: Headway | None
    """None unless the file is a stream."""
    problems: list[Problem] = field(default_factory=list)
    """Of a whole file, those of its content. Of part of one, counts beyond the suspects'."""
    suspects: list[Suspect] = field(default_factory=list)


class _Witness(Validator):
    """Notes which records to check again in their turn, where it is known what came before.

    Only there can a problem have its record's number, or a warning be given once for a file.
    """

    def __init__(self, source: Source, first_record: int) -> None:
        super().__init__(source, Problems())
        self._first_record, self._listed = first_record, Problems()
        self.suspects: list[Suspect] = []
        self.others: list[Problem] = []

    def check(self, type: Message | None, start: int, end: int, path: str = "") -> Job[None]:
        """`path` is a record's, as in `[12]`."""
        self.problems, warnings = Problems(), len(self._warned)
        yield from super().check(type, start, end, path)
        if len(self._warned) > warnings or any(map(self._listed.would_list, self.problems)):
            self._listed.absorb(self.problems)
            number = int(path[1:-1]) - self._first_record
            self.suspects.append(Suspect(_name(type), start, end, number))
        elif self.problems:
            self.others = only_counted([*self.others, *self.problems])


def packed(schema: Schema) -> bytes:
    return pickle.dumps((serialization.dumps(schema), schema.descriptors))


def carry_out(packed_schema: bytes, assignment: bytes) -> Report | Fault | TransferError | None:
    """None leaves it to the process that asked, which will also meet any mistake in its turn."""
    asked: Assignment = pickle.loads(assignment)
    try:
        report = _read(_unpacked(packed_schema), asked)
    except InputError:
        report = None
    except TransferError as error:
        return error
    return asked.source.fault or report


@lru_cache(maxsize=4)
def _unpacked(schema: bytes) -> Schema:
    return serialization.loads(*pickle.loads(schema))


def _read(schema: Schema, asked: Assignment) -> Report | None:
    if (file := _opened(schema, asked)) is None or ReadAs.of(file) != asked.read_as:
        return None
    witness = None if asked.extent.is_whole else _Witness(file.source, file.first_record)
    value = finish(asked.task(file, (witness or file.start_checking()) if asked.checks else None))
    if asked.checks:
        finish(file.check_layers())
    report = Report(value, 0, asked.read_as, ReadAs.of(file) != asked.read_as, None)
    if isinstance(file, StreamFile):
        headway = file.stream.headway
        report.start = file.stream.extent.start
        report.headway = headway._replace(problems=list(headway.problems))
    if witness:
        return replace(report, problems=witness.others, suspects=witness.suspects)
    return replace(report, problems=file.content_problems)


def _opened(schema: Schema, asked: Assignment) -> File | None:
    """A whole file is identified again. One that is divided has no layer but its framing."""
    source, read_as, extent = asked.source, asked.read_as, asked.extent
    format = schema.formats.get(read_as.format or "")
    message, wider = (schema.messages.get(name or "") for name in (read_as.message, read_as.wider))
    if extent.is_whole:
        file = open_sources(schema, [source], *asked.options).file
        if not isinstance(file, StreamFile):
            return file
    else:
        framing = LAYERS[read_as.layers[0]]
        assert isinstance(framing, Framing)
        stream = framing.open(source, Content(message, grows=bool(format and format.grows)))
        stop = extent.stop or source.size
        source.expect(extent.start, stop)
        start = stream.likely_start(extent.start, stop) if asked.must_search else extent.start
        if start is None:
            return None
        extent, layers = extent._replace(start=start), [Unwrapped(framing, source)]
        file = StreamFile(
            stored=source, source=source, unwrapped=layers, stream=stream, holds_protobuf=True
        )
    file.format, file.message, file.wider = format, message, wider
    file.holds_protobuf = read_as.holds_protobuf
    return file.within(extent)


def _name(message: Message | None) -> str | None:
    return message.full_name if message else None
