"""Many charts and media, in sections, under one set of controls. It grows while files are read."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from wirebook_explorer.views.base import View, action
from wirebook_explorer.views.basic import Download


@dataclass(eq=False)
class Card:
    section: str
    kind: Literal["series", "histograms", "media"]
    """The kind of view that will be drawn on it."""
    title: str
    runs: list[str] = field(default_factory=list)
    """The runs that it shows. The card is hidden when all of them are."""


class Board(View):
    kind = "board"

    def __init__(
        self,
        sections: list[str],
        figures: Callable[[], list[str]],
        download: Download,
        when_empty: str,
    ) -> None:
        """`figures` gives the phrases of a status line. `download` saves the series."""
        self._figures = figures
        self._sections, self._download, self._when_empty = sections, download, when_empty
        self._cards: list[Card] = []
        self._makers: list[Callable[[], View]] = []
        self._runs: dict[str, None] = {}
        self._revision = 0
        self.complete = False

    def add(self, card: Card, make: Callable[[], View]) -> Card:
        """`make` is called when the card first comes into sight."""
        self._cards.append(card)
        self._makers.append(make)
        return card

    def add_run(self, card: Card, run: str) -> None:
        card.runs.append(run)
        self._runs[run] = None
        self._revision += 1

    def describe(self) -> dict[str, Any]:
        return {
            "sections": self._sections,
            "download": self._download,
            "whenEmpty": self._when_empty,
        }

    @action
    def contents(self, known: int | None = None) -> dict[str, Any]:
        """The runs and cards, unless they are still those of the revision `known`."""
        state = {"revision": self._revision, "complete": self.complete, "figures": self._figures()}
        if known == self._revision:
            return state
        return state | {"runs": list(self._runs), "cards": self._cards}

    @action
    def card(self, index: int) -> View:
        return self._makers[index]()
