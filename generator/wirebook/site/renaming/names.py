"""Looking up what an old name is now, and putting new names into a text."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from wirebook.schema.diff.pairing import Type, scope_of
from wirebook_explorer.linker.nodes import outwards, scoped
from wirebook_explorer.schema.model import Schema

Edit = tuple[int, int, str]
"""The start and end of a stretch of text, and what replaces it."""


class Renames:
    """Only the new schema is needed, so files can be rewritten long after the old one has gone."""

    def __init__(self, schema: Schema, new_names: Mapping[str, str]) -> None:
        self.schema = schema
        self._new_names = new_names
        self._members = {
            as_member: was
            for was, now in new_names.items()
            if schema.find(now) and not schema.find(as_member := scoped(scope_of(now), _last(was)))
        }
        """From a definition's old short name within its present scope, to its old full name."""

    def old_short_names(self) -> set[str]:
        return set(map(_last, self._members.values()))

    def current(self, name: str, scope: str = "") -> str:
        """What to write for a full name, an import path, or a name as written within `scope`."""
        if name.startswith("."):
            return f".{self.current(name[1:])}"
        for outer in outwards(scope):
            if (was := scoped(outer, name)) in self._new_names:
                return self._new_names[was].removeprefix(f"{outer}.")
        return name

    def member(self, owner: Type | None, name: str) -> str:
        """What to write for the short name of a field or value of a message or enum of today."""
        was = owner and self._members.get(f"{owner.full_name}.{name}")
        return _last(self.current(was)) if was else name


def edited(text: str, edits: Iterable[Edit]) -> str:
    pieces, done = [], 0
    for start, end, replacement in sorted(edits):
        pieces += [text[done:start], replacement]
        done = end
    return "".join(pieces) + text[done:]


def _last(full_name: str) -> str:
    return full_name.rpartition(".")[2]
