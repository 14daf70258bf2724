"""The two documents, and places in the one that is not in sight."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from wirebook_explorer.comparing.results import Places
from wirebook_explorer.core.source import Place
from wirebook_explorer.document.document import Document
from wirebook_explorer.views.basic import Fact


@dataclass(frozen=True, slots=True)
class OtherPlace(Place):
    """Selecting it takes the user to the document that is being compared with."""

    is_other: bool = True


class Sides(NamedTuple):
    old: Document
    new: Document
    share_a_folder: bool

    def old_place(self, place: Place) -> Place:
        return place if self.share_a_folder else OtherPlace(place.file, place.start, place.end)

    def links(self, places: Places) -> list[Fact]:
        """To something's bytes, on each side that has it."""
        old, new = places
        return [
            Fact(label, f"{place.file}, offset {place.start:,}", place)
            for label, place in (("Old bytes", old and self.old_place(old)), ("New bytes", new))
            if place
        ]
