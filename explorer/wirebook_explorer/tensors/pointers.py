"""A data file that version control has replaced with a pointer, not to be read as values."""

from __future__ import annotations

from wirebook_explorer.core.source import Source
from wirebook_explorer.identify.signatures import text_signature

_POINTER_SIZES = range(64, 1024)
_POINTER_STARTS = (b"version https://", b"/annex/objects/", b".git/annex/", b"../")


def pointer_notice(source: Source) -> str | None:
    """Sentences that say what the pointer is and how to fetch the real file."""
    data = source.read(0, source.size) if source.size in _POINTER_SIZES else b""
    return (
        text_signature(data.decode("ascii", "replace"))
        if data.startswith(_POINTER_STARTS)
        else None
    )
