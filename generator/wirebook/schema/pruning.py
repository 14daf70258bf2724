"""Taking definitions out of a linked schema, from the model and from its descriptors alike."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from google.protobuf.descriptor_pb2 import (
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

from wirebook_explorer.linker.nodes import Node, scoped
from wirebook_explorer.schema import serialization
from wirebook_explorer.schema.model import (
    Definition,
    Field,
    Method,
    OptionValues,
    ProtoFile,
    Schema,
    Token,
)


@dataclass(frozen=True, slots=True)
class Pruned:
    schema: Schema
    changed_files: set[str]
    """Those that remain, but whose text names something that does not."""


def definitions_of(schema: Schema) -> Iterator[Definition]:
    for message in schema.messages.values():
        yield from (message, *message.oneofs, *message.fields)
    for enum in schema.enums.values():
        yield from (enum, *enum.values)
    for service in schema.services.values():
        yield from (service, *service.methods)
    yield from schema.extensions.values()


def with_dependants(schema: Schema, names: Iterable[str]) -> set[str]:
    """These full names, and those of every definition that makes no sense without them."""
    # Nobody wrote a map's `key` and `value`, so a pattern such as `*.key` does not mean them.
    entries = (message for message in schema.messages.values() if message.map_entry)
    gone = set(names) - {member.full_name for entry in entries for member in entry.fields}
    count = -1
    while count != len(gone):
        count = len(gone)
        for one in definitions_of(schema):
            if not gone.isdisjoint(_needed_by(one)):
                gone.add(one.full_name)
            if isinstance(one, Field) and one.full_name in gone:
                gone.update(_declared_with(one, schema))
        for message in schema.messages.values():
            left = {one.oneof for one in message.fields if one.full_name not in gone}
            gone.update(one.full_name for one in message.oneofs if one.name not in left)
    return gone


def prune(schema: Schema, gone: set[str], gone_files: set[str]) -> Pruned:
    """A copy without these definitions and files, nor the imports that only those files needed.

    `gone` must hold all of its dependants. The copy has no digest, and nothing from `formats.toml`.
    """
    descriptors = FileDescriptorSet.FromString(schema.descriptors)
    public = {f.name: [f.dependency[n] for n in f.public_dependency] for f in descriptors.file}
    still_needed = _imported(schema, {name: public[name] for name in gone_files})
    gone_files = gone_files | (_imported(schema, {}) - still_needed)
    gone = gone | {one.full_name for one in definitions_of(schema) if one.file in gone_files}
    changed = {one.file for one in definitions_of(schema) if one.full_name in gone}
    copy = _relinked(schema, b"")
    _keep(descriptors.file, lambda file: file.name not in gone_files)
    copy.files = {name: file for name, file in copy.files.items() if name not in gone_files}
    for file in descriptors.file:
        if gone_files.intersection(file.dependency):
            _drop_imports(file, gone_files, public)
            copy.files[file.name].imports = list(file.dependency)
            changed.add(file.name)
        if not gone.isdisjoint(_declared_extensions(file)):
            changed.add(file.name)
        _prune_descriptor(Node.of_file(file), gone)
    _prune_model(copy, gone)
    holders: list[tuple[str, ProtoFile | Definition]] = list(copy.files.items())
    holders += [(one.file, one) for one in definitions_of(copy)]
    for name, holder in holders:
        if (options := _visible_options(holder.options, schema, gone)) != holder.options:
            holder.options = options
            changed.add(name)
    for member in (one for one in definitions_of(copy) if isinstance(one, Field)):
        if f"{member.type_name}.{member.default}" in gone:
            member.default = None
            changed.add(member.file)
    copy.digest, copy.formats = "", {}
    return Pruned(_relinked(copy, descriptors.SerializeToString(deterministic=True)), changed)


def _relinked(schema: Schema, descriptors: bytes) -> Schema:
    return serialization.loads(serialization.dumps(schema), descriptors)


def _needed_by(definition: Definition) -> list[str | None]:
    scope = definition.full_name.rpartition(".")[0]
    match definition:
        case Field():
            oneof = definition.oneof and f"{scope}.{definition.oneof}"
            return [scope, definition.type_name, definition.extendee, oneof]
        case Method():
            return [scope, definition.request, definition.response]
    return [scope]


def _declared_with(member: Field, schema: Schema) -> Iterator[str]:
    """One statement declares a map and its entry, or a group and its type."""
    owner = schema.messages.get(member.full_name.rpartition(".")[0])
    if owner and owner.map_entry:
        yield owner.full_name
    inner = member.message
    is_group = inner and member.kind == "group" and inner.line == member.line > 0
    if inner and (inner.map_entry or (is_group and inner.file == member.file)):
        yield inner.full_name


def _imported(schema: Schema, gone: dict[str, list[str]]) -> set[str]:
    """The site's own files and all that they import. `gone` holds what files that go pass on."""
    waiting = [n for n, file in schema.files.items() if not file.is_dependency and n not in gone]
    found = set(waiting)
    while waiting:
        name = waiting.pop()
        fresh = set(gone.get(name, schema.files[name].imports)) - found
        found |= fresh
        waiting += fresh
    return found


def _keep(items: Any, is_kept: Callable[[Any], bool]) -> None:
    """Filter a list, or a repeated field of a descriptor, in place."""
    for index in reversed(range(len(items))):
        if not is_kept(items[index]):
            del items[index]


def _drop_imports(file: FileDescriptorProto, gone: set[str], public: dict[str, list[str]]) -> None:
    """What a dropped import passed on with `import public` is imported directly instead."""

    def remaining(names: Iterable[str]) -> Iterator[str]:
        for name in names:
            yield from remaining(public[name]) if name in gone else [name]

    imports = list(dict.fromkeys(remaining(file.dependency)))
    file.dependency[:] = imports
    file.public_dependency[:] = [imports.index(name) for name in remaining(public[file.name])]
    file.ClearField("weak_dependency")


def _declared_extensions(file: FileDescriptorProto) -> Iterator[str]:
    """The names that the `declaration` options of a file's extension ranges give."""
    for node in Node.of_file(file).descendants():
        for span in getattr(node.descriptor, "extension_range", ()):
            for declared in span.options.declaration:
                yield from (declared.full_name[1:], declared.type[1:])


def _prune_descriptor(node: Node, gone: set[str]) -> None:
    descriptor = node.descriptor
    _drop_custom_options(descriptor)
    is_field = isinstance(descriptor, FieldDescriptorProto)
    if is_field and f"{descriptor.type_name[1:]}.{descriptor.default_value}" in gone:
        descriptor.ClearField("default_value")
    for span in getattr(descriptor, "extension_range", ()):
        span.ClearField("options")  # They declare the extensions by name.
    oneofs = [oneof.name for oneof in getattr(descriptor, "oneof_decl", ())]
    for field, children in descriptor.ListFields():
        if field.is_repeated and field.message_type and hasattr(children[0], "name"):
            _keep(children, lambda child: scoped(node.full_name, child.name) not in gone)
    if oneofs:
        members = [field for field in descriptor.field if field.HasField("oneof_index")]
        left = sorted({field.oneof_index for field in members})
        names = {oneofs[index] for index in left}
        _keep(descriptor.oneof_decl, lambda oneof: oneof.name in names)
        for field in members:
            field.oneof_index = left.index(field.oneof_index)
    values = [value.number for value in getattr(descriptor, "value", ())]
    if values and descriptor.options.allow_alias and len(set(values)) == len(values):
        descriptor.options.ClearField("allow_alias")
    for member in node.members():
        _prune_descriptor(member, gone)


def _drop_custom_options(descriptor: Any) -> None:
    """Their bytes may hold what is hidden, and nothing that loads these descriptors reads them."""
    if descriptor.HasField("options"):
        descriptor.options.DiscardUnknownFields()
        for field, _ in descriptor.options.ListFields():
            if field.is_extension:
                descriptor.options.ClearExtension(field)


def _prune_model(schema: Schema, gone: set[str]) -> None:
    def is_kept(definition: Definition) -> bool:
        return definition.full_name not in gone

    tables: tuple[dict[str, Any], ...]
    tables = schema.messages, schema.enums, schema.services, schema.extensions
    for table in tables:
        for name in gone & table.keys():
            del table[name]
    for message in schema.messages.values():
        # A page must not offer these numbers as unused.
        taken = [(one.number, one.number) for one in message.fields if not is_kept(one)]
        message.reserved_ranges = sorted(message.reserved_ranges + taken)
        message.label = None
        _keep(message.fields, is_kept)
        _keep(message.oneofs, is_kept)
    for enum in schema.enums.values():
        _keep(enum.values, is_kept)
    for service in schema.services.values():
        _keep(service.methods, is_kept)
    for member in schema.fields.values():
        member.holds = member.cases = member.refers = member.shows = None


def _visible_options(
    options: OptionValues, schema: Schema, gone: set[str], message: str = ""
) -> OptionValues:
    """`options` are the fields of `message`, and those that are gone are left out at any depth."""
    visible = {}
    for key, value in options.items():
        member = schema.fields.get(key[1:-1] if key.startswith("(") else f"{message}.{key}")
        if member is None:  # A standard option.
            visible[key] = value
        elif member.full_name not in gone:
            elements = [
                _visible_options(one, schema, gone, member.type_name or "")
                if isinstance(one, dict)
                else one
                for one in (value if member.repeated else [value])
                if not (isinstance(one, Token) and f"{member.type_name}.{one.text}" in gone)
            ]
            if elements:
                visible[key] = elements if member.repeated else elements[0]
    return visible
