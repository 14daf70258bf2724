"""Pairing each candidate with the message types that it might hold."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

from wirebook_explorer.framing.bundle import BundleIndex
from wirebook_explorer.framing.records import RecordStream
from wirebook_explorer.identify.candidates import Candidate, Ranges
from wirebook_explorer.identify.evidence import Evidence, count_disorder, schemaless_evidence
from wirebook_explorer.identify.probe import Probe
from wirebook_explorer.identify.request import Request
from wirebook_explorer.schema.formats import Format
from wirebook_explorer.schema.model import Message, Schema
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import scan

LensCheck: TypeAlias = Callable[[Format, str, Node], bool]
"""Runs the check of that name in the format's lens."""

_FIELDS_PER_MESSAGE_RANKED = 2000
_FIELDS_THAT_SHORTLIST = 64


@dataclass(eq=False)
class Reading:
    """One answer to what a file is: its layers, and then its message."""

    candidate: Candidate
    request: Request
    format: Format | None
    type: Message | None
    """None reads it without a schema."""
    evidence: Evidence

    @property
    def name(self) -> str:
        """What `--as` calls it."""
        return self.format.id if self.format else self.type.full_name if self.type else "protobuf"

    @property
    def has_signature(self) -> bool:
        """Whether its format has one, and it was taken off or is the start of the message."""
        if not self.format or not self.format.signature:
            return False
        signature, candidate = bytes.fromhex(self.format.signature), self.candidate
        if candidate.signature is None:
            return candidate.head.startswith(signature)
        return candidate.signature == signature

    @property
    def has_declared_layers(self) -> bool:
        layers = self.format.layers if self.format else []
        return bool(layers) and self.candidate.layer_names[-len(layers) :] == layers

    @property
    def is_sound(self) -> bool:
        """Whether, as far as it was read, every layer is whole and all divides into fields."""
        return not self.damage_count

    @cached_property
    def damage_count(self) -> int:
        """Errors in its layers and its fields, and frames that hold no message."""
        candidate = self.candidate
        if isinstance(candidate.records, BundleIndex):
            return int(not candidate.records.has_footer)
        count = len(candidate.errors()) + bool(self.evidence.damage)
        if candidate.records is None or candidate.records.has_checksums:
            return count
        return count + len(candidate.filled_records) - len(candidate.messages)

    @cached_property
    def disorder(self) -> int:
        empty_records = len(self.candidate.first_records) - len(self.candidate.filled_records)
        return empty_records + count_disorder(self.candidate.source, self.candidate.messages)


def ranges_to_probe(candidate: Candidate) -> Ranges:
    """Without checksums, a frame counts as a record only if it holds a message."""
    records = candidate.records
    if not isinstance(records, RecordStream):
        return candidate.messages
    if records.has_checksums:
        return candidate.filled_records
    if not candidate.first_records and (cut := records.cut_payload()):
        return [cut]
    return (
        candidate.messages[: candidate.sound_start]
        if candidate.sound_start > 1
        else candidate.messages
    )


class Reader:
    """Makes the readings of one file."""

    def __init__(self, schema: Schema, request: Request, check: LensCheck) -> None:
        self._schema, self._request, self._check = schema, request, check

    def typed(self, candidate: Candidate) -> Iterator[Reading]:
        if isinstance(candidate.records, BundleIndex):
            for format in self.formats_in("bundle")[:1]:
                type = self._schema.messages[format.messages[0]]
                yield Reading(
                    candidate, self._request, format, type, Evidence(known=1, has_sign=True)
                )
            return
        for declaring, type in self._types_for(candidate):
            yield self.as_type(candidate, declaring, type)

    def schemaless(self, candidate: Candidate) -> Reading:
        is_one = candidate.records is None
        evidence = schemaless_evidence(candidate.source, candidate.messages if is_one else [])
        return Reading(candidate, self._request, None, None, evidence)

    def as_type(self, candidate: Candidate, format: Format | None, type: Message) -> Reading:
        if format:
            probe = Probe(candidate.source, format, partial(self._check, format))
        else:
            probe = Probe(candidate.source, budget=_FIELDS_PER_MESSAGE_RANKED)
        evidence = probe.run(type, ranges_to_probe(candidate))
        if candidate.named:
            # Names are far better evidence than wire types, so only they are counted.
            _, parsed = candidate.named
            evidence = Evidence(parsed.known, parsed.known, lack=evidence.lack, has_sign=True)
            evidence.unknown, evidence.unknown_kinds = len(parsed.misfits), set(parsed.misfits)
        return Reading(candidate, self._request, format, type, evidence)

    def ranked_messages(self, candidate: Candidate) -> Iterator[Reading]:
        """A reading for each message that the top-level fields could belong to."""
        for type in self._shortlist(candidate):
            yield self.as_type(candidate, None, type)

    def formats_in(self, container: str) -> list[Format]:
        return [f for f in self._schema.formats.values() if f.container == container]

    def formats_for(self, candidate: Candidate) -> list[Format]:
        """Those that its layers allow, the ones made for its framing first."""
        records = candidate.records
        if isinstance(records, RecordStream) and records.has_checksums:
            return self.formats_in("tfrecord") or self.formats_in("message")
        return self.formats_in("message") + (self.formats_in("tfrecord") if records else [])

    def _types_for(self, candidate: Candidate) -> list[tuple[Format | None, Message]]:
        schema, choice = self._schema, self._request.choice
        formats = [choice.format] if choice and choice.format else self.formats_for(candidate)
        if candidate.named or (choice and choice.types):
            types = [candidate.named[0]] if candidate.named else choice.types if choice else ()
            pairs: list[tuple[Format | None, Message]] = []
            for type in types:
                declaring = [format for format in formats if type.full_name in format.messages]
                pairs += [(format, type) for format in _of_first_container(declaring)] or [
                    (None, type)
                ]
            return pairs
        if not schema.formats:
            return [(None, type) for type in self._shortlist(candidate)]
        formats = _of_first_container(formats)
        return [(format, schema.messages[name]) for format in formats for name in format.messages]

    def _shortlist(self, candidate: Candidate) -> list[Message]:
        """Messages that have most of the first top-level fields, and none in another wire type."""
        seen = {
            span[:2]
            for start, end in ranges_to_probe(candidate)
            for span in scan(candidate.source, start, end, _FIELDS_THAT_SHORTLIST)[0]
        }

        def could_be(message: Message) -> bool:
            fields = [(message.by_number.get(number), wire_type) for number, wire_type in seen]
            accepted = [(f.accepted | f.untyped) >> wire_type & 1 for f, wire_type in fields if f]
            return all(accepted) and 2 * len(accepted) > len(fields) and not message.map_entry

        shortlist = filter(could_be, self._schema.messages.values())
        return sorted(shortlist, key=lambda message: len(message.fields))


def _of_first_container(formats: list[Format]) -> list[Format]:
    return [format for format in formats if format.container == formats[0].container]
