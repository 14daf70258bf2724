"""A source's file descriptors, whether compiled here or given as a descriptor set."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from posixpath import dirname
from typing import Any, cast

from google.protobuf import json_format
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from wirebook.disk.files import shown
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.compiler import compile_files
from wirebook.schema.imports import LIBRARY_PATH, gather_dependencies
from wirebook.schema.nodes import scoped
from wirebook.schema.source_comments import restore_block_comments
from wirebook.schema.sources import Location, Sources

_GZIP_SIGNATURE = b"\x1f\x8b"
_LARGEST_SET = 1 << 30

# A buf image is a descriptor set whose files each have one more message, with an import flag.
_BUF_EXTENSION = 8042
_BUF_IS_IMPORT = b"\x08\x01"


@dataclass(frozen=True, slots=True)
class Descriptors:
    files: list[FileDescriptorProto]
    """Each comes after the files that it imports."""
    dependencies: set[str]
    pool: DescriptorPool
    """A private one: users import their own generated code into the same process."""


def descriptors_of(sources: Sources) -> Descriptors:
    if sources.descriptor_set is None:
        files = compile_files(sources.files)
        for compiled in files:
            restore_block_comments(compiled, sources.files[compiled.name].text)
        dependencies = {name for name, file in sources.files.items() if file.is_dependency}
    else:
        files, dependencies = _complete_set(sources.descriptor_set, sources.location)
    return checked(files, dependencies, sources.location)


def checked(
    files: list[FileDescriptorProto], dependencies: set[str], location: Location
) -> Descriptors:
    pool = DescriptorPool()
    for file in files:
        try:
            pool.AddSerializedFile(file.SerializeToString())
        except (TypeError, KeyError, ValueError) as error:
            reason = f"the protobuf library rejects {file.name}: {error}"
            raise BuildError([Diagnostic(reason, shown(location.schemas))]) from None
        _resolve_type_names(file, pool)
    return Descriptors(files, dependencies, pool)


def _messages_in(file: FileDescriptorProto) -> Iterator[tuple[str, DescriptorProto]]:
    """Every message with its full name, each before those nested in it."""

    def walk(scope: str, group: Iterable[DescriptorProto]) -> Iterator[tuple[str, DescriptorProto]]:
        for message in group:
            yield (name := scoped(scope, message.name)), message
            yield from walk(name, message.nested_type)

    return walk(file.package, file.message_type)


def _complete_set(data: bytes, location: Location) -> tuple[list[FileDescriptorProto], set[str]]:
    files = {file.name: file for file in _parse_set(data, location)}
    dependencies = _dependencies_among(files)
    wanted = {
        name: file.name for file in files.values() for name in file.dependency if name not in files
    }
    if wanted:
        for file in compile_files(gather_dependencies(wanted, location.schemas, location.includes)):
            if files.setdefault(file.name, file) is file:
                dependencies.add(file.name)
    try:
        order = TopologicalSorter({name: file.dependency for name, file in files.items()})
        return [files[name] for name in order.static_order() if name in files], dependencies
    except CycleError as error:
        reason = f"its files import each other: {' -> '.join(error.args[1])}"
        raise BuildError([Diagnostic(reason, shown(location.schemas))]) from None


def _parse_set(data: bytes, location: Location) -> list[FileDescriptorProto]:
    parsed = FileDescriptorSet()
    try:
        if data.startswith(_GZIP_SIGNATURE):
            data = _decompressed(data, location)
        if data.startswith(b"{"):
            json_format.Parse(data, parsed, ignore_unknown_fields=True)
        else:
            parsed.ParseFromString(data)
    except (DecodeError, json_format.ParseError, zlib.error, UnicodeDecodeError):
        parsed.Clear()
    names: list[object] = [file.name for file in parsed.file]
    if names and all(isinstance(name, str) and "." in name for name in names):
        return list(parsed.file)
    reason = (
        "this is neither a .proto file nor a whole descriptor set; make one with "
        "`protoc --include_imports --include_source_info -o FILE` or `buf build -o FILE`"
    )
    raise BuildError([Diagnostic(reason, shown(location.schemas))])


def _decompressed(data: bytes, location: Location) -> bytes:
    """All of it or nothing, because the start of a set can pass for a set of fewer files."""
    stream = zlib.decompressobj(zlib.MAX_WBITS | 16)
    expanded = stream.decompress(data, _LARGEST_SET + 1)
    if len(expanded) > _LARGEST_SET:
        reason = "it expands to more than 1 GiB, the most that Wirebook decompresses"
    elif not stream.eof:
        reason = "its gzip data is cut short; copy or make the file again"
    else:
        return expanded
    raise BuildError([Diagnostic(reason, shown(location.schemas))])


def _dependencies_among(files: dict[str, FileDescriptorProto]) -> set[str]:
    """buf says which files are imports. protoc does not, so well-known libraries are presumed."""
    marks = {
        name: field.data
        for name, file in files.items()
        for field in cast("Iterable[Any]", UnknownFieldSet(file))
        if field.field_number == _BUF_EXTENSION and isinstance(field.data, bytes)
    }
    if marks:
        return {name for name, mark in marks.items() if mark.startswith(_BUF_IS_IMPORT)}
    imported = {name for file in files.values() for name in file.dependency}
    own_folders = {dirname(name) for name in files if name not in imported}
    return {name for name in files if LIBRARY_PATH.match(name) and dirname(name) not in own_folders}


def _resolve_type_names(file: FileDescriptorProto, pool: DescriptorPool) -> None:
    """Spell every type in full, as protoc does; other tools leave names relative."""
    scopes = {name: [*message.field, *message.extension] for name, message in _messages_in(file)}
    for scope, fields in {file.package: list(file.extension), **scopes}.items():
        for field in fields:
            if all(name[:1] in ("", ".") for name in (field.type_name, field.extendee)):
                continue
            name = scoped(scope, field.name)
            find = pool.FindExtensionByName if field.extendee else pool.FindFieldByName
            known = find(name)
            field.type = cast("Any", known.type)
            if target := known.message_type or known.enum_type:
                field.type_name = f".{target.full_name}"
            if field.extendee and known.containing_type:
                field.extendee = f".{known.containing_type.full_name}"
    for service in file.service:
        known_service = pool.FindServiceByName(scoped(file.package, service.name))
        for method, known_method in zip(service.method, known_service.methods, strict=True):
            method.input_type = f".{known_method.input_type.full_name}"
            method.output_type = f".{known_method.output_type.full_name}"
