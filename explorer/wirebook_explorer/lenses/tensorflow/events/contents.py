"""What one summary value holds, whichever of TensorFlow 1, 2 and PyTorch wrote it."""

from __future__ import annotations

import numpy as np

from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.limits import (
    MAX_BUCKETS,
    MAX_LOGGED_TEXT,
    MAX_MEDIA_BYTES,
    MAX_MEDIA_PARTS,
)
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.wording import byte_size, shortened
from wirebook_explorer.lenses.tensorflow.events.log import Kind
from wirebook_explorer.lenses.tensorflow.tensor import tensor_from
from wirebook_explorer.views.media import Exhibit
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.values import string_value

_SIZE_STRINGS = 2
"""An image tensor starts with its width and height, in decimal."""


def scalar_of(value: Node) -> float | None:
    """The number in a tensor that has just one."""
    numbers = _numbers(value, 1)
    return float(numbers.item()) if numbers is not None and numbers.size else None


def buckets_of(value: Node) -> Array:
    """Rows of left edge, right edge and count."""
    if value.has("histo"):
        return _old_buckets(value["histo"])
    numbers = _numbers(value, 3 * MAX_BUCKETS)
    return numbers if numbers is not None and numbers.shape[1:] == (3,) else np.zeros((0, 3))


def exhibits_of(kind: Kind, value: Node) -> list[Exhibit]:
    """The pictures, clips or text; or a note on why they cannot be shown."""
    try:
        _check_size(value.place.end - value.place.start)
        return _exhibits(kind, value)
    except InputError as refusal:
        return [Exhibit("note", str(refusal))]


def _exhibits(kind: Kind, value: Node) -> list[Exhibit]:
    if value.has("image"):
        image = value["image"]
        size = f"{image['width']} × {image['height']}"
        return [Exhibit.encoded("image", image["encoded_image_string"], size)]
    if value.has("audio"):
        return [Exhibit.encoded("audio", value["audio"]["encoded_audio_string"])]
    strings, width = _strings(value)
    if kind == Kind.IMAGES:
        size = " × ".join(_text(string, 12) for string in strings[:_SIZE_STRINGS])
        return [Exhibit.encoded("image", data, size) for data in strings[_SIZE_STRINGS:]]
    per_row = width or 1
    rows = [strings[first : first + per_row] for first in range(0, len(strings), per_row)]
    if kind == Kind.AUDIO:
        return [Exhibit.encoded("audio", row[0], _text(b" ".join(row[1:]), 200)) for row in rows]
    texts = [[_text(cell, MAX_LOGGED_TEXT // len(strings)) for cell in row] for row in rows]
    return [Exhibit("table", rows=texts)] if width else [Exhibit("text", row[0]) for row in texts]


def _strings(value: Node) -> tuple[list[bytes], int | None]:
    """A string tensor's elements and, if it is a table, how many make a row."""
    tensor = tensor_from(value["tensor"], value["tag"])
    if tensor.type.kind != "bytes":
        raise InputError(f"This value is {tensor.label}, where strings were expected.")
    if tensor.count > MAX_MEDIA_PARTS:
        raise InputError(
            f"This value has more than {MAX_MEDIA_PARTS:,} parts; the tree has them all."
        )
    elements = finish(tensor.complete_elements())
    stored = min(tensor.count, elements.varying)
    _check_size(tensor.stored_bytes * (1 + tensor.count - stored))
    strings = [elements.string(index) for index in range(stored)]
    last = strings[-1] if strings else b""
    strings += [last] * (tensor.count - stored)
    return strings, tensor.shape[-1] if len(tensor.shape) > 1 else None


def _check_size(size: int) -> None:
    if size > MAX_MEDIA_BYTES:
        raise InputError(f"This value is over {byte_size(MAX_MEDIA_BYTES)}, too large to show.")


def _numbers(value: Node, most: int) -> Array | None:
    tensor = tensor_from(value["tensor"], "")
    if not tensor.type.is_numeric or tensor.count > most:
        return None
    try:
        numbers = tensor.array()
    except InputError:
        return None
    with np.errstate(invalid="ignore"):
        return None if numbers.dtype.kind == "c" else numbers.astype(np.float64)


def _old_buckets(histogram: Node) -> Array:
    """As in TensorBoard: empty buckets at both ends go, and `min` and `max` are the outer edges."""
    limits, counts = _doubles(histogram, "bucket_limit"), _doubles(histogram, "bucket")
    filled = np.flatnonzero(counts[: len(limits) + 1] > 0)
    if not len(filled):
        return np.zeros((0, 3))
    first, last = filled[0], filled[-1]
    edges = np.concatenate([[histogram["min"]], limits[first:last], [histogram["max"]]])
    return np.column_stack([edges[:-1], edges[1:], counts[first : last + 1]])


def _doubles(node: Node, name: str) -> Array:
    data = b"".join(blob.read(0, 8 * MAX_BUCKETS) for blob in node.blobs(name)[:MAX_BUCKETS])
    return np.frombuffer(data, "<f8", min(len(data) // 8, MAX_BUCKETS))


def _text(data: bytes, longest: int) -> str:
    return shortened(string_value(data[: 4 * longest + 4]), longest)
