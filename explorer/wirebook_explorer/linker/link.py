"""Descriptors to the schema model, with every edition feature resolved."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    FeatureSet,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)
from google.protobuf.descriptor_pool import DescriptorPool

from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.linker.comments import Comments
from wirebook_explorer.linker.features import syntax_of
from wirebook_explorer.linker.loadable import loadable
from wirebook_explorer.linker.markers import read_markers
from wirebook_explorer.linker.nodes import KIND_NAMES, Node, default_json_name
from wirebook_explorer.linker.options import Options
from wirebook_explorer.schema import model

_UNPACKABLE = ("string", "bytes", "message", "group")
_ATTRIBUTES = ("deprecated", "packed", "map_entry")
"""Options that the model keeps as attributes of their own."""


@dataclass(frozen=True, slots=True)
class Descriptors:
    files: list[FileDescriptorProto]
    """Each comes after the files that it imports."""
    dependencies: set[str]
    pool: DescriptorPool
    """A private one: users import their own generated code into the same process."""
    missing: frozenset[str] = frozenset()
    """The dependencies that only stand in for imports that were not found."""


def link(descriptors: Descriptors) -> model.Schema:
    """The definitions alone, with no formats and no digest."""
    return finish(linking(descriptors))


def linking(descriptors: Descriptors) -> Job[model.Schema]:
    """`link`, a file at a time."""
    schema = model.Schema(
        files={}, messages={}, enums={}, extensions={}, services={}, formats={}, digest=""
    )
    options = Options(descriptors.pool)
    bare = FileDescriptorSet()
    for done, file in enumerate(descriptors.files):
        yield Progress("Linking schemas", done, len(descriptors.files))
        _FileLinker(file, options, schema).link(file.name in descriptors.dependencies)
        schema.files[file.name].is_missing = file.name in descriptors.missing
        bare.file.append(loadable(file))
    return replace(
        schema,
        files=dict(sorted(schema.files.items())),
        descriptors=bare.SerializeToString(deterministic=True),
    )


class _FileLinker:
    def __init__(self, file: FileDescriptorProto, options: Options, schema: model.Schema) -> None:
        self._file = file
        self._options = options
        self._schema = schema
        self._comments = Comments(file)

    def link(self, is_dependency: bool) -> None:
        file = self._file
        self._schema.files[file.name] = model.ProtoFile(
            name=file.name,
            package=file.package,
            syntax=syntax_of(file),
            doc=read_markers(self._comments.file_doc())[0],
            imports=list(file.dependency),
            options=self._options.values(file),
            is_dependency=is_dependency,
        )
        top = Node.of_file(file)
        self._scope(top)
        for service in top.children("service"):
            methods = [self._method(method) for method in service.children("method")]
            self._schema.services[service.full_name] = model.Service(
                **self._common(service), methods=methods
            )

    def _scope(self, scope: Node) -> None:
        for message in scope.messages():
            self._message(message)
        for enum in scope.children("enum_type"):
            self._schema.enums[enum.full_name] = self._enum(enum)
        for extension in scope.children("extension"):
            self._schema.extensions[extension.full_name] = self._field(extension, None)

    def _common(self, node: Node) -> dict[str, Any]:
        doc, markers = read_markers(self._comments.doc(node.path))
        facts: dict[str, Any] = {
            "full_name": node.full_name,
            "doc": doc,
            "markers": markers,
            "file": self._file.name,
            "line": self._comments.line(node.path),
        }
        if node.descriptor.HasField("options"):
            options = self._options.values(node.descriptor)
            facts["deprecated"] = options.get("deprecated", False)
            facts["options"] = {key: options[key] for key in options if key not in _ATTRIBUTES}
        return facts

    def _message(self, node: Node) -> None:
        source: DescriptorProto = node.descriptor
        message = self._schema.messages[node.full_name] = model.Message(
            **self._common(node),
            map_entry=source.options.map_entry,
            reserved_ranges=[(span.start, span.end - 1) for span in source.reserved_range],
            reserved_names=list(source.reserved_name),
            extension_ranges=[(span.start, span.end - 1) for span in source.extension_range],
            reserved_extensions=[
                declaration.number
                for span in source.extension_range
                for declaration in span.options.declaration
                if declaration.reserved
            ],
            message_set=source.options.message_set_wire_format,
        )
        self._scope(node)
        message.fields = [self._field(field, source) for field in node.children("field")]
        declared = {field.oneof for field in message.fields}
        message.oneofs = [
            model.Oneof(**self._common(oneof))
            for oneof in node.children("oneof_decl")
            if oneof.descriptor.name in declared
        ]

    def _field(self, node: Node, owner: DescriptorProto | None) -> model.Field:
        source: FieldDescriptorProto = node.descriptor
        features = node.features
        kind = KIND_NAMES[source.type]
        target = self._schema.messages.get(source.type_name[1:])
        is_map = target is not None and target.map_entry
        if kind == "message" and features.message_encoding == FeatureSet.DELIMITED:
            in_map = owner is not None and owner.options.map_entry
            kind = "message" if is_map or in_map else "group"
        repeated = source.label == source.LABEL_REPEATED
        in_oneof = source.HasField("oneof_index")
        packed = features.repeated_field_encoding == FeatureSet.PACKED
        if repeated and source.options.HasField("packed"):
            packed = source.options.packed
        always_present = in_oneof or owner is None or kind in ("message", "group")
        field = model.Field(
            **self._common(node),
            number=source.number,
            kind=kind,
            type_name=source.type_name[1:] or None,
            json_name=_text(source.json_name) or default_json_name(source.name),
            repeated=repeated,
            required=source.label == source.LABEL_REQUIRED
            or features.field_presence == FeatureSet.LEGACY_REQUIRED,
            packed=packed and repeated and kind not in _UNPACKABLE,
            has_presence=not repeated
            and (always_present or features.field_presence != FeatureSet.IMPLICIT),
            optional_keyword=source.proto3_optional,
            checks_utf8=kind == "string" and features.utf8_validation == FeatureSet.VERIFY,
            default=_text(source.default_value) if source.HasField("default_value") else None,
            extendee=source.extendee[1:] or None,
        )
        if owner is not None and in_oneof and not source.proto3_optional:
            field.oneof = owner.oneof_decl[source.oneof_index].name
        if target is not None and is_map:
            _describe_entry(target, field)
        elif target is not None and source.type == source.TYPE_GROUP:
            # One statement declares both, and protoc gives its comment to the message.
            field.doc = field.doc or target.doc
        return field

    def _enum(self, node: Node) -> model.Enum:
        source = node.descriptor
        return model.Enum(
            **self._common(node),
            values=[
                model.EnumValue(**self._common(value), number=value.descriptor.number)
                for value in node.children("value")
            ],
            closed=node.features.enum_type == FeatureSet.CLOSED,
            reserved_ranges=[(span.start, span.end) for span in source.reserved_range],
            reserved_names=list(source.reserved_name),
        )

    def _method(self, node: Node) -> model.Method:
        source = node.descriptor
        return model.Method(
            **self._common(node),
            request=source.input_type[1:],
            response=source.output_type[1:],
            client_streaming=source.client_streaming,
            server_streaming=source.server_streaming,
        )


def _text(value: str | bytes) -> str:
    """The library gives bytes for a string that is not UTF-8."""
    return value if isinstance(value, str) else value.decode(errors="backslashreplace")


def _describe_entry(entry: model.Message, field: model.Field) -> None:
    """A map's entry message is made by the compiler, so nobody can comment on it."""
    key, value = entry.fields
    entry.doc = f"One entry of the map [`{field.name}`][{field.full_name}], as it is on the wire."
    key.doc = "What the entry is looked up by. Of two entries with one key, the later wins."
    value.doc = "What the key maps to. Left out, it reads as its type's empty or zero value."
    entry.line = key.line = value.line = field.line
