"""How a container describes its own bytes, so that they show in the tree like any field."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass

from wirebook_explorer.core.source import Source


@dataclass(frozen=True, slots=True)
class Part:
    """A named range. Its children, if it has any, cover it exactly and in order."""

    name: str
    start: int
    end: int
    _: KW_ONLY
    type: str = ""
    """Such as `uint64`, `varint` or `bytes`."""
    value: str = ""
    meaning: str = ""
    children: Callable[[], Sequence[Part]] | None = None
    payload: str | None = None
    """It holds a message: the file's own (`message`) or, in a bundle, its `header`."""
    inner: Source | None = None
    """It is compressed, and its children's ranges lie in these bytes, not in the file's."""
    damaged: bool = False
