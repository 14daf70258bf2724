"""From the given files to one schema, leaving out each file that cannot be a part of it."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from types import MappingProxyType
from typing import Any

from google.protobuf import message_factory, text_format
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.linker.descriptor_sets import DescriptorSet
from wirebook_explorer.linker.given.drafts import WELL_KNOWN_PATH, Draft
from wirebook_explorer.linker.given.from_text import draft_from_text
from wirebook_explorer.linker.given.imports import Imports
from wirebook_explorer.linker.given.names import Names, duplicates
from wirebook_explorer.linker.given.problems import SchemaProblem, Unreadable
from wirebook_explorer.linker.link import Descriptors, linking
from wirebook_explorer.linker.loadable import loadable
from wirebook_explorer.schema import serialization
from wirebook_explorer.schema.model import Schema


@dataclass(frozen=True, slots=True)
class Linked:
    schema: Schema
    """It has no formats, and no files either if none could be read."""
    problems: list[SchemaProblem]


def link_given(
    parsed: Sequence[dict[str, Any]] = (), sets: Mapping[str, bytes] = MappingProxyType({})
) -> Job[Linked]:
    """Link `.proto` texts, as web/schemas/parse.js gives them, and descriptor sets by name."""
    problems = []
    read_sets = {}
    for name, data in sets.items():
        try:
            read_sets[name] = DescriptorSet.parse(data)
        except InputError as error:
            reason = str(error)
            problems.append(SchemaProblem(name, 0, f"{reason[0].upper()}{reason[1:]}."))
    assembly = _Assembly()
    descriptors = yield from assembly.run(parsed, read_sets)
    if any(one.as_json for one in read_sets.values()):
        # Custom options in JSON can be read only now that their definitions are known.
        for name, one in read_sets.items():
            with suppress(InputError):
                read_sets[name] = one.with_options(descriptors.pool)
        assembly = _Assembly()
        descriptors = yield from assembly.run(parsed, read_sets)
    schema = yield from linking(descriptors)
    schema.digest = hashlib.sha256(serialization.dumps(schema).encode()).hexdigest()[:16]
    return Linked(schema, problems + assembly.problems)


class _Assembly:
    def __init__(self) -> None:
        self.problems: list[SchemaProblem] = []
        self._drafts: list[Draft] = []

    def run(
        self, parsed: Sequence[dict[str, Any]], sets: dict[str, DescriptorSet]
    ) -> Job[Descriptors]:
        yield from self._read_texts(parsed)
        yield from self._read_sets(sets)
        # To those that import it, a file that is left out is missing, so all starts again.
        while True:
            imports = Imports(self._drafts)
            if descriptors := (yield from self._attempt(imports)):
                break
        self.problems += _missing_imports(imports)
        yield from self._set_custom_options(imports, descriptors.pool)
        return descriptors

    def _read_texts(self, parsed: Sequence[dict[str, Any]]) -> Job[None]:
        for done, file in enumerate(parsed):
            yield Progress("Reading schemas", done, len(parsed))
            try:
                self._drafts.append(draft_from_text(file))
            except Unreadable as error:
                self.problems.append(error.problem_in(file["name"]))

    def _read_sets(self, sets: dict[str, DescriptorSet]) -> Job[None]:
        """Sets often share their imports, so a file that another has too is read once."""
        files: dict[tuple[str, bytes], tuple[str, FileDescriptorProto]] = {}
        for name, one in sets.items():
            for file in one.files:
                is_well_known = WELL_KNOWN_PATH.fullmatch(file.name)
                content = b"" if is_well_known else loadable(file).SerializePartialToString()
                files.setdefault((file.name, content), (name, file))
        for done, ((_, content), (name, file)) in enumerate(files.items()):
            yield Progress("Reading schemas", done, len(files))
            try:
                self._drafts.append(Draft(name, file, is_dependency=not content))
            except Unreadable as error:
                self.problems.append(SchemaProblem(name, 0, f"In {file.name}: {error}."))

    def _attempt(self, imports: Imports) -> Job[Descriptors | None]:
        """The descriptors of all the drafts, or None after leaving out one or more of those."""
        names = Names(imports)
        failures = dict(duplicates(imports.drafts)) or (yield from _resolve(imports, names))
        for draft, error in failures.items():
            self._leave_out(draft, error)
        return None if failures else (yield from self._load(imports.drafts, names.stand_ins.files))

    def _load(
        self, drafts: list[Draft], stand_ins: dict[str, FileDescriptorProto]
    ) -> Job[Descriptors | None]:
        """Have the protobuf library check the files, each after those that it imports."""
        files = stand_ins | {draft.file.name: draft.file for draft in drafts}
        try:
            imported = {name: file.dependency for name, file in files.items()}
            order = list(TopologicalSorter(imported).static_order())
        except CycleError as error:
            reason = f"These files import each other: {' → '.join(reversed(error.args[1]))}"
            self._leave_out(self._to_blame(error.args[1]), Unreadable(0, reason))
            return None
        pool = DescriptorPool()
        for done, name in enumerate(order):
            yield Progress("Checking schemas", done, len(order))
            try:
                pool.AddSerializedFile(loadable(files[name]).SerializeToString())
            except Exception as error:  # Its pure Python form raises whatever it runs into.
                reason = f"The protobuf library rejects {name}: {error}"
                self._leave_out(self._to_blame([name]), Unreadable(0, reason))
                return None
        _make_extension_classes(drafts, pool)
        dependencies = {draft.file.name for draft in drafts if draft.is_dependency}
        ordered = [files[name] for name in order]
        return Descriptors(ordered, {*dependencies, *stand_ins}, pool, frozenset(stand_ins))

    def _to_blame(self, names: list[str]) -> Draft:
        """A given file among these, or else one that imports them."""
        return max(
            self._drafts,
            key=lambda one: (one.file.name in names, not {*names}.isdisjoint(one.file.dependency)),
        )

    def _leave_out(self, draft: Draft, error: Unreadable) -> None:
        if draft not in self._drafts:  # A well-known file, at odds with a given copy of another.
            draft = self._to_blame([*draft.file.dependency, draft.file.name])
        self._drafts.remove(draft)
        if draft.given_as == draft.path:
            self.problems.append(error.problem_in(draft.given_as))
        else:
            self.problems.append(SchemaProblem(draft.given_as, 0, f"In {draft.path}: {error}."))

    def _set_custom_options(self, imports: Imports, pool: DescriptorPool) -> Job[None]:
        """They do not change how bytes are read, so one that cannot be set is only left unset."""
        extensions = {name for draft in imports.drafts for name in draft.extensions}
        for done, draft in enumerate(self._drafts):
            yield Progress("Reading options", done, len(self._drafts))
            for option in draft.custom_options:
                try:
                    option.apply(pool, extensions)
                except (KeyError, ValueError, text_format.ParseError):
                    if not imports.missing:  # Otherwise that is the likely cause, and is named.
                        name, line = option.written.name, option.written.line
                        reason = f"The option `{name}` is unknown or has a wrong value."
                        self.problems.append(SchemaProblem(draft.given_as, line, reason, False))


def _resolve(imports: Imports, names: Names) -> Job[dict[Draft, Unreadable]]:
    """Resolve every draft's names. Gives those that fail, unless an import of theirs does too."""
    failures = {}
    for done, draft in enumerate(imports.drafts):
        yield Progress("Resolving names", done, len(imports.drafts))
        try:
            names.resolve(draft)
        except Unreadable as error:
            failures[draft] = error
    first = {d: e for d, e in failures.items() if failures.keys() & imports.visible_to(d) == {d}}
    return first or failures


def _make_extension_classes(drafts: list[Draft], pool: DescriptorPool) -> None:
    """The library's pure Python form parses text and JSON only into classes that exist already."""
    for name in (name for draft in drafts for name in draft.extensions):
        if message := pool.FindExtensionByName(name).message_type:
            message_factory.GetMessageClass(message)


def _missing_imports(imports: Imports) -> Iterator[SchemaProblem]:
    """One problem for each missing file, at the first statement that imports it."""
    unnamed = set(imports.missing)
    for draft in imports.drafts:
        for one in draft.imports:
            if one.path in unnamed:
                unnamed.remove(one.path)
                reason = f"The import {one.path} is missing. Its types are read without a schema."
                line = one.line if draft.given_as == draft.path else 0
                yield SchemaProblem(draft.given_as, line, reason, is_error=False)
