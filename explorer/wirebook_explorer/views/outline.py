"""A tree of labelled things, opened a level at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import shortened
from wirebook_explorer.views.base import View, action

_OPEN_ROWS = 40
"""Levels start open for as long as they fit in this many rows."""
_LONGEST_VALUE = 400


@dataclass(frozen=True, slots=True)
class Branch:
    label: str
    type: str
    value: str
    place: Place
    _: KW_ONLY
    children: Callable[[], Sequence[Branch]] | None = None
    detail: Callable[[], View] | None = None
    muted: bool = False
    """Of little interest: drawn faintly, and never open at first."""


@dataclass(slots=True, eq=False)
class _Line:
    branch: Branch
    depth: int = 0
    position: int = 1
    siblings: int = 1
    is_open: bool = False


class Outline(View):
    """Branches are made only when opened, so they may lead round in circles."""

    kind = "outline"

    def __init__(self, title: str, root: Branch) -> None:
        self.title = title
        self._lines = [_Line(root)]
        self.expand(0, True)
        waiting = self._lines[1:]
        for line in waiting:  # It grows as it is read.
            room = _OPEN_ROWS - len(self._lines)
            if room > 0 and _is_worth_opening(line.branch, room):
                index, before = self._lines.index(line), len(self._lines)
                added = self.expand(index, True) - before
                waiting += self._lines[index + 1 : index + 1 + added]

    def describe(self) -> dict[str, Any]:
        return {"count": len(self._lines)}

    @action
    def rows(self, start: int, count: int) -> list[dict[str, Any]]:
        return [
            {
                "label": shortened(line.branch.label, _LONGEST_VALUE),
                "type": shortened(line.branch.type),
                "value": shortened(line.branch.value, _LONGEST_VALUE),
                "muted": line.branch.muted,
                "depth": line.depth,
                "position": line.position,
                "siblings": line.siblings,
                "expanded": line.is_open if line.branch.children else None,
            }
            for line in self._lines[start : start + count]
        ]

    @action
    def expand(self, index: int, open: bool) -> int:
        """Open or close a row, and give the new number of rows."""
        lines, line = self._lines, self._lines[index]
        if line.branch.children and line.is_open != open:
            line.is_open = open
            outside = (i for i in range(index + 1, len(lines)) if lines[i].depth <= line.depth)
            end_of_descendants = next(outside, len(lines))
            children = line.branch.children() if open else ()
            lines[index + 1 : end_of_descendants] = [
                _Line(child, line.depth + 1, position, len(children))
                for position, child in enumerate(children, 1)
            ]
        return len(lines)

    @action
    def parent(self, index: int) -> int:
        depth = self._lines[index].depth
        return next((i for i in range(index, -1, -1) if self._lines[i].depth < depth), 0)

    @action
    def inspect(self, index: int) -> dict[str, Any]:
        branch = self._lines[index].branch
        return {"place": branch.place, "detail": branch.detail() if branch.detail else None}


def _is_worth_opening(branch: Branch, room: int) -> bool:
    children = branch.children() if branch.children and not branch.muted else ()
    return len(children) <= room and not all(child.muted for child in children)
