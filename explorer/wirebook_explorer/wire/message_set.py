"""The MessageSet wire format, in which each extension is wrapped in a group called an item.

No schema describes an item: its layout is part of the encoding.
"""

from __future__ import annotations

from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire.scan import NUMBER, START, VALUE, WIRE_TYPE, Span, payload, scan

ITEM, TYPE_ID, MESSAGE = 1, 2, 3


def unwrapped(source: Source, type: Message, span: Span) -> Span:
    """An item of a known extension, as if it were that extension's field. Others are unchanged."""
    if (span[NUMBER], span[WIRE_TYPE]) != (ITEM, SGROUP):
        return span
    members = scan(source, *payload(span))[0]
    by_tag = {(member[NUMBER], member[WIRE_TYPE]): member for member in members}
    type_id, message = by_tag.pop((TYPE_ID, VARINT), None), by_tag.pop((MESSAGE, LEN), None)
    if not type_id or not message or len(members) > 2 or type_id[VALUE] not in type.by_number:
        return span
    _, _, _, body, end, size = message
    return type_id[VALUE], LEN, span[START], body, end, size


def goes_by_its_type(field: Field) -> bool:
    """Whether text format names this extension after the message that it holds and lies in."""
    held = field.message
    if not held or not field.extendee or not held.schema.messages[field.extendee].message_set:
        return False
    return field.full_name == f"{held.full_name}.{field.name}"
