"""A whole and its parts as nested rectangles."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.views.base import View, action

_MOST_TILES = 400
_ASPECT = 3.0
"""About how much wider than tall the page draws it."""


@dataclass(eq=False, slots=True)
class Share:
    label: str
    size: int = 0
    count: int = 0
    place: Place | None = None
    """Its largest occurrence."""
    parts: dict[str, Share] = field(default_factory=dict)


class Treemap(View):
    kind = "treemap"

    def __init__(self, title: str, whole: Share, spell: Callable[[int], str] = byte_size) -> None:
        """`spell` puts a size into words."""
        self.title, self._whole, self._spell = title, whole, spell

    def describe(self) -> dict[str, Any]:
        return {"total": self._whole.size, "totalText": self._spell(self._whole.size)}

    @action
    def level(self, path: list[str]) -> dict[str, Any]:
        share = self._whole
        for label in path:
            share = share.parts[label]
        parts = sorted((p for p in share.parts.values() if p.size), key=lambda part: -part.size)
        if len(parts) > _MOST_TILES:
            rest = parts[_MOST_TILES - 1 :]
            parts[_MOST_TILES - 1 :] = [Share(f"({len(rest):,} more)", sum(p.size for p in rest))]
            parts.sort(key=lambda part: -part.size)
        boxes = squarified([part.size for part in parts], _ASPECT, 1)
        tiles = [
            {
                "label": part.label,
                "bytes": part.size,
                "text": self._spell(part.size),
                "count": part.count,
                "share": part.size / self._whole.size,
                "place": part.place,
                "hasChildren": bool(part.parts),
                "x": x / _ASPECT,
                "y": y,
                "w": width / _ASPECT,
                "h": height,
            }
            for part, (x, y, width, height) in zip(parts, boxes, strict=True)
        ]
        return {"tiles": tiles}


def squarified(
    sizes: Sequence[int], width: float, height: float
) -> Iterator[tuple[float, float, float, float]]:
    """Boxes that tile the rectangle, as near square as strips allow. Sizes must descend."""
    x = y = 0.0
    first, left = 0, sum(sizes)
    while first < len(sizes):
        side, length = sorted((width, height))
        last, in_strip = first + 1, sizes[first]
        # A strip takes the next box for as long as that leaves its worst box less oblong.
        while last < len(sizes):
            without = _oblongness(sizes[first], sizes[last - 1], in_strip, left, side / length)
            grown = in_strip + sizes[last]
            if _oblongness(sizes[first], sizes[last], grown, left, side / length) > without:
                break
            in_strip += sizes[last]
            last += 1
        thickness, along = length * in_strip / left, 0.0
        for size in sizes[first:last]:
            extent = side * size / in_strip
            if width >= height:
                yield x, y + along, thickness, extent
            else:
                yield x + along, y, extent, thickness
            along += extent
        if width >= height:
            x, width = x + thickness, max(width - thickness, 1e-12)
        else:
            y, height = y + thickness, max(height - thickness, 1e-12)
        first, left = last, left - in_strip


def _oblongness(largest: int, smallest: int, in_strip: int, left: int, proportion: float) -> float:
    """The worst ratio of sides among a strip's boxes, which is its largest's or smallest's."""
    scale = proportion * left / in_strip**2
    return max(largest * scale, 1 / (smallest * scale))
