"""Spelling every type name of the given files in full, with stand-ins for the missing types."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterator

from google.protobuf.descriptor_pb2 import EnumDescriptorProto

from wirebook_explorer.linker.given.drafts import Draft, TypeUse
from wirebook_explorer.linker.given.imports import Imports
from wirebook_explorer.linker.given.problems import Unreadable
from wirebook_explorer.linker.nodes import outwards, resolved
from wirebook_explorer.linker.stand_ins import StandIns, likeliest_full_name, untype


def duplicates(drafts: list[Draft]) -> Iterator[tuple[Draft, Unreadable]]:
    """The files that define a name again. Well-known files come first, and imported ones next."""
    imported = {name for draft in drafts for name in draft.file.dependency}
    homes: dict[str, Draft] = {}
    for draft in sorted(drafts, key=lambda d: (not d.is_dependency, d.file.name not in imported)):
        if again := next((node for node in draft.outermost if node.full_name in homes), None):
            reason = f"`{again.full_name}` is already defined in {homes[again.full_name].path}"
            yield draft, Unreadable(draft.line(again), reason)
        else:
            homes |= {node.full_name: draft for node in draft.outermost}


class Names:
    def __init__(self, imports: Imports) -> None:
        self._imports = imports
        self._homes = {name: draft for draft in imports.drafts for name in draft.types}
        self.stand_ins = StandIns(sorted(imports.missing))

    def resolve(self, draft: Draft) -> None:
        """Rewrite the draft's descriptor. Raises Unreadable if it names a type that is nowhere."""
        visible = ChainMap(*(one.types for one in self._imports.visible_to(draft)))
        missing = self._imports.missing_for(draft)
        for use in draft.uses:
            if full_name := resolved(use.name, use.scope, visible):
                self._set_known(draft, use, full_name)
            elif missing and (full_name := resolved(use.name, use.scope, self._homes)):
                # The missing file was given under another name, as happens with pasted text.
                self._set_known(draft, use, full_name)
                _depend(draft, self._homes[full_name].file.name)
            elif missing and not self._starts_with_known_type(use):
                self._set_unknown(draft, use, missing)
            else:
                raise Unreadable(draft.line(use.node), self._undefined(use))

    def _set_known(self, draft: Draft, use: TypeUse, full_name: str) -> None:
        source, target = use.node.descriptor, self._homes[full_name].types[full_name]
        is_enum = isinstance(target, EnumDescriptorProto)
        setattr(source, use.key, f".{full_name}")
        if use.key == "type_name":
            if source.type != source.TYPE_GROUP:
                source.type = source.TYPE_ENUM if is_enum else source.TYPE_MESSAGE
        elif is_enum:
            raise Unreadable(draft.line(use.node), f"`{use.name}` is an enum, not a message")
        elif use.key == "extendee" and not any(
            span.start <= source.number < span.end for span in target.extension_range
        ):
            reason = f"`{use.name}` has no extension range that holds {source.number}"
            raise Unreadable(draft.line(use.node), reason)

    def _set_unknown(self, draft: Draft, use: TypeUse, missing: list[str]) -> None:
        full_name = likeliest_full_name(use.name, draft.file.package, missing)
        _depend(
            draft, self.stand_ins.declare(full_name, missing, is_extended=use.key == "extendee")
        )
        setattr(use.node.descriptor, use.key, f".{full_name}")
        if use.key == "type_name":
            untype(use.node.descriptor)

    def _starts_with_known_type(self, use: TypeUse) -> bool:
        """If so, the rest of the name is a mistake, and no missing file could define it."""
        starts = filter(None, outwards(use.name))
        return any(resolved(start, use.scope, self._homes) for start in starts)

    def _undefined(self, use: TypeUse) -> str:
        if full_name := resolved(use.name, use.scope, self._homes):
            return f"`{use.name}` is in {self._homes[full_name].path}, which is not imported"
        return f"`{use.name}` is not defined"


def _depend(draft: Draft, name: str) -> None:
    if name not in draft.file.dependency:
        draft.file.dependency.append(name)
