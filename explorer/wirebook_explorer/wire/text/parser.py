"""Text format to wire bytes.

The official Python parser cannot serve here. It stops at the first mistake, knows no field by
number, and differs from protoc on reserved names, escapes and strings that are not UTF-8.
"""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from wirebook_explorer.core.limits import MAX_DEPTH, TEXT_MISTAKES
from wirebook_explorer.core.text import CONTROL, TextMistake
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.core.wording import nearest, shortened
from wirebook_explorer.schema.model import I32, I64, LEN, SGROUP, VARINT, Field, Message
from wirebook_explorer.wire.node import ANY
from wirebook_explorer.wire.prototext import text_name
from wirebook_explorer.wire.text.fields import Fields, encode_field
from wirebook_explorer.wire.text.tokens import (
    Tokens,
    float_bytes,
    integer,
    number_bytes,
    string_bytes,
)

_UNREADABLE = "The text format cannot be read: "
_CLOSERS = {"{": "}", "<": ">"}
_INDENTED = re.compile(r"\n[ \t]+\w")
_AT_THE_MARGIN = re.compile(r"^[A-Za-z_]\w*[ \t]*:?[ \t]*[{<]", re.MULTILINE)
_HEX_WIDTHS = {len("0x") + 8: (I32, 4), len("0x") + 16: (I64, 8)}
"""As protoc prints them, fixed-width numbers are hex with every leading zero."""


@dataclass
class Parsed:
    """A message that was spelt with its fields' names, and how well those fit its type."""

    data: bytes = b""
    """All that could be read."""
    mistakes: list[TextMistake] = field(default_factory=list)
    known: int = 0
    """Fields whose names the type has."""
    misfits: list[str] = field(default_factory=list)
    """The name of each field that the type lacks, or whose value does not suit the type's."""


def parse_text(text: str, type: Message | None) -> Parsed:
    """Without a type, every field must go by number."""
    return _Parser(text).parse(type)


def parse_values(text: str, field: Field) -> list[bytes]:
    """What would follow `name:`, as each value's bytes without a tag. Raises ValueError."""
    return _Parser(f": {text}").parse_values(field)


class _FieldError(Exception):
    """One field cannot be read. Its neighbours can."""


class _StructureError(Exception):
    """The brackets can no longer be trusted. Indented text resumes at the left margin."""

    def __init__(self, mistake: TextMistake) -> None:
        self.mistake = mistake


class _GiveUpError(Exception):
    """Nothing more is to be read."""


class _Parser:
    def __init__(self, text: str) -> None:
        self._tokens, self._parsed = Tokens(text), Parsed()
        self._is_indented = bool(_INDENTED.search(text))
        self._root: Message | None = None

    def parse(self, type: Message | None) -> Parsed:
        fields, tokens, self._root = Fields(type), self._tokens, type
        with suppress(_GiveUpError):
            while tokens.kind != "end":
                try:
                    self._fields(fields, "", 0)
                except _StructureError as error:
                    self._resume_after(error.mistake)
        self._parsed.data = fields.encoded()
        return self._parsed

    def parse_values(self, member: Field) -> list[bytes]:
        fields, mistakes = Fields(None), self._parsed.mistakes
        try:
            self._values(fields, member, 0)
            if self._tokens.kind != "end":
                raise self._unexpected("nothing after the value")
        except (_FieldError, _StructureError, _GiveUpError) as error:
            mistakes += error.args[:1]
        if mistakes:
            raise ValueError(mistakes[0].message.removeprefix(_UNREADABLE))
        return fields.values_of(member)

    def _resume_after(self, mistake: TextMistake) -> None:
        tokens = self._tokens
        margin = self._is_indented and _AT_THE_MARGIN.search(tokens.text, tokens.start)
        if not margin:
            self._note(mistake)
            raise _GiveUpError
        line = tokens.text.count("\n", 0, margin.start()) + 1
        self._note(replace(mistake, message=f"{mistake.message} Reading resumes at line {line:,}."))
        tokens.jump(margin.start())

    def _fields(self, fields: Fields, closer: str, depth: int) -> None:
        """Read up to and including `closer`, which at the top is the empty token at the end."""
        tokens = self._tokens
        while tokens.value != closer:
            if tokens.kind == "end":
                why = f"the text ends before a closing {closer}: it is truncated, or lacks one"
                raise _StructureError(self._mistake(why, len(tokens.text.rstrip()) - 1))
            try:
                self._field(fields, depth)
            except _FieldError as error:
                self._note(error.args[0])
                self._skip_to_next_field(closer)
            if tokens.value in (",", ";"):
                tokens.take()
        tokens.take()

    def _field(self, fields: Fields, depth: int) -> None:
        tokens, type, start = self._tokens, fields.type, self._tokens.start
        if tokens.kind == "number":
            self._numbered_field(fields, depth)
            return
        name = self._field_name()
        if type and (member := type.by_key.get(name) or _named_by_type(type, name)):
            self._parsed.known += 1
            self._values(fields, member, depth)
        elif type and name in type.reserved_names:
            self._skip_value()
        elif type and type.full_name == ANY and (held := _message_at_url(type, name)):
            tokens.skip(":")
            fields.add(type.by_key["type_url"], name[1:-1].encode())
            self._message(fields, type.by_key["value"], held, depth)
        elif depth and self._belongs_at_the_top(name, start):
            tokens.jump(start)
            raise _StructureError(self._mistake("a closing bracket is missing before this", start))
        else:
            self._parsed.misfits.append(name)
            self._note(self._mistake(_no_such_field(type, name), start))
            self._skip_value()

    def _field_name(self) -> str:
        """A field's name, or in square brackets an extension's name or an Any's type URL."""
        tokens = self._tokens
        if tokens.kind == "name":
            return tokens.take()
        if not tokens.skip("["):
            raise self._unexpected("a field's name")
        name = ""
        while tokens.kind in ("name", "number") or tokens.value in (".", "/", "-"):
            name += tokens.take()
        if not tokens.skip("]"):
            raise self._unexpected("a closing ]")
        return f"[{name}]"

    def _belongs_at_the_top(self, name: str, start: int) -> bool:
        is_at_margin = self._is_indented and _AT_THE_MARGIN.match(self._tokens.text, start)
        return bool(is_at_margin and self._root and name in self._root.by_key)

    def _values(self, fields: Fields, member: Field, depth: int) -> None:
        tokens = self._tokens
        if clash := fields.clash(member):
            self._note(self._mistake(clash, tokens.start))
            self._skip_value()
        elif not tokens.skip(":") and not member.message:
            raise self._misfit(member, self._unexpected(f"a colon after {member.name}"))
        elif member.repeated and tokens.skip("["):
            while not tokens.skip("]"):
                self._value(fields, member, depth)
                if tokens.value != "]" and not tokens.skip(","):
                    raise self._unexpected("a comma or a closing ]")
        else:
            self._value(fields, member, depth)

    def _value(self, fields: Fields, member: Field, depth: int) -> None:
        tokens, start = self._tokens, self._tokens.start
        try:
            if member.message and tokens.value in _CLOSERS:
                self._message(fields, member, member.message, depth)
            elif member.kind in ("string", "bytes") and tokens.kind == "string":
                fields.add(member, self._string())
            elif member.element_wire_type not in (LEN, SGROUP) and (literal := self._literal()):
                fields.add(member, number_bytes(member, literal))
            else:
                raise self._misfit(
                    member, self._unexpected(f"{member.element_label} for {member.name}")
                )
        except ValueError as error:
            raise self._misfit(member, _FieldError(self._mistake(str(error), start))) from None

    def _message(self, fields: Fields, member: Field, type: Message, depth: int) -> None:
        inner = Fields(type)
        try:
            self._nested(inner, depth)
        finally:
            fields.add(member, inner.encoded())

    def _nested(self, inner: Fields, depth: int) -> None:
        tokens = self._tokens
        if tokens.value not in _CLOSERS:
            raise self._unexpected("an opening {")
        if depth >= MAX_DEPTH:
            self._note(self._mistake("it nests its messages too deeply", tokens.start))
            raise _GiveUpError
        self._fields(inner, _CLOSERS[tokens.take()], depth + 1)

    def _string(self) -> bytes:
        """Neighbouring strings are one."""
        tokens, pieces = self._tokens, []
        while tokens.kind == "string":
            start = tokens.start
            try:
                pieces.append(string_bytes(tokens.take()))
            except ValueError as error:
                raise _FieldError(self._mistake(str(error), start)) from None
        return b"".join(pieces)

    def _literal(self) -> str | None:
        """A number or a word, with its sign."""
        tokens = self._tokens
        sign = tokens.take() if tokens.value in ("-", "+") else ""
        return sign + tokens.take() if tokens.kind in ("name", "number") else None

    def _numbered_field(self, fields: Fields, depth: int) -> None:
        """How the value is written gives its wire type, as `prototext` prints it."""
        tokens, start = self._tokens, self._tokens.start
        digits = tokens.take()
        if not re.fullmatch(r"[1-9]\d{0,8}", digits) or (number := int(digits)) >= 2**29:
            raise _FieldError(self._mistake(f"no field can have the number {digits}", start))
        has_colon = tokens.skip(":")
        if tokens.value in _CLOSERS:
            inner, wire_type = Fields(None), LEN if tokens.value == "{" else SGROUP
            try:
                self._nested(inner, depth)
            finally:
                fields.numbered.append(encode_field(number, wire_type, inner.encoded()))
        elif has_colon and tokens.kind == "string":
            fields.numbered.append(encode_field(number, LEN, self._string()))
        elif has_colon and (literal := self._literal()):
            try:
                fields.numbered.append(encode_field(number, *_untyped_number(literal)))
            except ValueError as error:
                raise _FieldError(self._mistake(str(error), start)) from None
        else:
            raise self._unexpected(f"a value for field {number}")

    def _skip_value(self) -> None:
        tokens = self._tokens
        tokens.skip(":")
        if tokens.value in ("{", "<", "["):
            self._skip_brackets()
        elif tokens.kind == "string":
            while tokens.kind == "string":
                tokens.take()
        else:
            self._literal()

    def _skip_brackets(self) -> None:
        tokens, depth = self._tokens, 0
        while tokens.kind != "end":
            token = tokens.take()
            depth += (token in ("{", "<", "[")) - (token in ("}", ">", "]"))
            if depth == 0:
                return

    def _skip_to_next_field(self, closer: str) -> None:
        tokens = self._tokens
        while tokens.kind != "end" and tokens.value != closer:
            if tokens.kind == "name" and tokens.following() in (":", "{", "<"):
                return
            if tokens.value in _CLOSERS:
                self._skip_brackets()
            else:
                tokens.take()

    def _unexpected(self, wanted: str) -> Exception:
        tokens = self._tokens
        if tokens.kind == "stray":
            mistake = tokens.explain_stray()
            is_corrupt = mistake.code or CONTROL.match(tokens.value)
            return _StructureError(mistake) if is_corrupt else _FieldError(mistake)
        if tokens.kind == "end":
            why = f"it ends where {wanted} should be, so it is truncated"
            return _StructureError(self._mistake(why, len(tokens.text.rstrip()) - 1))
        why = f"expected {wanted}, found {shortened(tokens.value, 40)}"
        return _FieldError(self._mistake(why, tokens.start))

    def _misfit(self, member: Field, error: Exception) -> Exception:
        """Well-formed text with another kind of value suggests another schema; a typo does not."""
        if self._tokens.kind != "stray" and isinstance(error, _FieldError):
            self._parsed.misfits.append(member.name)
        return error

    def _mistake(self, clause: str, index: int) -> TextMistake:
        return TextMistake.at(self._tokens.text, index, f"{_UNREADABLE}{clause}.")

    def _note(self, mistake: TextMistake) -> None:
        mistakes = self._parsed.mistakes
        if len(mistakes) + 1 < TEXT_MISTAKES:
            mistakes.append(mistake)
            return
        why = f"{mistake.message} After {TEXT_MISTAKES} mistakes, the rest is not read."
        mistakes.append(replace(mistake, message=why))
        raise _GiveUpError


def _named_by_type(type: Message, name: str) -> Field | None:
    """The group, or extension of a MessageSet, that text format calls by its type's name."""
    return next((field for field in type.by_number.values() if text_name(field) == name), None)


def _message_at_url(any: Message, bracketed: str) -> Message | None:
    _, slash, full_name = bracketed[1:-1].rpartition("/")
    return any.schema.messages.get(full_name) if slash else None


def _no_such_field(type: Message | None, name: str) -> str:
    if type is None:
        return f"without a schema, fields go by number, not by a name such as {name}"
    near = nearest(name, type.by_key, 0.8)
    return f"{type.full_name} has no field named {name}" + (f" (it has {near})" if near else "")


def _untyped_number(literal: str) -> tuple[int, bytes]:
    """The wire type and bytes of a number that has no field to give it a type."""
    number = integer(literal)
    if number is None:
        is_single = literal.endswith(("f", "F")) and not literal.lower().endswith("inf")
        return (
            (I32, float_bytes("float", literal))
            if is_single
            else (I64, float_bytes("double", literal))
        )
    if not -(2**63) <= number < 2**64:
        raise ValueError(f"{literal} does not fit 64 bits")
    if literal.startswith("0x") and len(literal) in _HEX_WIDTHS:
        wire_type, size = _HEX_WIDTHS[len(literal)]
        return wire_type, number.to_bytes(size, "little")
    return VARINT, encode_varint(number)
