"""Facts, text, layout, and the buttons that compute or save something."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal

from wirebook_explorer.core.jobs import Job, Progress, Shared
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem, group_repeats
from wirebook_explorer.core.source import Place
from wirebook_explorer.views.base import Maker, View, action, made


@dataclass(frozen=True, slots=True)
class Fact:
    label: str
    value: str | int | View
    place: Place | None = None
    _: KW_ONLY
    note: str = ""
    code: bool = False
    """Set the value in monospace."""


@dataclass(eq=False)
class Facts(View):
    """Labelled values, as a list or, for a few headline figures, as `tiles`."""

    kind = "facts"
    title: str = ""
    items: Sequence[Fact] = ()
    tiles: bool = False

    def describe(self) -> dict[str, Any]:
        return {"facts": list(self.items), "tiles": self.tiles}


@dataclass(eq=False)
class Text(View):
    """Plain text. `code` is set in monospace, with a button that copies it."""

    kind = "text"
    text: str
    style: Literal["plain", "note", "warning", "code"] = "plain"
    title: str = ""
    place: Place | None = None

    def describe(self) -> dict[str, Any]:
        return {"text": self.text, "style": self.style, "place": self.place}


@dataclass(eq=False)
class Group(View):
    """Views laid out together.

    - `stack`: one under another, scrolling as a page.
    - `row`: side by side at their own widths, wrapping; for buttons.
    - `fill`: one under another, the last taking all the height that is left.
    - `beside`: the first scrolls in a narrow column and the second fills the rest.
    - `folded`: a stack, closed until its title is clicked.
    - `choice`: one at a time, chosen by title.
    """

    kind = "group"
    views: Sequence[View]
    layout: Literal["stack", "row", "fill", "beside", "folded", "choice"] = "stack"
    title: str = ""

    def describe(self) -> dict[str, Any]:
        return {"views": list(self.views), "layout": self.layout}


@dataclass(slots=True)
class Chosen:
    """The index of the view in sight, for `Choice` views that keep in step."""

    index: int = 0


class Choice(Group):
    """One view at a time. All the choices that share `chosen` show the view at the same index."""

    def __init__(self, views: Sequence[View], chosen: Chosen) -> None:
        super().__init__(views, "choice")
        self._chosen = chosen

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"chosen": self._chosen.index}

    @action
    def choose(self, index: int | None = None) -> int:
        """Record the reader's choice, if one is given, and return the one that holds."""
        if index is not None:
            self._chosen.index = index
        return self._chosen.index


class Later(View):
    """A view that takes work to make, and is made once.

    - `drawn`: as soon as it is drawn, with a progress bar in its place meanwhile.
    - `opened`: when its link is followed; shown in the detail pane, with `place` selected.
    """

    kind = "later"

    def __init__(
        self,
        title: str,
        make: Maker,
        when: Literal["drawn", "opened"] = "drawn",
        place: Place | None = None,
    ) -> None:
        self.title, self.when, self.place = title, when, place
        self._view = Shared(lambda: made(make))

    def describe(self) -> dict[str, Any]:
        return {"when": self.when, "place": self.place}

    @action
    def make(self) -> Job[View]:
        return self._view.wait()


class Live(View):
    """A view made afresh as background work advances, so that partial results show.

    While `make` returns the same view as before, `revision` stays and the page does not redraw.
    """

    kind = "live"

    def __init__(self, make: Callable[[], View]) -> None:
        self._make = make
        self._view: View | None = None
        self._revision = 0

    def describe(self) -> dict[str, Any]:
        view = self._make()
        if view is not self._view:
            self._view = view
            self._revision += 1
        return {"view": view, "revision": self._revision}


class Download(View):
    """A button that saves a file. `write` yields its pieces.

    Where the page can filter what is saved, `write` takes those filters as keyword arguments.
    """

    kind = "download"

    def __init__(self, title: str, file_name: str, write: Callable[..., Iterator[Piece]]) -> None:
        self.title, self.file_name, self._write = title, file_name, write
        self._pieces: Iterator[Piece] = iter(())
        self._problems: list[Problem] = []

    def describe(self) -> dict[str, Any]:
        return {"fileName": self.file_name}

    @action
    def read(self, first: bool, filters: dict[str, Any] | None = None) -> Job[bytes]:
        """The next few megabytes, or none at the end: the worker never holds the whole file."""
        if first:
            self._pieces, self._problems = self._write(**filters or {}), []
        gathered = bytearray()
        for piece in self._pieces:
            if isinstance(piece, Progress):
                yield piece
            elif isinstance(piece, Problem):
                self._problems.append(piece)
            else:
                gathered += piece
            if len(gathered) >= 2**22:
                break
        return bytes(gathered)

    @action
    def caveats(self) -> dict[str, Any]:
        """Whether the file that has just been read is whole, and what to tell the user of it."""
        return {
            "isWhole": all(problem.severity != "error" for problem in self._problems),
            "messages": [each.message for each in group_repeats(self._problems)],
        }


class Export(Download):
    """A download that draws on the whole document, so that any damage to that is a loss to it."""

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"isExport": True}
