"""A file descriptor as `.proto` source that compiles back to the same descriptor."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import groupby
from typing import Any

from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    SymbolVisibility,
)

from wirebook.schema.sync.names import Names
from wirebook.schema.sync.notes import STRAYS, Note, Notes
from wirebook_explorer.linker.features import syntax_of
from wirebook_explorer.linker.nodes import KIND_NAMES, Node, default_json_name
from wirebook_explorer.linker.options import Options, quoted

Lines = list[str]

_INDENT = "  "
_WIDTH = 100
_LAST_FIELD_NUMBER = (1 << 29) - 1
_LAST_INT32 = (1 << 31) - 1
_VISIBILITY: dict[int, str] = {
    SymbolVisibility.VISIBILITY_LOCAL: "local ",
    SymbolVisibility.VISIBILITY_EXPORT: "export ",
}


def print_file(file: FileDescriptorProto, options: Options, names: Names, notes: Notes) -> str:
    """Only `notes` supplies comments: any that the descriptor carries are ignored."""
    return "\n".join(_Printer(file, options, names, notes).file()) + "\n"


class _Printer:
    def __init__(
        self, file: FileDescriptorProto, options: Options, names: Names, notes: Notes
    ) -> None:
        self._file = file
        self._options = options
        self._names = names
        self._notes = notes
        self._syntax = syntax_of(file)
        self._top = Node.of_file(file)
        nodes = {node.full_name: node for node in self._top.descendants()}
        # Map entries and groups are declared by the field that uses them.
        self._inline = {
            target.full_name: target
            for node in nodes.values()
            if (target := nodes.get(getattr(node.descriptor, "type_name", "")[1:]))
            and (self._is_group(node) or getattr(target.descriptor.options, "map_entry", False))
        }

    def file(self) -> Lines:
        top = self._top
        keyword, _, version = self._syntax.rpartition(" ")
        package = [f"package {top.full_name};"] if top.full_name else []
        return _spaced(
            [
                self._part(top, "syntax", [f'{keyword or "syntax"} = "{version}";']),
                self._part(top, "package", package),
                self._part(top, "dependency", self._imports()),
                self._option_statements(top),
                *self._types(top),
                *map(self._service, top.children("service")),
                self._notes.at(self._anchor(top), STRAYS).detached,
            ]
        )

    def _imports(self) -> Lines:
        file = self._file
        modifiers = dict.fromkeys(file.public_dependency, "public ")
        modifiers |= dict.fromkeys(file.weak_dependency, "weak ")
        return [
            *(f"import {modifiers.get(i, '')}{quoted(n)};" for i, n in enumerate(file.dependency)),
            *(f"import option {quoted(name)};" for name in file.option_dependency),
        ]

    def _types(self, scope: Node) -> list[Lines]:
        messages = [node for node in scope.messages() if node.full_name not in self._inline]
        blocks = [self._type(node, "message", self._message_body(node)) for node in messages]
        for enum in scope.children("enum_type"):
            values = [self._enum_value(value) for value in enum.children("value")]
            body = [self._option_statements(enum), *values, self._reserved(enum, end_offset=0)]
            blocks.append(self._type(enum, "enum", body))
        runs = groupby(scope.children("extension"), lambda node: node.descriptor.extendee)
        for index, (extendee, run) in enumerate(runs):
            heading = f"extend {self._spelt(extendee, scope.full_name)}"
            block = _block(heading, map(self._field, run))
            blocks.append(block if index else self._part(scope, "extension", block))
        return blocks

    def _type(self, node: Node, keyword: str, body: Iterable[Lines]) -> Lines:
        visibility = _VISIBILITY.get(getattr(node.descriptor, "visibility", 0), "")
        return self._noted(node, _block(f"{visibility}{keyword} {node.descriptor.name}", body))

    def _message_body(self, message: Node) -> list[Lines]:
        body = [self._option_statements(message)]
        oneofs = list(message.children("oneof_decl"))
        for index, run in groupby(message.children("field"), _oneof_index):
            fields = list(map(self._field, run))
            if index is None:
                body += fields
            else:
                oneof = oneofs[index]
                body.append(self._type(oneof, "oneof", [self._option_statements(oneof), *fields]))
        last = self._last_number(message)
        ranges = [
            line
            for span in message.descriptor.extension_range
            for line in _with_options(
                f"extensions {_range(span.start, span.end - 1, last)}",
                self._assignments(span, message.full_name),
            )
        ]
        body += (
            self._reserved(message, end_offset=1),
            self._part(message, "extension_range", ranges),
        )
        return body + self._types(message)

    def _field(self, node: Node) -> Lines:
        field: FieldDescriptorProto = node.descriptor
        scope = node.full_name.rpartition(".")[0]
        settings = self._assignments(field, scope)
        if field.json_name not in ("", default_json_name(field.name)):
            settings.insert(0, f"json_name = {quoted(field.json_name)}")
        if field.HasField("default_value"):
            settings.insert(0, f"default = {_default(field)}")
        inline = self._inline.get(field.type_name[1:])
        if inline and self._is_group(node):
            heading = f"{self._label(field)}group {inline.descriptor.name} = {field.number}"
            heading += f" [{', '.join(settings)}]" if settings else ""
            return self._noted(inline, _block(heading, self._message_body(inline)))
        if inline:
            key, value = (self._type_of(member, scope) for member in inline.descriptor.field)
            declared = f"map<{key}, {value}>"
        else:
            declared = self._label(field) + self._type_of(field, scope)
        return self._noted(
            node, _with_options(f"{declared} {field.name} = {field.number}", settings)
        )

    def _is_group(self, node: Node) -> bool:
        return self._syntax == "proto2" and node.descriptor.type == FieldDescriptorProto.TYPE_GROUP

    def _label(self, field: FieldDescriptorProto) -> str:
        if field.label == field.LABEL_REPEATED:
            return "repeated "
        if self._syntax == "proto2" and not field.HasField("oneof_index"):
            return "required " if field.label == field.LABEL_REQUIRED else "optional "
        return "optional " if field.proto3_optional else ""

    def _type_of(self, field: FieldDescriptorProto, scope: str) -> str:
        return self._spelt(field.type_name, scope) if field.type_name else KIND_NAMES[field.type]

    def _enum_value(self, node: Node) -> Lines:
        value = node.descriptor
        settings = self._assignments(value, node.full_name)
        return self._noted(node, _with_options(f"{value.name} = {value.number}", settings))

    def _reserved(self, node: Node, end_offset: int) -> Lines:
        """A message's ranges stop one short of their `end`; an enum's include it."""
        last = self._last_number(node) if end_offset else _LAST_INT32
        source = node.descriptor
        ranges = [_range(span.start, span.end - end_offset, last) for span in source.reserved_range]
        is_edition = self._syntax.startswith("edition")
        names = [name if is_edition else quoted(name) for name in source.reserved_name]
        lines = [f"reserved {', '.join(group)};" for group in (ranges, names) if group]
        return self._part(node, "reserved_range", lines)

    def _last_number(self, message: Node) -> int:
        is_set = message.descriptor.options.message_set_wire_format
        return _LAST_INT32 - 1 if is_set else _LAST_FIELD_NUMBER

    def _service(self, service: Node) -> Lines:
        body = [self._option_statements(service)]
        for node in service.children("method"):
            method = node.descriptor
            request, response = (
                ("stream " if streams else "") + self._spelt(name, service.full_name)
                for streams, name in (
                    (method.client_streaming, method.input_type),
                    (method.server_streaming, method.output_type),
                )
            )
            heading = f"rpc {method.name}({request}) returns ({response})"
            block = _block(heading, [self._option_statements(node)])
            body.append(self._noted(node, block if method.HasField("options") else [f"{heading};"]))
        return self._type(service, "service", body)

    def _option_statements(self, node: Node) -> Lines:
        settings = self._assignments(node.descriptor, node.full_name)
        return self._part(node, "options", [f"option {setting};" for setting in settings])

    def _assignments(self, descriptor: Any, scope: str) -> list[str]:
        def spelt(match: re.Match[str]) -> str:
            return f"({self._spelt(match[1], scope)})"

        pairs = self._options.of(descriptor)
        return [re.sub(r"\((.*?)\)", spelt, name) + f" = {value}" for name, value in pairs]

    def _spelt(self, full_name: str, scope: str) -> str:
        return self._names.spelt(full_name, scope, self._file.package)

    def _anchor(self, node: Node) -> str:
        return node.full_name if node.path else f"/{self._file.name}"

    def _noted(self, node: Node, lines: Lines) -> Lines:
        return _commented(self._notes.at(node.full_name), lines)

    def _part(self, node: Node, part: str, lines: Lines) -> Lines:
        return _commented(self._notes.at(self._anchor(node), part), lines) if lines else []


def _oneof_index(node: Node) -> int | None:
    field = node.descriptor
    is_declared = field.HasField("oneof_index") and not field.proto3_optional
    return int(field.oneof_index) if is_declared else None


def _default(field: FieldDescriptorProto) -> str:
    if field.type == field.TYPE_BYTES:
        return f'"{field.default_value}"'  # Descriptors keep it escaped.
    return quoted(field.default_value) if field.type == field.TYPE_STRING else field.default_value


def _range(first: int, last: int, largest: int) -> str:
    return str(first) if first == last else f"{first} to {'max' if last == largest else last}"


def _with_options(statement: str, settings: list[str]) -> Lines:
    line = f"{statement} [{', '.join(settings)}];" if settings else f"{statement};"
    if len(line) <= _WIDTH or not settings:
        return [line]
    separated = [f"{setting}," for setting in settings[:-1]] + settings[-1:]
    return [f"{statement} [", *(_INDENT + setting for setting in separated), "];"]


def _block(heading: str, body: Iterable[Lines]) -> Lines:
    lines = [_INDENT + line if line else "" for line in _spaced(body, tight=True)]
    if next((line for line in lines if not line.lstrip().startswith("//")), None) == "":
        lines.insert(0, "")  # Or protoc would give a free-standing comment to the heading.
    return [f"{heading} {{", *lines, "}"] if lines else [f"{heading} {{}}"]


def _spaced(blocks: Iterable[Lines], *, tight: bool = False) -> Lines:
    """Blocks with blank lines between them; if `tight`, not between two single lines."""
    lines: Lines = []
    was_single = False
    for block in filter(None, blocks):
        is_single = tight and len(block) == 1
        lines += block if not lines or (was_single and is_single) else ["", *block]
        was_single = is_single
    return lines


def _commented(note: Note, lines: Lines) -> Lines:
    above = [line for comment in note.detached for line in (*_comment(comment), "")]
    above += _comment(note.leading)
    trailing = _comment(note.trailing)
    if len(trailing) == 1 and len(lines) == 1 and lines[0].endswith(";"):
        return [*above, f"{lines[0]}  {trailing[0]}"]
    return [*above, *(["//"] if note.leading and trailing else []), *trailing, *lines]


def _comment(text: str) -> Lines:
    """`text` is as protoc reports it, without its comment markers."""
    lines = re.sub(r"\A\*+\s*?\n", "", text).rstrip().splitlines()
    return [f"//{line}".rstrip() for line in lines]
