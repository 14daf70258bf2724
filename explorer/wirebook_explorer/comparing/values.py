"""A message as what it means: values by field, whatever their order and packing."""

from __future__ import annotations

import json
import struct
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from hashlib import sha256
from operator import eq
from typing import Any, NamedTuple, TypeAlias

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.limits import MAX_DEPTH, MAX_FIELDS_PER_MESSAGE, MAX_SHOWN_BYTES
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Place, Slice, Source
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, WIRE_NAMES, Field, Message
from wirebook_explorer.wire import guess, paths
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import to_json
from wirebook_explorer.wire.scan import END, NUMBER, START, VALUE, WIRE_TYPE, Span, payload, scan
from wirebook_explorer.wire.values import (
    FIXED_CODES,
    FROM_VARINT,
    is_whole_run,
    shortest_float32,
    string_value,
    unpack,
)

_CHUNK_BYTES = 2**18


class Number(NamedTuple):
    value: int | float
    field: Field | None
    place: Place


class Bytes(NamedTuple):
    """A string, bytes, or a fixed-width value that no schema describes."""

    data: Slice
    kind: str
    """`string`, `bytes`, `I32` or `I64`."""
    place: Place


class Fields(NamedTuple):
    """A message, unread. Without a type, it is a group or a guess at what some bytes are."""

    source: Source
    type: Message | None
    pieces: list[Span]
    depth: int = 0
    is_exact: bool = False
    """Whether its bytes must be equal too: the schema says nothing of what they are."""
    known_hash: bytes | None = None

    @classmethod
    def over(cls, source: Source, type: Message | None, start: int, end: int) -> Fields:
        return cls(source, type, [(0, LEN, start, start, end, end - start)])

    @classmethod
    def of(cls, node: Node) -> Fields:
        return cls(node.source, node.type, node.pieces, node.depth)

    @property
    def place(self) -> Place:
        return _place(self.source, self.pieces[0]) if self.pieces else self.source.place(0, 0)


Value: TypeAlias = Number | Bytes | Fields


class Numbers:
    """A repeated number field. Its `keys` are the integers, or the bits of fixed-width numbers."""

    def __init__(self, source: Source, field: Field, spans: list[Span]) -> None:
        self._source, self._field, self._spans = source, field, spans
        self._code = FIXED_CODES.get(field.kind)
        is_narrow = self._code and struct.calcsize(self._code) == 4
        self.keys = array(
            "I" if is_narrow else "Q" if self._code or field.kind == "uint64" else "q"
        )
        self._ends: list[int] = []
        self.is_whole = True
        for span in spans:
            start, end = payload(span)
            data = source.read(start, end - start)
            self.is_whole &= is_whole_run(field, data)
            if self._code:
                self.keys.frombytes(memoryview(data)[: len(data) - len(data) % self.keys.itemsize])
            else:
                self.keys.extend(unpack(field.kind, data))
            self._ends.append(len(self.keys))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, index: int) -> Number:
        """An element of a packed run of varints has the place of the whole run."""
        value, run = self.keys[index], bisect_right(self._ends, index)
        span, size = self._spans[run], self.keys.itemsize
        place = _place(self._source, span)
        if not self._code:
            return Number(value, self._field, place)
        if span[WIRE_TYPE] == LEN:
            start = payload(span)[0] + size * (index - (self._ends[run - 1] if run else 0))
            place = self._source.place(start, start + size)
        number = struct.unpack(f"<{self._code}", value.to_bytes(size, "little"))[0]
        return Number(number, self._field, place)


class Unknown(list[Value]):
    """The occurrences of a field that no schema describes, which may or may not be repeated."""


Member: TypeAlias = "Value | Numbers | list[Value] | dict[str, Value]"


def members(message: Fields) -> dict[str, Member]:
    """By the step that a path takes to each. Whatever cannot be read is under `@damaged`."""
    source, depth = message.source, message.depth + 1
    spans: list[Span] = []
    damaged: list[Value] = []
    for piece in message.pieces:
        start, end = payload(piece)
        if depth <= MAX_DEPTH + 1:
            some, damage = scan(source, start, end)
            if len(some) >= MAX_FIELDS_PER_MESSAGE:
                raise InputError(
                    f"The message at offset {start:,} has more than {MAX_FIELDS_PER_MESSAGE:,} "
                    "fields, the most that Wirebook reads."
                )
            spans += some
            start = damage.offset if damage else end
        if start < end:
            damaged.append(Bytes(Slice(source, start, end), "bytes", source.place(start, end)))
    found: dict[str, Member] = {}
    if message.type:
        node = Node(source, message.type, message.pieces, message.depth).with_only(spans)
        spans = list(node.unknown())
        for field in node.present():
            member = _member(node, field, spans)
            if isinstance(member, Numbers) and not member.is_whole:
                damaged += [_bytes(source, span, "bytes") for span in node.spans(field.key)]
            if member:
                is_packed = message.type.full_name == ANY and isinstance(member, Fields)
                found["" if is_packed else paths.name_of(field)] = member
    unknown: dict[str, Unknown] = {}
    for span in sorted(spans, key=lambda span: (span[NUMBER], span[START])):
        value = _unknown(source, span, depth, bool(message.type) or message.is_exact)
        unknown.setdefault(paths.unknown_step(span[NUMBER]), Unknown()).append(value)
    return {**found, **unknown, **({"@damaged": Unknown(damaged)} if damaged else {})}


def _member(node: Node, field: Field, unknown: list[Span]) -> Member | None:
    """A map's entries that have more than a key and a value are added to `unknown`."""
    source, spans = node.source, node.spans(field.key)
    if field.is_map:
        entries = {}
        for entry in node.each(field.key):
            inner = members(Fields.of(entry))
            if inner.keys() <= {"key", "value"}:
                entries[_key_step(entry)] = _value(entry, field.element, entry.spans("value"))
            else:
                unknown += entry.pieces
        return entries
    if field.packable:
        return Numbers(source, field, spans)
    if field.repeated:
        return [_value(node, field, [span]) for span in spans]
    return None if node.is_implied_zero(field) else _value(node, field, spans)


def _key_step(entry: Node) -> str:
    key = entry["key"]
    if isinstance(key, str):
        data = entry.blob("key")
        key = data.read(0, data.size).decode("utf-8", "surrogateescape")
    return key_step(key)


def key_step(key: object) -> str:
    """`["name"]` or `[7]`. A byte that is not UTF-8 is spelt as its surrogate."""
    return f"[{json.dumps(key, ensure_ascii=False)}]".encode("utf-8", "backslashreplace").decode()


def _value(node: Node, field: Field, spans: list[Span]) -> Value:
    """With no spans, the field's default."""
    source = node.source
    if field.message:
        return Fields(source, field.message, spans or [_nothing_in(node)], node.depth + 1)
    if field.kind in ("string", "bytes"):
        span = spans[-1] if spans else _nothing_in(node)
        if held := node.held_type(field):
            return Fields(source, held, [span], node.depth + 1)
        return _bytes(source, span, field.kind)
    return Number(node[field.key], field, node.place_of(field.key))


def _nothing_in(node: Node) -> Span:
    start, end = node.pieces[0][START], node.pieces[0][END]
    return 0, LEN, start, end, end, 0


def _unknown(source: Source, span: Span, depth: int, is_exact: bool) -> Value:
    wire_type = span[WIRE_TYPE]
    if wire_type == VARINT:
        return Number(FROM_VARINT["int64"](span[VALUE]), None, _place(source, span))
    if wire_type not in (LEN, SGROUP):
        return _bytes(source, span, WIRE_NAMES[wire_type])
    likeliest = guess.interpretations(source, span)[0]
    if likeliest == "message" and guess.explains_every_byte(source, span, likeliest):
        return Fields(source, None, [span], depth, is_exact)
    return _bytes(source, span, "string" if likeliest == "string" else "bytes")


def _bytes(source: Source, span: Span, kind: str) -> Bytes:
    return Bytes(Slice(source, *payload(span)), kind, _place(source, span))


def _place(source: Source, span: Span) -> Place:
    return source.place(span[START], span[END])


def slices(value: Bytes | Fields) -> Sequence[Slice]:
    if isinstance(value, Bytes):
        return [value.data]
    return [Slice(value.source, *payload(piece)) for piece in value.pieces]


def size_of(value: Bytes | Fields) -> int:
    return sum(each.size for each in slices(value))


def have_equal_bytes(old: Source, new: Source) -> bool:
    size = old.size
    return size == new.size and all(
        map(eq, old.chunks(0, size, _CHUNK_BYTES), new.chunks(0, size, _CHUNK_BYTES))
    )


def hash_of_bytes(value: Value) -> bytes:
    """Equal only for values that are spelt alike."""
    if isinstance(value, Number):
        return repr(value.value).encode()
    if isinstance(value, Fields) and value.known_hash:
        return value.known_hash
    hash = sha256(bytes([wire_type_of(value)]))
    for each in slices(value):
        for chunk in each.chunks(0, each.size):
            hash.update(chunk)
    return hash.digest()


def wire_type_of(value: Bytes | Fields) -> int:
    if isinstance(value, Fields):
        return value.pieces[0][WIRE_TYPE] if value.pieces else LEN
    return WIRE_NAMES.index(value.kind) if value.kind in WIRE_NAMES else LEN


def hash_of_meaning(member: Member) -> bytes:
    """Equal only for members that mean the same, however they are encoded."""
    parts: object
    if isinstance(member, Numbers):
        return sha256(member.keys).digest()
    if isinstance(member, Fields) and not member.is_exact:
        parts = (
            wire_type_of(member),
            [(step, hash_of_meaning(each)) for step, each in members(member).items()],
        )
    elif isinstance(member, dict):
        parts = sorted(zip(member, map(hash_of_meaning, member.values()), strict=True))
    elif isinstance(member, list):
        parts = list(map(hash_of_meaning, member))
    else:
        return hash_of_bytes(member)
    return sha256(repr(parts).encode()).digest()


def shown(value: Value | None) -> Any:
    """As a JSON value. One that is large is only described."""
    if value is None:
        return None
    if isinstance(value, Number):
        return _shown_number(value)
    if (size := size_of(value)) > MAX_SHOWN_BYTES:
        return {"@bytes": size}
    if isinstance(value, Fields):
        if value.type:
            return to_json(Node(value.source, value.type, value.pieces, value.depth))
        return guessed_json(value.source, *payload(value.pieces[0]))
    data = value.data.read(0, size)
    if value.kind in WIRE_NAMES:
        return json_scalar(guess.likeliest_fixed(data))
    return string_value(data) if value.kind == "string" else json_scalar(data)


def _shown_number(number: Number) -> Any:
    value, field, _ = number
    if field is None:
        return value
    if enum := field.enum or field.held_enum:
        return enum.names.get(int(value), value)
    if field.kind == "bool":
        return bool(value)
    return json_scalar(shortest_float32(value) if field.kind == "float" else value)
