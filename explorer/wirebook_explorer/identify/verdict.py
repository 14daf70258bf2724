"""From the best readings of a file to a `File`, with the reasons for the user."""

from __future__ import annotations

from typing import Any

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import counted, listed_briefly
from wirebook_explorer.framing.base import Content, Framing
from wirebook_explorer.framing.bundle import BundleIndex
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.framing.unchecked import UncheckedStream
from wirebook_explorer.identify import criteria
from wirebook_explorer.identify.candidates import Candidate
from wirebook_explorer.identify.files import File, MessageFile, Rival, StreamFile, TableFile
from wirebook_explorer.identify.readings import Reader, Reading
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.values import is_text

_NEIGHBOURS_EXPLAINED = 3
_TEXT_SAMPLE_BYTES = 256


def make_file(stored: Source, tied: list[Reading], rejected: list[Reading], reader: Reader) -> File:
    """`tied` are the best readings by content, and `rejected` those that failed a requirement."""
    tied = _one_for_each_name(tied)
    best, *rivals = criteria.best_of(tied, criteria.TIE_BREAKS)
    candidate = best.candidate
    if best.request.choice and not isinstance(candidate.records, BundleIndex):
        best, reasons = _as_chosen(best, reader)
        rivals = [
            rival
            for rival in rivals
            if rival.candidate is not candidate and not rival.candidate.named
        ]
        tied = [best]
    else:
        reasons = [*_why(best), *_why_tied(best, tied, rivals), *_why_not(best, rejected)]
    format = best.format or _format_of_framing(candidate, reader)
    common: dict[str, Any] = {
        "stored": stored,
        "source": candidate.source,
        "unwrapped": candidate.layers,
        "format": format,
        "message": best.type,
        "alternatives": list(dict.fromkeys(r.name for r in tied if r.name != best.name)),
        "rivals": [_as_rival(rival) for rival in rivals],
        "reasons": [*(each.note or each.layer.reason for each in candidate.layers), *reasons],
        "found": _broken_rules(best),
    }
    if isinstance(candidate.records, BundleIndex):
        return TableFile(**common, table=candidate.records)
    if candidate.records is None:
        return MessageFile(**common)
    content = Content(
        best.type, bool(best.type) or _holds_protobuf(best), bool(format and format.grows)
    )
    stream = _reopened(candidate, candidate.records, content)
    common["source"] = stream.source
    wider = _wider_message(best)
    return StreamFile(**common, stream=stream, holds_protobuf=content.is_protobuf, wider=wider)


def _wider_message(reading: Reading) -> Message | None:
    """Another message that the records may be, with all the fields of theirs and more."""
    if not reading.type or not reading.format:
        return None

    def layout(message: Message) -> set[tuple[object, ...]]:
        return {(f.number, f.kind, f.type_name, f.repeated) for f in message.fields}

    choice, messages = reading.request.choice, reading.type.schema.messages
    allowed = choice.types if choice else [messages[name] for name in reading.format.messages]
    return next((other for other in allowed if layout(other) > layout(reading.type)), None)


def _one_for_each_name(readings: list[Reading]) -> list[Reading]:
    """A format lists its likeliest message first, so its own messages do not rival each other."""
    first: dict[tuple[object, ...], Reading] = {}
    for reading in readings:
        first.setdefault((reading.name, *_layer_names(reading)), reading)
    return list(first.values())


def _as_chosen(best: Reading, reader: Reader) -> tuple[Reading, list[str]]:
    """The best reading's layers, with the type that the user asked for whether it fits or not."""
    choice, candidate = best.request.choice, best.candidate
    assert choice
    if not choice.types:
        untyped = reader.schemaless(candidate)
        untyped.format = choice.format
        return untyped, ["Read without a schema, as asked."]
    if best.type is None:
        best = criteria.ranked(reader.typed(candidate))[0]
    reasons = [
        f"Read as {choice.format.title if choice.format else _full_name(best.type)}, as asked."
    ]
    objection = best.evidence.lack or criteria.first_objection(best, criteria.FIT_REQUIREMENTS)
    if objection and any(
        start < end for start, end in candidate.filled_records or candidate.messages
    ):
        reasons.append(f"It may be something else: {objection}.")
        if choice.format and choice.format.any_payload:
            best = reader.schemaless(candidate)
            best.format = choice.format
    return best, reasons


def _format_of_framing(candidate: Candidate, reader: Reader) -> Format | None:
    """Checksummed records make a file a format even when nothing is known of what they hold."""
    if not isinstance(candidate.records, RecordStream) or not candidate.records.has_checksums:
        return None
    formats = reader.formats_in("tfrecord")
    named = [
        f for f in formats if not candidate.first_records and f.matches_name(candidate.source.name)
    ]
    return next(iter(named + [format for format in formats if format.any_payload]), None)


def _holds_protobuf(reading: Reading) -> bool:
    """Of a stream without a type. Short text often parses, so records of text are not messages."""
    candidate = reading.candidate
    assert isinstance(candidate.records, RecordStream)
    if reading.request.choice and isinstance(candidate.records, UncheckedStream):
        return True
    filled, messages = candidate.filled_records, candidate.messages
    starts = [
        candidate.source.read(start, min(end - start, _TEXT_SAMPLE_BYTES)) for start, end in filled
    ]
    if filled and all(is_text(start, whole=False) and start[:1] != b"\n" for start in starts):
        return False
    # Where a checksum matches, a record that does not parse is not a damaged message.
    may_be_damaged = bool(messages) and not candidate.records.has_checksums
    return len(messages) == len(filled) or may_be_damaged


def _reopened(candidate: Candidate, stream: RecordStream, content: Content) -> RecordStream:
    """The stream read afresh, where knowing its content changes what its first records come to."""
    framing = candidate.layers[-1].layer
    if isinstance(framing, Framing):
        stream = framing.open(stream.source, content)
    stream.head(len(candidate.first_records) + 1)
    return stream


def _broken_rules(reading: Reading) -> list[Problem]:
    return [
        Problem.at(
            reading.candidate.source,
            fault.offset,
            "breaks-rule",
            f"This part of the file looks damaged: {fault.reason}.",
            severity="warning" if reading.request.choice else "error",
        )
        for fault in reading.evidence.faults
        if fault.is_rule
    ]


def _why(reading: Reading) -> list[str]:
    candidate, evidence, name = reading.candidate, reading.evidence, _full_name(reading.type)
    if isinstance(candidate.records, BundleIndex):
        return []
    if reading.type is None:
        if candidate.records is None:
            return ["It fits no known format, so fields go by number and types are guesses."]
        if not candidate.first_records:
            return ["It holds no whole record."]
        if not _holds_protobuf(reading):
            return ["Its records are not protobuf, so they are shown as they are."]
        return ["Its records fit no known message, so fields go by number and types are guesses."]
    if candidate.named:
        how = (
            "Its header says that it is a"
            if candidate.is_declared
            else "Its field names are those of"
        )
        return [f"{how} {name}."]
    compared = counted(evidence.known, "field was", "fields were")
    why = f"Its fields are those of {name}: {compared} compared"
    if evidence.faults:
        why += f", with {counted(len(evidence.faults), 'fault')}"
    elif reading.format and reading.format.rules:
        why += f", and the rules for {reading.format.title} hold"
    if evidence.unknown:
        why += f". It also has {counted(evidence.unknown, 'unknown field')}"
    return [f"{why}."]


def _why_tied(best: Reading, tied: list[Reading], rivals: list[Reading]) -> list[str]:
    others = [reading for reading in tied if reading is not best]
    if not others:
        return []
    titles = listed_briefly((_as_rival(other).title for other in others), 5)
    if rivals:
        return [f"It ties with {titles}: the bytes are identical, so say which is meant."]
    decider = next(
        each for each in criteria.TIE_BREAKS if len(criteria.best_of(tied, [each])) < len(tied)
    )
    return [f"It would be identical as {titles}. {decider.name} decided."]


def _why_not(best: Reading, rejected: list[Reading]) -> list[str]:
    """For the formats that the file's name suggests and, if it is none, those that came nearest."""
    name = best.candidate.source.name
    own_closeness = best.format.matches_name(name) if best.format else 0
    nearest: dict[str, tuple[int, int, Reading]] = {}
    for reading in rejected:
        format, known = reading.format, reading.evidence.known
        if not format or reading.candidate is not best.candidate or not best.candidate.messages:
            continue
        closeness = format.matches_name(name)
        if format is not best.format and (closeness > own_closeness or (known and not best.type)):
            nearest.setdefault(format.title, (closeness, known, reading))
    titles = sorted(nearest, key=lambda title: nearest[title][:2], reverse=True)
    return [
        f"Not {title}: {criteria.objection(nearest[title][2])}."
        for title in titles[:_NEIGHBOURS_EXPLAINED]
    ]


def _as_rival(reading: Reading) -> Rival:
    return Rival.of(reading.name, reading.format, _layer_names(reading))


def _full_name(type: Message | None) -> str:
    return type.full_name if type else ""


def _layer_names(reading: Reading) -> list[str]:
    return [each.layer.name for each in reading.candidate.layers]
