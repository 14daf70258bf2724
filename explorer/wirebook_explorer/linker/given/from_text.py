"""The descriptor that protoc would make of one `.proto` text, but with type names as written.

protobufjs has checked the syntax, and gives the types, labels, numbers and ranges. The statements
of the text give the order of the definitions, and their lines, comments and options.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import Any

from google.protobuf import text_format
from google.protobuf.descriptor_pb2 import Edition, FieldDescriptorProto, FileDescriptorProto

from wirebook_explorer.linker.comments import SourcePath
from wirebook_explorer.linker.given.drafts import LAST_FIELD_NUMBER, Draft
from wirebook_explorer.linker.given.problems import Unreadable
from wirebook_explorer.linker.given.statements import Statement, statements_in
from wirebook_explorer.linker.given.written_options import (
    CustomOption,
    WrittenOption,
    bracketed,
    default_value,
    string_value,
)
from wirebook_explorer.linker.nodes import KIND_NAMES, SCALARS, default_json_name, scoped
from wirebook_explorer.linker.privacy import public_source
from wirebook_explorer.linker.source_comments import restore_comments

_Json = dict[str, Any]
_TYPE_NUMBERS: dict[str, Any] = {name: number for number, name in KIND_NAMES.items()}
_MESSAGE_SET_END = 2**31 - 1
_PLAINER_WORDS = {
    r"illegal [\w ]+ 'null'": "unexpected end of file",
    r"^illegal token": "unexpected",
    r"field must be a Field": "a group inside a oneof is not supported",
}
"""For the messages of protobufjs."""


def draft_from_text(parsed: _Json) -> Draft:
    """`parsed` is a `ParsedFile` of web/schemas/parse.js. Raises Unreadable."""
    if error := parsed.get("error"):
        reason = error["message"]
        for theirs, ours in _PLAINER_WORDS.items():
            reason = re.sub(theirs, ours, reason)
        raise Unreadable(error["line"], f"This cannot be parsed: {reason}")
    text = public_source(parsed["text"])
    builder = _Builder(parsed["name"])
    builder.read_file(statements_in(text), parsed["root"])
    restore_comments(builder.file, text)
    return Draft(parsed["name"], builder.file, builder.custom_options)


@dataclass(frozen=True, slots=True)
class _Definition:
    descriptor: Any
    full_name: str
    path: SourcePath
    parsed: _Json
    """What protobufjs says of it."""

    def add(self, member: str, name: str, parsed: _Json) -> _Definition:
        """A new element in one of the descriptor's lists, such as `field` or `nested_type`."""
        elements = getattr(self.descriptor, member)
        path = (*self.path_of(member), len(elements))
        return _Definition(elements.add(name=name), scoped(self.full_name, name), path, parsed)

    def add_message(self, name: str, parsed: _Json) -> _Definition:
        return self.add("nested_type" if self.path else "message_type", name, parsed)

    def path_of(self, member: str) -> SourcePath:
        return (*self.path, self.descriptor.DESCRIPTOR.fields_by_name[member].number)

    def nested(self, name: str) -> _Json:
        found: _Json = self.parsed["nested"][name]
        return found


@contextmanager
def _reading(statement: Statement) -> Iterator[None]:
    """Turn whatever goes wrong with a statement into Unreadable, with the statement's line."""
    try:
        yield
    except (ValueError, text_format.ParseError) as error:
        raise Unreadable(statement.line, f"This cannot be read: {_reason(error)}") from None
    except (LookupError, AttributeError):  # protobufjs takes it for something that protoc does not.
        raise Unreadable(statement.line, "This statement cannot be read here") from None


def _reason(error: Exception) -> str:
    """The library's message, less its place in a text that the visitor never saw."""
    return str(error).rpartition(" : ")[2]


class _Builder:
    def __init__(self, name: str) -> None:
        self.file = FileDescriptorProto(name=name)
        self.custom_options: list[CustomOption] = []

    def read_file(self, statements: list[Statement], root: _Json) -> None:
        top, rest = _Definition(self.file, "", (), root), []
        for statement in statements:
            with _reading(statement):
                if statement.words[0] in ("syntax", "edition", "package"):
                    self._header(statement, top)
                elif statement.words[0] == "import":
                    self._import(statement, top)
                else:
                    rest.append(statement)
        for word in filter(None, self.file.package.split(".")):
            root = root["nested"][word]
        self._scope(rest, _Definition(self.file, self.file.package, (), root))

    def _header(self, statement: Statement, top: _Definition) -> None:
        keyword, *words, _ = statement.words
        self._locate(statement, top.path_of(keyword))
        if keyword == "package":
            self.file.package = "".join(words)
            return
        value = string_value(words[1:]).decode()
        if keyword == "edition":
            self.file.syntax, self.file.edition = "editions", Edition.Value(f"EDITION_{value}")
        elif value == "proto3":
            self.file.syntax = value
        elif value != "proto2":
            raise ValueError(f'the syntax is "proto2" or "proto3", not "{value}"')

    def _import(self, statement: Statement, top: _Definition) -> None:
        kind, index = statement.words[1], len(self.file.dependency)
        path = string_value(statement.words[2 if kind.isalpha() else 1 : -1]).decode()
        if kind == "option":
            return  # Custom options are looked for in every file.
        self._locate(statement, (*top.path_of("dependency"), index))
        self.file.dependency.append(path)
        if kind == "public":
            self.file.public_dependency.append(index)

    def _scope(self, statements: list[Statement], scope: _Definition) -> None:
        """Read what is directly inside a file or a message."""
        self._options(statements, scope)
        for statement in statements:
            with _reading(statement):
                self._member(statement, scope)

    def _member(self, statement: Statement, scope: _Definition) -> None:
        match statement.words:
            case ["option" | "reserved", *_]:
                pass  # These are read together with the others of their kind.
            case ["extensions", *_]:
                self._extension_ranges(statement, scope)
            case [*_, "message", name, "{"]:
                self._message(statement, scope.add_message(name, scope.nested(name)))
            case [*_, "enum", name, "{"]:
                self._enum(statement, scope.add("enum_type", name, scope.nested(name)))
            case ["service", name, "{"]:
                self._service(statement, scope.add("service", name, scope.nested(name)))
            case ["oneof", name, "{"]:
                self._oneof(statement, scope, scope.add("oneof_decl", name, {}))
            case ["extend", *_, "{"]:
                for inner in statement.body:
                    with _reading(inner):
                        self._field(inner, scope, "extension")
            case _:
                self._field(statement, scope, "field")

    def _message(self, statement: Statement, message: _Definition) -> None:
        self._locate(statement, message.path)
        self._scope(statement.body, message)
        _reserve(message, past_end=1)
        source = message.descriptor
        names = {one.name for one in (*source.field, *source.oneof_decl)}
        for field in filter(lambda one: one.proto3_optional, source.field):
            name = "_" + field.name.removeprefix("_")
            while name in names:
                name = f"X{name}"
            names.add(name)
            field.oneof_index = len(source.oneof_decl)
            source.oneof_decl.add(name=name)

    def _extension_ranges(self, statement: Statement, message: _Definition) -> None:
        spans = message.descriptor.extension_range
        count = list(takewhile("[".__ne__, statement.words)).count(",") + 1
        is_set = message.descriptor.options.message_set_wire_format
        for first, last in islice(message.parsed["extensions"], len(spans), len(spans) + count):
            end = _MESSAGE_SET_END if is_set and last == LAST_FIELD_NUMBER else last + 1
            span = spans.add(start=first, end=end)
            for option in bracketed(statement.words, statement.line):
                self._set(option, span, message.full_name)

    def _oneof(self, statement: Statement, message: _Definition, oneof: _Definition) -> None:
        self._locate(statement, oneof.path)
        for inner in self._options(statement.body, oneof):
            with _reading(inner):
                self._field(inner, message, "field").oneof_index = oneof.path[-1]

    def _field(self, statement: Statement, scope: _Definition, member: str) -> Any:
        """Add to `scope` a `field` or an `extension`, and the message of a group or a map."""
        name = statement.words[statement.words.index("=") - 1]
        is_group = statement.opens_block
        key = name[0].lower() + name[1:] if is_group else name
        parsed = scope.parsed["fields" if member == "field" else "nested"][key]
        field = scope.add(member, name.lower() if is_group else name, parsed)
        self._locate(statement, field.path, has_comments=not is_group)
        source = field.descriptor
        _describe(source, parsed["id"], parsed["type"], parsed.get("rule", "optional"))
        if "extend" in parsed:
            source.extendee = parsed["extend"]
        if parsed.get("options", {}).get("proto3_optional"):
            source.proto3_optional = True
        options = list(bracketed(statement.words, statement.line))
        if is_group:
            source.type = source.TYPE_GROUP
            self._message(statement, scope.add_message(name, scope.nested(name)))
        elif "keyType" in parsed:
            self._map_entry(field, scope, options)
        for option in options:
            if option.name == "default":
                kind = "enum" if source.type_name else KIND_NAMES[source.type]
                source.default_value = default_value(name, kind, option.value)
            elif option.name == "json_name":
                source.json_name = string_value(option.value).decode()
            else:
                self._set(option, source, scope.full_name)
        return source

    def _map_entry(
        self, field: _Definition, scope: _Definition, options: list[WrittenOption]
    ) -> None:
        source = field.descriptor
        entry = scope.add_message(default_json_name(f"_{source.name}") + "Entry", {}).descriptor
        entry.options.map_entry = True
        _describe(source, source.number, entry.name, "repeated")
        for number, (name, key) in enumerate((("key", "keyType"), ("value", "type")), start=1):
            _describe(part := entry.field.add(name=name), number, field.parsed[key], "optional")
            for option in options:
                if option.name.partition(".")[0] == "features":
                    self._set(option, part, scope.full_name)

    def _enum(self, statement: Statement, enum: _Definition) -> None:
        self._locate(statement, enum.path)
        _reserve(enum, past_end=0)
        for inner in self._options(statement.body, enum):
            if (name := inner.words[0]) == "reserved":
                continue
            with _reading(inner):
                value = enum.add("value", name, {})
                value.descriptor.number = enum.parsed["values"][name]
                self._locate(inner, value.path)
                for option in bracketed(inner.words, inner.line):
                    self._set(option, value.descriptor, enum.full_name)

    def _service(self, statement: Statement, service: _Definition) -> None:
        self._locate(statement, service.path)
        for inner in self._options(statement.body, service):
            with _reading(inner):
                parsed = service.parsed["methods"][inner.words[1]]
                method = service.add("method", inner.words[1], parsed)
                source = method.descriptor
                source.input_type, source.output_type = (
                    parsed["requestType"],
                    parsed["responseType"],
                )
                source.client_streaming = bool(parsed.get("requestStream"))
                source.server_streaming = bool(parsed.get("responseStream"))
                self._locate(inner, method.path)
                self._options(inner.body, method)

    def _options(self, statements: list[Statement], owner: _Definition) -> list[Statement]:
        """Set the options that are among these statements, and return the other statements."""
        scope = owner.full_name.rpartition(".")[0] if owner.path else owner.full_name
        for statement in statements:
            if statement.words[0] == "option":
                with _reading(statement):
                    option = WrittenOption.of(statement.words[1:-1], statement.line)
                    self._set(option, owner.descriptor, scope)
        return [statement for statement in statements if statement.words[0] != "option"]

    def _set(self, option: WrittenOption, descriptor: Any, scope: str) -> None:
        if option.extensions:
            self.custom_options.append(CustomOption(option, descriptor, scope))
        else:
            text_format.Merge(option.as_text_format(), descriptor.options)

    def _locate(self, statement: Statement, path: SourcePath, has_comments: bool = True) -> None:
        start, end = statement.start, statement.end
        span = (*start, end[1]) if start[0] == end[0] else (*start, *end)
        location = self.file.source_code_info.location.add(path=path, span=span)
        if has_comments:
            location.leading_comments = statement.leading
            location.trailing_comments = statement.trailing
            location.leading_detached_comments.extend(statement.detached)


def _describe(field: FieldDescriptorProto, number: int, written_type: str, label: str) -> None:
    field.number, field.json_name = number, default_json_name(field.name)
    field.label = FieldDescriptorProto.Label.Value(f"LABEL_{label.upper()}")
    if written_type in SCALARS:
        field.type = _TYPE_NUMBERS[written_type]
        field.ClearField("type_name")
    else:
        field.type_name = written_type


def _reserve(definition: _Definition, past_end: int) -> None:
    """A message's ranges end one past their last number, and an enum's end at it."""
    for reserved in definition.parsed.get("reserved", ()):
        if isinstance(reserved, str):
            definition.descriptor.reserved_name.append(reserved)
        else:
            definition.descriptor.reserved_range.add(start=reserved[0], end=reserved[1] + past_end)
