"""Working out which of our files must change to match upstream, then changing them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from posixpath import basename

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook.disk.files import read_text, shown
from wirebook.errors import BuildError, Diagnostic
from wirebook.schema.compiler import compile_files
from wirebook.schema.descriptors import checked, descriptors_of
from wirebook.schema.diff import Change, compare
from wirebook.schema.diff.files import is_namesake
from wirebook.schema.diff.renames import new_names
from wirebook.schema.imports.gathering import (
    SourceFile,
    gather,
    is_import_path,
    proto_files,
    well_known_folder,
)
from wirebook.schema.sources import Location, Sources, find_sources, locate
from wirebook.schema.sync.lock import LOCK, Lock
from wirebook.schema.sync.moves import remainder, top_names
from wirebook.schema.sync.names import Names
from wirebook.schema.sync.notes import Note, Notes
from wirebook.schema.sync.printer import print_file
from wirebook.schema.sync.reach import reached
from wirebook.schema.sync.review import Stale, outdated_copies, review
from wirebook.schema.sync.writing import change_files
from wirebook_explorer.linker.comments import Comments
from wirebook_explorer.linker.link import Descriptors, link
from wirebook_explorer.linker.nodes import Node
from wirebook_explorer.linker.options import Options
from wirebook_explorer.schema.model import Definition, Schema


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    writes: dict[Path, str]
    deletions: list[Path]
    """Files all of whose definitions upstream now keeps elsewhere."""
    changes: list[Change]
    unexplained: list[Definition]
    """Definitions that will still have no meaning."""
    dropped: list[Note]
    """Comments of ours that will be in no file afterwards."""
    stale: list[Stale]
    followed: list[Definition]
    """Definitions whose meaning was a copy of upstream's comment, and changes with it."""
    schema: Schema
    """The definitions as they will be."""
    packages: dict[Path, str]
    """Each `.proto` file that our folder will have, with its package."""
    lock_path: Path
    lock: Lock
    """As it should be afterwards, with this sync's renames and any that are left from before."""

    @property
    def is_empty(self) -> bool:
        return not (self.writes or self.deletions)

    def apply(self, rewrites: Mapping[Path, bytes] = {}, *, uses_old_names: bool = False) -> bool:
        """Change our files, and with them the site's other files in `rewrites`.

        If the site still `uses_old_names` afterwards, the renames are kept for the next sync.
        Returns whether the lock file was written.
        """
        writes = {path: text.encode() for path, text in self.writes.items()} | dict(rewrites)
        deletions = list(self.deletions)
        lock = self.lock if uses_old_names else replace(self.lock, renamed={})
        if lock != Lock.read(self.lock_path):
            if lock == Lock():
                deletions.append(self.lock_path)
            else:
                writes[self.lock_path] = lock.text().encode()
        change_files(writes, deletions)
        return self.lock_path in writes


def plan_sync(
    source: Path,
    upstream: Path,
    roots: Sequence[str] = (),
    includes: Sequence[Path] = (),
    *,
    adopt_comments: bool = False,
    reviewed: Sequence[str] = (),
) -> Plan:
    """Changes nothing on disk. Raises BuildError unless the planned files compile.

    `reviewed` holds patterns for meanings that are right although upstream's comment has changed.
    """
    location = locate(source)
    if location.schemas.is_file():
        reason = "sync writes .proto files, so this must be a folder"
        raise BuildError([Diagnostic(reason, shown(location.schemas))])
    ours = _Ours(location, includes)
    theirs = descriptors_of(find_sources(upstream, includes).without_private_comments())
    files = reached(theirs, roots) if roots else theirs.files
    files = [f for f in files if f.name not in theirs.dependencies or ours.must_hold(f.name)]
    return _Planner(ours, theirs, files).plan(adopt_comments, reviewed)


class _Ours:
    """The files that are being kept in step, as they are before the sync."""

    def __init__(self, location: Location, includes: Sequence[Path]) -> None:
        self.location = location
        self.lock_path = location.schemas / LOCK
        self.libraries = (*location.includes, well_known_folder())
        self.sources: dict[str, SourceFile] = {}
        self.descriptors = checked([], set(), location)
        if any(proto_files(location.schemas)):
            self.sources = gather(location.schemas, (*location.includes, *includes))
            self.descriptors = descriptors_of(Sources(location, self.sources))
        self.files = {
            file.name: file
            for file in self.descriptors.files
            if self.sources[file.name].path.is_relative_to(location.schemas)
        }
        for name in self.files:
            read_text(self.sources[name].path)  # Refuses bytes that printing afresh would lose.
        self.options = Options(self.descriptors.pool)
        self.by_file_name: dict[str, list[str]] = defaultdict(list)
        for name in self.files:
            self.by_file_name[basename(name)].append(name)

    def must_hold(self, name: str) -> bool:
        """Whether a dependency of upstream's belongs in our folder: we have it, or lack it."""
        return name in self.files or not any((f / name).is_file() for f in self.libraries)


class _Planner:
    def __init__(self, ours: _Ours, theirs: Descriptors, files: list[FileDescriptorProto]) -> None:
        self._ours = ours
        self._files = {file.name: file for file in files}
        self._originals = [
            file
            for file in theirs.files
            if file.name in self._files and file.source_code_info.location
        ]
        """Upstream's files with their comments, which no longer fit one that `--root` has cut."""
        self._options = Options(theirs.pool)
        self._names = Names([*theirs.files, *ours.descriptors.files])
        self._notes = Notes()
        self._paths = {name: self._path_for(name) for name in self._files}
        self._replaced: dict[str, str | None] = {}
        """Our files that are printed afresh, each with its name afterwards, or None if it goes."""
        self._remainders: dict[str, FileDescriptorProto] = {}
        """What is left of files that only we have, once some of their definitions have moved."""
        self._find_replaced()

    def _find_replaced(self) -> None:
        ours = self._ours
        name_at = {path: name for name, path in self._paths.items()}
        home = {top: name for name, file in self._files.items() for top in top_names(file)}
        known = {top for file in ours.files.values() for top in top_names(file)}
        for name, file in ours.files.items():
            source = ours.sources[name]
            heirs = sorted({home[top] for top in top_names(file) if top in home})
            if source.path in name_at:
                self._replaced[name] = notes_home = name_at[source.path]
            elif not heirs:
                continue
            elif rest := remainder(file, [self._files[heir] for heir in heirs], known):
                self._replaced[name] = notes_home = name
                self._remainders[name], self._paths[name] = rest, source.path
            else:
                self._replaced[name] = None
                # A file that has been renamed takes the comments about the whole file along.
                notes_home = next((heir for heir in heirs if not self._paths[heir].exists()), name)
            self._notes.collect(file, source.text, notes_home)
        for rest in self._remainders.values():
            rest.dependency[:] = [self._replaced.get(name) or name for name in rest.dependency]

    def plan(self, adopt_comments: bool, reviewed: Sequence[str]) -> Plan:
        ours = self._ours
        before = link(ours.descriptors)
        texts = self._printed()
        after = self._compiled(texts)
        changes = compare(before, after)
        if renames := new_names(before, after, changes):
            self._notes.rename(renames)
            texts = self._printed()
            after = self._compiled(texts)
        dropped = self._notes.unplaced()  # Before `_unchanged` prints our files too.
        unchanged = set(self._unchanged(texts))
        lock = Lock.read(ours.lock_path).following(renames, after)
        comments, outdated = self._upstream_comments(), set()
        if adopt_comments:
            outdated = outdated_copies(explainable(after), comments, lock)
            self._adopt(after, comments, outdated)
            texts, without = self._printed(), texts
            unchanged = {name for name in unchanged if texts[name] == without[name]}
            after = self._compiled(texts)
        # A file that keeps its layout keeps its line numbers too.
        definitions = [
            (before.find(one.full_name) or one) if one.file in unchanged else one
            for one in explainable(after)
        ]
        stale, lock = review(definitions, comments, lock, reviewed)
        outdated -= {one.definition.full_name for one in stale}
        deletions = [ours.sources[name].path for name, new in self._replaced.items() if not new]
        files = {ours.sources[name].path: file for name, file in ours.files.items()}
        files |= {self._paths[name]: file for name, file in self._files.items()}
        return Plan(
            writes={self._paths[n]: text for n, text in texts.items() if n not in unchanged},
            deletions=deletions,
            changes=changes,
            unexplained=[one for one in definitions if not one.doc],
            dropped=[note for note in dropped if self._replaced[note.file] not in unchanged],
            stale=stale,
            followed=[one for one in definitions if one.full_name in outdated],
            schema=after,
            packages={path: f.package for path, f in files.items() if path not in deletions},
            lock_path=ours.lock_path,
            lock=lock,
        )

    def _upstream_comments(self) -> dict[str, str]:
        """By full name, for each file that we take and that has source information."""
        comments = {}
        for file in self._originals:
            in_file = Comments(file)
            for node in Node.of_file(file).descendants():
                comments[node.full_name] = in_file.doc(node.path)
        return comments

    def _adopt(self, schema: Schema, comments: Mapping[str, str], outdated: set[str]) -> None:
        theirs = Notes()
        for file in self._originals:
            theirs.collect(file, "", file.name)
        theirs.drop_private_parts()  # A descriptor set still has them.
        bare = (one.full_name for one in explainable(schema) if not one.doc)
        self._notes.adopt(theirs, {name for name in bare if comments.get(name)}, outdated)

    def _path_for(self, name: str) -> Path:
        """Where our copy of an upstream file is, or will be."""
        if not is_import_path(name):
            raise BuildError(f'upstream has a file named "{name}", which is not a relative path')
        ours = self._ours
        if (usual := ours.location.schemas / name).is_file():
            return usual
        if name in ours.files:
            return ours.sources[name].path
        # The same file can go by a longer or shorter name here, where import roots are inferred.
        for other in ours.by_file_name[basename(name)]:
            if (
                is_namesake(name, other)
                and other not in self._files
                and ours.files[other].package == self._files[name].package
            ):
                return ours.sources[other].path
        return usual

    def _printed(self) -> dict[str, str]:
        groups = (self._files, self._options), (self._remainders, self._ours.options)
        return {
            name: print_file(file, options, self._names, self._notes)
            for files, options in groups
            for name, file in files.items()
        }

    def _unchanged(self, texts: dict[str, str]) -> Iterator[str]:
        """Files that already say what upstream says. They keep their layout."""
        for name, successor in self._replaced.items():
            if successor:
                file = deepcopy(self._ours.files[name])
                file.name = successor
                if (
                    print_file(file, self._ours.options, self._names, self._notes)
                    == texts[successor]
                ):
                    yield successor

    def _compiled(self, texts: dict[str, str]) -> Schema:
        ours = self._ours
        successors = {old: new for old, new in self._replaced.items() if new}
        sources = {
            name: replace(
                file,
                imports=[
                    (statement, replace(target, name=successors.get(target.name, target.name)))
                    for statement, target in file.imports
                ],
            )
            for name, file in ours.sources.items()
            if name not in self._replaced
        }
        for name, text in texts.items():
            was_dependency = name in ours.files and ours.sources[name].is_dependency
            sources[name] = SourceFile(self._paths[name], text, was_dependency, name)
        try:
            files = compile_files(sources, ours.libraries)
        except BuildError as error:
            outcome = Diagnostic("nothing was changed, because the synced files would not compile")
            raise BuildError([*error.diagnostics, outcome]) from None
        own = {name for name, file in sources.items() if not file.is_dependency}
        return link(checked(files, {file.name for file in files} - own, ours.location))


def explainable(schema: Schema) -> list[Definition]:
    """Everything in the schema's own files that an author can comment on, in source order."""
    found: list[Definition] = [*schema.extensions.values()]
    for message in schema.messages.values():
        found += [] if message.map_entry else [message, *message.fields, *message.oneofs]
    for enum in schema.enums.values():
        found += [enum, *enum.values]
    for service in schema.services.values():
        found += [service, *service.methods]
    own = [definition for definition in found if not schema.files[definition.file].is_dependency]
    return sorted(own, key=lambda definition: (definition.file, definition.line))
