"""A source's file descriptors, whether compiled here or given as a descriptor set."""

from __future__ import annotations

from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from posixpath import dirname
from typing import Any, cast

from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

from wirebook.disk.files import shown
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.compiler import compile_files
from wirebook.schema.imports.gathering import SourceFile, gather_dependencies
from wirebook.schema.imports.incomplete import completed
from wirebook.schema.imports.own_files import LIBRARY_PATH
from wirebook.schema.sources import Location, Sources
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.linker.descriptor_sets import DescriptorSet
from wirebook_explorer.linker.link import Descriptors
from wirebook_explorer.linker.loadable import loadable
from wirebook_explorer.linker.nodes import Node, messages_in, scoped
from wirebook_explorer.linker.source_comments import restore_comments
from wirebook_explorer.linker.stand_ins import StandIns


def descriptors_of(sources: Sources) -> Descriptors:
    if sources.descriptor_set is None:
        files, stand_ins = _compiled(sources.files)
        dependencies = {name for name, file in sources.files.items() if file.is_dependency}
        return _with_stand_ins(files, dependencies, stand_ins, sources.location)
    try:
        given = DescriptorSet.parse(sources.descriptor_set)
        descriptors = _complete_set(given, sources)
        if given.as_json:
            return _complete_set(given.with_options(descriptors.pool), sources)
    except InputError as error:
        raise BuildError([Diagnostic(str(error), shown(sources.location.schemas))]) from None
    return descriptors


def checked(
    files: list[FileDescriptorProto], dependencies: set[str], location: Location
) -> Descriptors:
    pool = DescriptorPool()
    for file in files:
        try:
            pool.AddSerializedFile(loadable(file).SerializeToString())
        except (TypeError, KeyError, ValueError) as error:
            reason = f"the protobuf library rejects {file.name}: {error}"
            raise BuildError([Diagnostic(reason, shown(location.schemas))]) from None
        _resolve_type_names(file, pool)
    return Descriptors(files, dependencies, pool)


def _compiled(sources: dict[str, SourceFile]) -> tuple[list[FileDescriptorProto], StandIns]:
    stand_ins = StandIns(name for name, file in sources.items() if file.is_missing)
    sources = completed(sources, stand_ins)
    files = compile_files(sources) if sources else []
    for file in files:
        restore_comments(file, sources[file.name].text_to_compile())
    return files, stand_ins


def _with_stand_ins(
    files: list[FileDescriptorProto], dependencies: set[str], stand_ins: StandIns, where: Location
) -> Descriptors:
    missing = frozenset(stand_ins.files)
    return replace(checked(files, dependencies | missing, where), missing=missing)


def _complete_set(given: DescriptorSet, sources: Sources) -> Descriptors:
    """The files of a set, with the imports that it lacks found, or else given stand-ins."""
    location, files = sources.location, {file.name: file for file in given.files}
    wanted = {name: one.name for one in given.files for name in one.dependency if name not in files}
    lacking = gather_dependencies(
        wanted, location.schemas, location.includes, sources.allow_missing
    )
    found, stand_ins = _compiled(lacking)
    added = {file.name: file for file in found if file.name not in files}
    for name in stand_ins.files.keys() & files.keys():  # The set has what a found file wanted.
        del stand_ins.files[name]
    if stand_ins.files:
        real = [*given.files, *(one for one in added.values() if one.name not in stand_ins.files)]
        nodes = (node for file in real for node in Node.of_file(file).descendants())
        known = {node.full_name for node in nodes if node.is_type}
        for file in given.files:
            stand_ins.declare_for(file, known)
    dependencies = _dependencies_in(given) | added.keys()
    files |= added | stand_ins.files
    try:
        order = TopologicalSorter({name: file.dependency for name, file in files.items()})
        ordered = [files[name] for name in order.static_order() if name in files]
    except CycleError as error:
        reason = f"its files import each other: {' -> '.join(error.args[1])}"
        raise BuildError([Diagnostic(reason, shown(location.schemas))]) from None
    return _with_stand_ins(ordered, dependencies, stand_ins, location)


def _resolve_type_names(file: FileDescriptorProto, pool: DescriptorPool) -> None:
    """Spell every type in full, as protoc does; other tools leave names relative."""
    scopes = {name: [*message.field, *message.extension] for name, message in messages_in(file)}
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


def _dependencies_in(given: DescriptorSet) -> set[str]:
    """The files of a set that are only imports. Unless it says, known libraries are presumed."""
    if marks := given.import_marks():
        return {name for name, is_import in marks.items() if is_import}
    names = {file.name for file in given.files}
    imported = {name for file in given.files for name in file.dependency}
    own_folders = set(map(dirname, names - imported))
    return {one for one in names if LIBRARY_PATH.match(one) and dirname(one) not in own_folders}
