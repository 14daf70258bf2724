"""Making a tree compile although some of its imports are missing.

Each type that nothing defines gets a stand-in, and each option that depends on a missing file is
blanked out. Only the text that goes to the compiler changes, and no line of it moves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace

from google.protobuf.descriptor_pb2 import FileDescriptorProto

from wirebook.schema.imports.gathering import Edit, SourceFile
from wirebook.schema.imports.outline import Option, OptionList, Outline, Span, TypeUse, outline_of
from wirebook_explorer.linker.nodes import Node, outwards, resolved
from wirebook_explorer.linker.stand_ins import StandIns, likeliest_full_name

# A stand-in is a message, and these options are right only for some kinds of type.
_DEPENDS_ON_KIND = re.compile(r"default|packed|features\..*")


def completed(files: dict[str, SourceFile], stand_ins: StandIns) -> dict[str, SourceFile]:
    """The files that were found, with the edits that they need, and those of `stand_ins`."""
    if not (missing := next((file for file in files.values() if file.is_missing), None)):
        return files
    tree = _IncompleteTree(files, stand_ins)
    edited = {name: replace(file, edits=list(tree.edits(file))) for name, file in files.items()}
    return edited | {
        name: replace(missing, name=name, descriptor=descriptor.SerializeToString())
        for name, descriptor in stand_ins.files.items()
    }


class _IncompleteTree:
    def __init__(self, files: dict[str, SourceFile], stand_ins: StandIns) -> None:
        self._stand_ins = stand_ins
        self._outlines = {name: _outline(file) for name, file in files.items()}
        outlines = self._outlines.values()
        self._types = {name for outline in outlines for name in outline.types}
        self._fields = {name: one for outline in outlines for name, one in outline.fields.items()}
        self._extensions = {
            name: use for outline in outlines for name, use in outline.extensions.items()
        }
        self._unknown_fields: dict[str, set[str]] = {}

    def edits(self, file: SourceFile) -> Iterator[Edit]:
        outline, missing = self._outlines[file.name], _missing_for(file)
        lacks_imports = bool(missing) or any(target.is_missing for _, target in file.imports)
        homes = set()
        for use in filter(self._is_unknown, outline.uses if missing else ()):
            full_name = likeliest_full_name(use.name, outline.package, missing)
            homes.add(self._stand_ins.declare(full_name, missing, is_extended=use.is_extended))
            yield *use.span, f".{full_name}" + "\n" * file.text.count("\n", *use.span)
        for home in homes.difference(missing):
            first_import = file.imports[0][0].start()
            yield first_import, first_import, f'import "{home}"; '
        for option in outline.option_statements:
            if self._is_unreadable(option, lacks_imports):
                yield _blanked(file.text, option.span)
        for options in outline.option_lists:
            yield from self._pruned(options, file.text, lacks_imports)

    def _pruned(self, listed: OptionList, text: str, lacks_imports: bool) -> Iterator[Edit]:
        has_unknown_type = listed.field_type and self._is_unknown(listed.field_type)
        kept = []
        for option in listed.options:
            needs_kind = option.words and _DEPENDS_ON_KIND.fullmatch(option.words[0])
            if (has_unknown_type and needs_kind) or self._is_unreadable(option, lacks_imports):
                yield _blanked(text, option.span)
            else:
                kept.append(option.span[0])
        yield (kept[0], kept[0] + 1, "[") if kept else _blanked(text, listed.closing)

    def _is_unknown(self, use: TypeUse) -> bool:
        """A name that starts with a known message is not unknown: it is right, or a mistake."""
        starts = filter(None, outwards(use.name))
        return not any(resolved(start, use.scope, self._types) for start in starts)

    def _is_unreadable(self, option: Option, lacks_imports: bool) -> bool:
        """Whether it names an extension that nothing defines, or sets a value of unknown type."""
        for name in option.extensions():
            if (extension := resolved(name, option.scope, self._extensions)) is None:
                if lacks_imports:
                    return True
            elif use := self._extensions[extension]:
                if extension not in self._unknown_fields:
                    self._unknown_fields[extension] = set(self._unknown_fields_in(use))
                words = (part for word in option.words for part in word.split("."))
                if self._is_unknown(use) or not self._unknown_fields[extension].isdisjoint(words):
                    return True
        return False

    def _unknown_fields_in(self, outermost: TypeUse) -> Iterator[str]:
        """The names of the fields of unknown type that a message holds, at any depth."""
        waiting, seen = [outermost], set()
        while waiting:
            use = waiting.pop()
            if (message := resolved(use.name, use.scope, self._types)) and message not in seen:
                seen.add(message)
                fields = self._fields.get(message, {})
                yield from (name for name, inner in fields.items() if self._is_unknown(inner))
                waiting += fields.values()


def _missing_for(file: SourceFile) -> list[str]:
    """The missing files whose types this one sees, through its imports and their public ones."""
    visible = [target for statement, target in file.imports if statement["kind"] != "option"]
    for imported in visible:  # Grows as public imports are found.
        visible += (
            target
            for statement, target in imported.imports
            if statement["kind"] == "public" and target not in visible
        )
    return [imported.name for imported in visible if imported.is_missing]


def _outline(file: SourceFile) -> Outline:
    if file.descriptor is None:
        return outline_of(file.text)
    nodes = list(Node.of_file(FileDescriptorProto.FromString(file.descriptor)).descendants())
    return Outline(
        types={node.full_name for node in nodes if node.is_type},
        extensions={n.full_name: None for n in nodes if getattr(n.descriptor, "extendee", "")},
    )


def _blanked(text: str, span: Span) -> Edit:
    return *span, re.sub(".", " ", text[slice(*span)])
