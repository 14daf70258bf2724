"""Writing the Python source of one message's reader.

The reader expects fields in the order of their numbers, as writers put them, and so is one straight
run of `if` statements. For `message M { string name = 1; }` it is:

    def read(data, start, end, depth):
        fields, at = {}, start
        if at == end: return fields
        tag = data[at]
        if tag == 10:
            size = data[at + 1]; at += 2
            if size > 127: ...
            value = data[at:(at := at + size)].decode()
            if size: fields[name_0] = value
            if at == end: return fields
            tag = data[at]
        return read_rest(data, start, at, end, depth, fields)

Only integers are ever put into the source. Names and all else from a schema are values in the
function's globals, so no text from a schema can become code.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.varint import MAX_VARINT_BYTES, encode_varint, read_varint
from wirebook_explorer.schema.model import LEN, VARINT, Field, Message
from wirebook_explorer.wire.decoding.conversion import Conversion, UnusualError
from wirebook_explorer.wire.values import (
    FIXED_CODES,
    FIXED_SIZES,
    FROM_VARINT,
    default_value,
    is_whole_run,
    unpack,
)

_NEXT_TAG = ("if at == end: return fields", "tag = data[at]")


class ReaderSource:
    """`text` defines `read`, given `constants`, a function for each of `inner`, and `read_rest`."""

    def __init__(self, fields: Sequence[Field], conversion: Callable[[Field], Conversion]) -> None:
        """`fields` are those to read, in the order of their numbers."""
        self.constants: dict[str, Any] = {"read_varint": read_varint, "Unusual": UnusualError}
        self.inner: dict[str, Message] = {}
        """By the name that calls it, the type of each reader that this one uses."""
        self._conversion = conversion
        self._oneofs = list(dict.fromkeys(field.oneof for field in fields if field.oneof))
        self.text = "\n".join(
            ["def read(data, start, end, depth):", *_indented(self._body(fields))]
        )

    def _body(self, fields: Sequence[Field]) -> Iterator[str]:
        yield "fields, at = {}, start"
        yield "if at == end: return fields"
        if any(self._conversion(field).message for field in fields):
            yield f"if depth > {MAX_DEPTH - 2:d}: raise Unusual"
        yield from (f"has_oneof_{index:d} = False" for index in range(len(self._oneofs)))
        yield "tag = data[at]"
        for field in fields:
            tag = _tag(field, field.element_wire_type)
            yield f"if {_is_next(tag, 'tag')}:"
            yield from _indented([*self._occurrences(field, tag), *_NEXT_TAG])
            if field.packable:
                tag = _tag(field, LEN)
                yield f"elif {_is_next(tag, 'tag')}:"
                yield from _indented([*self._packed(field, tag), *_NEXT_TAG])
        yield "return read_rest(data, start, at, end, depth, fields)"

    def _occurrences(self, field: Field, tag: bytes) -> Iterator[str]:
        """Read a field's one occurrence, or all those that follow each other, into `fields`."""
        conversion = self._conversion(field)
        target = f"fields[{self._named(conversion.key)}]"
        if field.oneof:
            flag = f"has_oneof_{self._oneofs.index(field.oneof):d}"
            yield from (f"if {flag}: raise Unusual", f"{flag} = True")
        if not field.repeated:
            yield from self._value(field, len(tag))
            yield f"{_if_set(field)}{target} = {self._converted(field)}"
            return
        if field.is_map:
            yield f"entries = {target} = {{}}"
            each = list(self._entry(field, len(tag)))
        else:
            yield f"values = {target} = []"
            each = [*self._value(field, len(tag))]
            each.append(f"values.append({self._converted(field)})")
        yield "while True:"
        yield from _indented([*each, f"if at == end or not ({_is_next(tag)}): break"])

    def _packed(self, field: Field, tag: bytes) -> Iterator[str]:
        conversion = self._conversion(field)
        target = f"fields[{self._named(conversion.key)}]"
        numbers = f"{self._named(partial(_numbers_in, field))}(data[at:(at := at + size)])"
        if conversion.one:
            numbers = f"{self._named(conversion.of_many)}({numbers})"
        yield from _size(len(tag))
        # A run of one number, as most features of an Example are, is read as any other value is.
        size = FIXED_SIZES.get(field.element_wire_type)
        yield f"if size == {size:d}:" if size else "if size == 1 and data[at] < 128:"
        yield from _indented([*self._value(field, 0), f"{target} = [{self._converted(field)}]"])
        yield f"elif size: {target} = {numbers}"

    def _entry(self, field: Field, tag_size: int) -> Iterator[str]:
        """Read one entry of a map into `entries`. Its key, its value or both may be absent."""
        assert field.message
        key, value = field.message.fields
        yield from _size(tag_size)
        yield "stop = at + size"
        for member, variable in ((key, "key"), (value, "value")):
            yield f"if at < stop and {_is_next(_tag(member, member.wire_type))}:"
            yield from _indented(self._value(member, 1, variable, levels=2))
            if inner := self._conversion(member).message:
                yield f"else: {variable} = {self._reader_of(inner)}(data, at, at, depth + 2)"
            else:
                yield f"else: {variable} = {self._named(default_value(member))}"
        yield "if at != stop: raise Unusual"
        convert = self._conversion(field).map_key
        converted_key = f"{self._named(convert)}(key)" if convert else "key"
        yield f"entries[{converted_key}] = {self._converted(value)}"

    def _value(
        self, field: Field, tag_size: int, variable: str = "value", levels: int = 1
    ) -> Iterator[str]:
        """Read what follows the tag at `at` into a variable, and move `at` past it."""
        if field.element_wire_type == VARINT:
            yield from self._varint(field, tag_size, variable)
        elif size := FIXED_SIZES.get(field.element_wire_type):
            read = self._named(struct.Struct(f"<{FIXED_CODES[field.kind]}").unpack_from)
            yield f"({variable},) = {read}(data, at + {tag_size:d}); at += {tag_size + size:d}"
        else:
            yield from _size(tag_size)
            if inner := self._conversion(field).message:
                read = self._reader_of(inner)
                yield f"{variable} = {read}(data, at, at := at + size, depth + {levels:d})"
            else:
                decode = ".decode()" if field.kind == "string" else ""
                yield f"{variable} = data[at:(at := at + size)]{decode}"

    def _varint(self, field: Field, tag_size: int, variable: str) -> Iterator[str]:
        yield from _raw_varint(variable, tag_size, MAX_VARINT_BYTES)
        convert = f"{variable} = {self._named(FROM_VARINT[field.kind])}({variable})"
        yield convert if field.kind == "bool" else f"if {variable} > {2**31 - 1:d}: {convert}"
        if field.kind.startswith("sint"):
            yield f"else: {variable} = {variable} >> 1 ^ -({variable} & 1)"
        if field.enum and field.enum.closed:
            yield f"if {variable} not in {self._named(field.enum.names)}: raise Unusual"

    def _converted(self, field: Field) -> str:
        convert = self._conversion(field).one
        return f"{self._named(convert)}(value)" if convert else "value"

    def _named(self, constant: object) -> str:
        name = f"name_{len(self.constants):d}"
        self.constants[name] = constant
        return name

    def _reader_of(self, type: Message) -> str:
        name = f"read_{len(self.inner):d}"
        self.inner[name] = type
        return name


def _tag(field: Field, wire_type: int) -> bytes:
    return encode_varint(field.number << 3 | wire_type)


def _is_next(tag: bytes, first_byte: str = "data[at]") -> str:
    """A condition: this tag is at `at`."""
    others = (f"data[at + {index:d}] == {byte:d}" for index, byte in enumerate(tag[1:], 1))
    return " and ".join([f"{first_byte} == {tag[0]:d}", *others])


def _size(tag_size: int) -> Iterator[str]:
    """Read the length after the tag at `at` into `size`, and move `at` to the payload."""
    return _raw_varint("size", tag_size, 5)


def _raw_varint(variable: str, tag_size: int, longest: int) -> Iterator[str]:
    """A call costs more than three bytes do, so only a longer varint gets one."""
    yield f"{variable} = data[at + {tag_size:d}]; at += {tag_size + 1:d}"
    yield f"if {variable} > 127:"
    yield f"    if data[at] < 128: {variable} += (data[at] << 7) - 128; at += 1"
    yield "    elif data[at + 1] < 128:"
    yield f"        {variable} += (data[at] << 7) + (data[at + 1] << 14) - 16512; at += 2"
    yield f"    else: {variable}, at = read_varint(data, at - 1, {longest:d})"


def _if_set(field: Field) -> str:
    """Without presence, a zero is the same as absence. Minus zero has a bit in its last byte."""
    if field.has_presence or field.message:
        return ""
    if field.element_wire_type == LEN:
        return "if size: "
    return "if value or data[at - 1]: " if field.kind in ("float", "double") else "if value: "


def _numbers_in(field: Field, run: bytes) -> list[Any]:
    numbers = unpack(field.kind, run)
    is_unlisted = field.enum and field.enum.closed and not field.enum.names.keys() >= set(numbers)
    if is_unlisted or not is_whole_run(field, run):
        raise UnusualError
    return numbers


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"    {line}" for line in lines)
