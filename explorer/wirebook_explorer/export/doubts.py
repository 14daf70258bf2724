"""Refusing to write out a guess: the user is asked where the input leaves a real choice."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import zip_longest

from wirebook_explorer.core.problems import ChoiceError
from wirebook_explorer.core.wording import listed_briefly
from wirebook_explorer.document.document import Document
from wirebook_explorer.export.printing import printed
from wirebook_explorer.identify.files import File, Rival
from wirebook_explorer.identify.registry import NO_LAYERS
from wirebook_explorer.identify.request import Request
from wirebook_explorer.items.selection import describe

_MOST_NAMED = 12


def require_no_doubt(document: Document, to: str = "json") -> None:
    """Raise ChoiceError if another item, or a reading that prints otherwise, could be meant."""
    if document.contenders:
        items = describe([document.item, *document.contenders])
        raise ChoiceError("item", f"The input holds several things that could be meant: {items}.")
    file, rivals = document.file, open_rivals(document, to)
    if not rivals:
        return
    if all(rival.layers == file.layers for rival in rivals):
        names = listed_briefly((each.as_ for each in (file.reading, *rivals)), _MOST_NAMED)
        raise ChoiceError(
            "as", f"These bytes fit {names} equally well, and would print differently as each."
        )
    layers = dict.fromkeys(
        ",".join(each) or NO_LAYERS for each in (file.layers, *(r.layers for r in rivals))
    )
    raise ChoiceError(
        "layers",
        f"This reads equally well with the layers {listed_briefly(layers, _MOST_NAMED, 'or')}.",
    )


def open_rivals(document: Document, to: str = "json") -> list[Rival]:
    """The readings that tie with the one in use; none if they would all print the same."""
    file, identifier = document.file, document.folder.identifier
    for rival in file.rivals:
        other = identifier.identify(
            file.stored, Request.of(document.schema, rival.as_, rival.layers)
        )
        if any(own != its for own, its in zip_longest(_output(file, to), _output(other, to))):
            return file.rivals
    return []


def _output(file: File, to: str) -> Iterator[bytes]:
    return (piece for piece in printed([file], to) if isinstance(piece, bytes))
