"""The fields of one message as they are parsed, put into the order that writers use."""

from __future__ import annotations

from collections import defaultdict

from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.schema.model import EGROUP, LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire.message_set import ITEM, MESSAGE, TYPE_ID
from wirebook_explorer.wire.text.tokens import number_bytes
from wirebook_explorer.wire.values import default_value


def encode_field(number: int, wire_type: int, value: bytes) -> bytes:
    """The tag, any length or end tag, and the value's own bytes."""
    tag = encode_varint(number << 3 | wire_type)
    if wire_type == LEN:
        return tag + encode_varint(len(value)) + value
    if wire_type == SGROUP:
        return tag + value + encode_varint(number << 3 | EGROUP)
    return tag + value


class Fields:
    """Without a type, it can hold only fields that are given by number."""

    def __init__(self, type: Message | None) -> None:
        self.type = type
        self.numbered: list[bytes] = []
        """Whole fields that were given by number. They come last, as unknown fields do."""
        self._values: dict[Field, list[bytes]] = defaultdict(list)

    def clash(self, field: Field) -> str | None:
        """Why the message cannot take another value of this field, as a lower-case clause."""
        if field in self._values and not field.repeated:
            return f"{field.name} is given twice, but is not repeated"
        for other in self._values if field.oneof else ():
            if other.oneof == field.oneof:
                return f"{field.name} and {other.name} are both given, but share a oneof"
        return None

    def add(self, field: Field, value: bytes) -> None:
        self._values[field].append(value)

    def values_of(self, field: Field) -> list[bytes]:
        return self._values.get(field, [])

    def encoded(self) -> bytes:
        is_entry = self.type is not None and self.type.map_entry
        if self.type and is_entry:
            for field in self.type.fields:
                if not field.untyped:
                    self._values.setdefault(field, [default_bytes(field)])
        pieces = []
        for field in sorted(self._values, key=lambda field: field.number):
            values = self._values[field]
            if field.packed:
                values = [b"".join(values)]
            elif not (field.repeated or field.has_presence or is_entry):
                values = [] if values[-1] == default_bytes(field) else values
            pieces += [framed(self.type, field, value) for value in values]
        return b"".join(pieces + self.numbered)


def framed(owner: Message | None, field: Field, value: bytes) -> bytes:
    """One occurrence of a field, as a writer of its message would make it."""
    if owner and owner.message_set:
        type_id = encode_field(TYPE_ID, VARINT, encode_varint(field.number))
        return encode_field(ITEM, SGROUP, type_id + encode_field(MESSAGE, LEN, value))
    return encode_field(field.number, field.wire_type, value)


def default_bytes(field: Field) -> bytes:
    if field.element_wire_type in (LEN, SGROUP):
        return b""
    return number_bytes(field, str(int(default_value(field))))
