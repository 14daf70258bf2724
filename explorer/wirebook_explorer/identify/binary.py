"""Identifying bytes that need no more unwrapping: a table, a stream of records, or one message."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from wirebook_explorer.core.limits import PROBE_FALSE_STARTS, PROBE_SALVAGE_BYTES
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.framing.delimited import DelimitedStream
from wirebook_explorer.framing.grpc import GrpcStream
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.framing.unchecked import UncheckedStream
from wirebook_explorer.identify import schemaless
from wirebook_explorer.identify.files import SCHEMALESS, File
from wirebook_explorer.identify.payloads import Messages
from wirebook_explorer.identify.probe import Probe
from wirebook_explorer.identify.remains import weigh_remains
from wirebook_explorer.identify.rules import SOUND_FIELDS_PER_FAULT
from wirebook_explorer.identify.verdict import (
    LensCheck,
    Ranges,
    Verdict,
    is_telling,
    weigh_formats,
    weigh_messages,
)
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message, Schema

_Framed: TypeAlias = Sequence[tuple[RecordStream, Verdict]]

_PLAIN_FRAMINGS = (GrpcStream, DelimitedStream)
_RECORDS_PROBED = 16
_RECORDS_SOUGHT, _RECORDS_DESPITE_DAMAGE = 512, 6
_FRAMING_REASONS = {
    "tfrecord": "The file is framed as records whose lengths match their CRC-32C checksums.",
    "grpc": "The file is framed as gRPC messages, each behind a flag byte and a length.",
    "delimited": "The file is a stream of messages, each behind its length as a varint.",
}


@dataclass(frozen=True)
class Choice:
    """What the user said the file is. With neither, it is to be read without a schema."""

    format: Format | None = None
    message: Message | None = None


@dataclass(frozen=True)
class Judge:
    schema: Schema
    check: LensCheck
    choice: Choice | None

    def formats(self, container: str) -> list[Format]:
        return [f for f in self.schema.formats.values() if f.container == container]

    def as_checksummed(self, stream: RecordStream) -> File:
        """The framing is beyond doubt, so only the records' type is in question."""
        source, records = stream.source, stream.head(_RECORDS_PROBED)
        formats = self.formats("tfrecord")
        if self.choice or not formats:
            verdict = self.weigh(source, records, formats)
        else:
            verdict = weigh_formats(self.schema, formats, source, records, self.check)
        if verdict.format is None:
            named = [f for f in formats if not records and f.matches_name(source.name)]
            verdict.format = next(iter(named + [f for f in formats if f.any_payload]), None)
            verdict.alternatives = verdict.alternatives if verdict.fit else []
            if not records:
                verdict.reasons = ["No record is intact, so only the name hints at their type."]
        return self.file(source, verdict, stream)

    def as_messages(self, source: Source) -> File | None:
        """Sound readings come before damaged ones, and known types before none."""
        whole = self.weigh(source, [(0, source.size)])
        if whole.is_clean:
            return self.file(source, whole)
        streams = [kind(source) for kind in _PLAIN_FRAMINGS if kind.detect(source)]
        framed = [(s, self.weigh(s.source, s.head(_RECORDS_PROBED))) for s in streams]
        return (
            self._as_sound_stream(source, whole, framed)
            or self._as_damaged_message(source, whole)
            or self._as_damaged_stream(source)
            or self._as_doubtful_stream(source, framed)
            or self._as_doubtful_message(source, whole)
            or self._as_resumed_stream(source)
            or (self.file(source, whole) if schemaless.is_damaged_protobuf(source) else None)
        )

    def _as_sound_stream(self, source: Source, whole: Verdict, framed: _Framed) -> File | None:
        for stream, verdict in framed:
            if verdict.is_clean and (stream.count > 1 or not whole.qualifies):
                return self.file(source, verdict, stream)
        return None

    def _as_damaged_message(self, source: Source, whole: Verdict) -> File | None:
        if not (whole.fit and whole.qualifies):
            return None
        # A wrapper that has lost its framing looks like a faulty one of what it wraps.
        named = [f for f in self.formats("message") if is_telling(source.name, f)]
        is_suspect = len(whole.fit.faults) > 1 and whole.format not in named
        return self.file(source, (is_suspect and self._remains(source, whole, named)) or whole)

    def _as_damaged_stream(self, source: Source) -> File | None:
        """The frames do not chain, or the first is cut, but what it holds is unmistakable."""
        for kind in _PLAIN_FRAMINGS:
            if first := kind.declared_payload(source, 0):
                verdict = self.weigh(source, [(first[0], source.available(first[1]))])
                if (fit := verdict.fit) and fit.qualifies and fit.sound >= SOUND_FIELDS_PER_FAULT:
                    return self.file(source, verdict, kind(source))
        return None

    def _as_doubtful_stream(self, source: Source, framed: _Framed) -> File | None:
        for stream, verdict in framed:
            if _holds_protobuf(stream) and not schemaless.parses(source, 0, source.size):
                resumed = None if verdict.fit else self._as_resumed_stream(source)
                return (
                    resumed if resumed and resumed.message else self.file(source, verdict, stream)
                )
        return None

    def _as_doubtful_message(self, source: Source, whole: Verdict) -> File | None:
        if whole.format or self.choice:
            return self.file(source, whole)
        if remains := self._remains(source, whole, self.formats("message")):
            return self.file(source, remains)
        return self.file(source, whole) if schemaless.parses(source, 0, source.size) else None

    def _as_resumed_stream(self, source: Source) -> File | None:
        """Some of its first frames are damaged, but there is a way on to many sound ones."""
        for kind in _PLAIN_FRAMINGS:
            stream = kind(source, Messages(None, PROBE_SALVAGE_BYTES, PROBE_FALSE_STARTS))
            sound = _that_parse(stream.source, stream.head(_RECORDS_SOUGHT))
            if len(sound) >= _RECORDS_DESPITE_DAMAGE and _is_mostly(stream, sound):
                verdict = self._weigh_sound_half(stream.source, sound[:_RECORDS_PROBED])
                return self.file(source, verdict, stream)
        return None

    def _weigh_sound_half(self, source: Source, records: Ranges) -> Verdict:
        """Damage in one place spares the earlier records or the later."""
        middle = len(records) // 2
        later = self.weigh(source, records[middle:])
        return later if later.is_clean else self.weigh(source, records[:middle])

    def _remains(self, source: Source, whole: Verdict, formats: list[Format]) -> Verdict | None:
        fits = {format.id: whole.tried.get(format.id, []) for format in formats}
        return weigh_remains(self.schema, fits, source, self.check)

    def weigh(self, source: Source, ranges: Ranges, framed: list[Format] | None = None) -> Verdict:
        if self.choice:
            return self._obey(self.choice, source, ranges, framed or [])
        if not self.schema.formats:
            return weigh_messages(self.schema, source, ranges)
        return weigh_formats(self.schema, self.formats("message"), source, ranges, self.check)

    def file(self, source: Source, verdict: Verdict, stream: RecordStream | None = None) -> File:
        """A stream's own source may be `source` with its messages decompressed."""
        format, fit, outer = verdict.format, verdict.fit, source
        source = source if stream is None else stream.source
        file = File(source, format.id if format else SCHEMALESS, format, fit.type if fit else None)
        file.alternatives, file.reasons = verdict.alternatives, verdict.reasons
        if not fit and not self.choice and (stream is None or stream.count):
            what = "Its records fit no known message" if stream else "It fits no known format"
            file.reasons.insert(0, f"{what}, so fields go by number and types are guesses.")
        if stream is not None:
            stream = _for_good(stream, format, file.message)
            file.stream = stream
            file.layers = [stream.layer, *([source.layer or ""] if source is not outer else [])]
            file.reasons.insert(0, _FRAMING_REASONS[stream.layer])
        for fault in fit.faults if fit else ():
            if fault.is_rule:
                text = f"This part of the file looks damaged: {fault.reason}."
                problem = Problem.at(source, fault.offset, "breaks-rule", text)
                problem.severity = "warning" if self.choice else "error"
                file.found.add(problem)
        return file

    def _obey(
        self, choice: Choice, source: Source, ranges: Ranges, framed: list[Format]
    ) -> Verdict:
        format = choice.format
        names = format.messages if format else [choice.message.full_name] if choice.message else []
        if not names:
            return Verdict(reasons=["Read without a schema, as asked."])
        if format is None:
            declaring = (f for f in [*framed, *self.formats("message")] if names[0] in f.messages)
            format = next(declaring, None)
            if format and format not in framed and any(f.any_payload for f in framed):
                format = None
        fits = (Probe(source, self.schema.messages[name]).run(ranges) for name in names)
        fit = min(fits, key=lambda fit: fit.rank)
        reasons = [f"Read as {format.title if choice.format and format else names[0]}, as asked."]
        if fit.objection and any(end > start for start, end in ranges):
            reasons.append(f"It may be something else: {fit.objection}.")
            if choice.format and choice.format.any_payload:
                return Verdict(format, None, [], reasons)
        return Verdict(format, fit, [], reasons)


def _for_good(stream: RecordStream, format: Format | None, type: Message | None) -> RecordStream:
    """The stream read afresh, where its format or type changes what its first records come to."""
    if isinstance(stream, UncheckedStream):
        stream = stream.__class__(stream.source, Messages(type))
    elif format and format.grows and stream.problems:
        stream = stream.__class__(stream.source)
    stream.grows = bool(format and format.grows)
    stream.head(_RECORDS_PROBED)
    return stream


def _holds_protobuf(stream: RecordStream) -> bool:
    records = stream.head(_RECORDS_PROBED)
    filled = [(start, end) for start, end in records if end > start]
    enough = 1 if isinstance(stream, GrpcStream) else max(2, len(records) // 2)
    return len(filled) >= enough and _that_parse(stream.source, filled) == filled


def _is_mostly(stream: RecordStream, sound: Ranges) -> bool:
    """Anything long enough has a few frames in it by chance, but not one after another."""
    passed = stream.part(stream.part_count - 1).end
    gaps, size = stream.part_count - stream.count, sum(end - start for start, end in sound)
    return gaps <= len(sound) // _RECORDS_DESPITE_DAMAGE and 2 * size >= passed


def _that_parse(source: Source, records: Ranges) -> Ranges:
    return [(s, e) for s, e in records if s < e and schemaless.parses(source, s, e)]
