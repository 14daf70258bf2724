"""How the user has chosen to read fields that no schema describes."""

from __future__ import annotations

import re

from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.guess import explains_every_byte, interpretations
from wirebook_explorer.wire.scan import NUMBER, WIRE_TYPE, Span, is_cut

_Path = tuple[str | int, ...]
_NAME = "name"
"""In place of a wire type, at the end of the path under which a field's name is kept."""


class Choices:
    """A document's choices, as they apply to the fields of one message in it.

    A choice is about a field and not an occurrence, so it holds in every element and record. A
    field is known by the numbers that lead to it from the root, or from the nearest known type.
    """

    def __init__(self, chosen: dict[_Path, str] | None = None, path: _Path = ()) -> None:
        self._chosen = {} if chosen is None else chosen
        self._path = path

    @property
    def state(self) -> frozenset[tuple[_Path, str]]:
        """It changes whenever any choice in the document does."""
        return frozenset(self._chosen.items())

    def inside(self, span: Span | None, type: Message | None) -> Choices:
        """Those for the message in one of its fields. Without a span, for a root or a record."""
        path = (type.full_name,) if type else (*self._path, span[NUMBER]) if span else ()
        return Choices(self._chosen, path)

    def choose(self, span: Span, interpretation: str) -> None:
        self._chosen[self._key(span)] = interpretation

    def chosen(self, span: Span) -> str | None:
        return self._chosen.get(self._key(span))

    def rename(self, number: int, name: str) -> None:
        """Name a field. An empty name takes the name away. Raises InputError."""
        if not re.fullmatch(r"([A-Za-z][A-Za-z0-9_]*)?", name) or re.fullmatch(
            r"(?i)field_*\d+_*", name
        ):
            raise InputError(
                "A name has letters, digits and _, starts with a letter, and is not like field_1."
            )
        for path, other in self._chosen.items():
            is_sibling = path[:-2] == self._path and path[-1] == _NAME and path[-2] != number
            # protoc refuses two fields whose names are the same in JSON.
            if name and is_sibling and _folded(other) == _folded(name):
                raise InputError(f"Field {path[-2]} is already called {other}.")
        self._chosen[*self._path, number, _NAME] = name

    def name_of(self, number: int) -> str | None:
        return self._chosen.get((*self._path, number, _NAME)) or None

    def label_of(self, number: int) -> str:
        """A field's name, or until it has one its number, as a path writes that."""
        return self.name_of(number) or f"#{number}"

    def interpretation(self, source: Source, span: Span) -> str:
        """The chosen one, where this occurrence's size allows it; otherwise the likeliest."""
        possible, chosen = interpretations(source, span), self.chosen(span)
        return chosen if chosen in possible else possible[0]

    def whole_interpretation(self, source: Source, span: Span) -> str:
        """For saving: the same, unless that would leave out some of this occurrence."""
        interpretation = self.interpretation(source, span)
        if explains_every_byte(source, span, interpretation):
            return interpretation
        likeliest = interpretations(source, span)[0]
        is_whole = is_cut(span) or explains_every_byte(source, span, likeliest)
        return likeliest if is_whole else "bytes"

    def _key(self, span: Span) -> _Path:
        return (*self._path, span[NUMBER], span[WIRE_TYPE])


def _folded(name: str) -> str:
    return name.replace("_", "").lower()
