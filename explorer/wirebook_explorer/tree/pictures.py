"""Images in bytes fields."""

from __future__ import annotations

from wirebook_explorer.core.images import image_format, without_high_bytes
from wirebook_explorer.core.limits import MAX_PICTURE_BYTES
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.base import Image

_SIGNATURE_BYTES = 16


def picture_in(item: TreeItem, largest: int = MAX_PICTURE_BYTES) -> Image | None:
    """The image file that a field's bytes are, if it has at most so many."""
    start, end = item.content
    if not isinstance(item, FieldItem) or item.interpretation != "bytes" or end - start > largest:
        return None
    format = image_format(item.source.read(start, min(end - start, _SIGNATURE_BYTES)))
    if format is None:
        return None
    data = without_high_bytes(item.source.read(start, end - start))
    return Image(data, f"image/{format}", f"The {format.upper()} image in {item.label}")
