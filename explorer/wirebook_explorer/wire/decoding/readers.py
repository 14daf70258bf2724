"""Making a reader: a function that takes a sound, ordinary message straight from its bytes.

A reader reports nothing. At damage, a merge or anything else out of the way it raises one of
`REFUSALS`, and the decoder reads that message by its general path.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import itemgetter
from types import CodeType
from typing import Any, TypeAlias

from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.varint import VarintTooLongError
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire.decoding.conversion import Conversion, UnusualError
from wirebook_explorer.wire.decoding.reader_source import ReaderSource
from wirebook_explorer.wire.node import ANY
from wirebook_explorer.wire.scan import END, NUMBER, START, scan

Reader: TypeAlias = Callable[[bytes, int, int, int], Any]
"""Called with bytes, the message's start and end in them, and its depth below the root."""

REFUSALS = (UnusualError, IndexError, UnicodeDecodeError, VarintTooLongError, struct.error)


def refuse(*_: object) -> Any:
    """The reader of a type that only the general path can read."""
    raise UnusualError


def make_reader(
    type: Message,
    fields: Sequence[Field],
    conversion: Callable[[Field], Conversion],
    reader_of: Callable[[Message], Reader],
    may_skip_unknown: Callable[[Message], bool],
) -> Reader:
    """A reader that gives a dict of these `fields`, and refuses a message with any other.

    `reader_of` is asked for an inner message's reader when the first such message is met.
    """
    fields = sorted(fields, key=lambda field: field.number)
    source = ReaderSource(fields, conversion)
    names = dict(source.constants)

    def read_first(name: str, *arguments: Any) -> Any:
        names[name] = reader_of(source.inner[name])
        return names[name](*arguments)

    names |= {name: partial(read_first, name) for name in source.inner}
    exec(_compiled(source.text), names)
    keys = [conversion(field).key for field in fields]
    names["read_rest"] = partial(_read_rest, type, names["read"], keys, may_skip_unknown)
    reader: Reader = names["read"]
    return reader


@lru_cache(maxsize=64)
def checks_all_of(field: Field) -> bool:
    """Whether the validator has nothing to add about a value that a reader has taken for it.

    Readers do not miss a required field, or look into bytes that hold a message.
    """
    types = field.message.reached() if field.message else set()
    members = [field, *(member for type in types for member in type.by_number.values())]
    holds_any = any(type.full_name == ANY for type in types)
    return not holds_any and not any(each.required or each.held_message for each in members)


@lru_cache(maxsize=1024)
def _compiled(source: str) -> CodeType:
    return compile(source, "<generated reader>", "exec")


def _read_rest(
    type: Message,
    read: Reader,
    keys: list[str],
    may_skip_unknown: Callable[[Message], bool],
    data: bytes,
    start: int,
    at: int,
    end: int,
    depth: int,
    fields: dict[str, Any],
) -> dict[str, Any]:
    """Finish a message whose fields from `at` on are unknown or out of order, by sorting them."""
    if not at < end <= len(data):
        raise UnusualError
    source = BytesSource(data)
    spans, damage = scan(source, at, end, group_bytes=0)
    rest = [span for span in spans if span[NUMBER] in type.by_number]
    if damage or (len(rest) < len(spans) and not may_skip_unknown(type)):
        raise UnusualError
    if not rest:
        return fields
    rest.sort(key=itemgetter(NUMBER))
    taken = {_slot(type.by_number[span[NUMBER]]) for span in scan(source, start, at)[0]}
    in_order = b"".join([data[span[START] : span[END]] for span in rest])
    overrides = any(_slot(type.by_number[span[NUMBER]]) in taken for span in rest)
    if overrides or in_order == data[start:end]:
        raise UnusualError
    fields |= read(in_order, 0, len(in_order), depth)
    return {key: fields[key] for key in keys if key in fields}


def _slot(field: Field) -> str | int:
    """Two occurrences with the same slot merge, or the later one replaces the earlier."""
    return field.oneof or field.number
