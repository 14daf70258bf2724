"""What a document is, in words: for `wirebook inspect` to print, and for a notebook to show."""

from __future__ import annotations

from collections.abc import Iterator, Sized
from typing import Any

from wirebook_explorer.core.wording import byte_size, counted, listed_briefly, shortened
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import UNKNOWN
from wirebook_explorer.items.item import Item

_MOST_LISTED = 12
_MOST_ITEMS = 100
_LABELS = {
    "tensorflow_version": "TensorFlow",
    "ir_version": "IR version",
    "non_finite": "NaN or infinite",
    "macs": "MACs",
    "uuid": "UUID",
    "api_version": "API version",
}


def described(document: Document, item_option: str) -> Iterator[tuple[str, list[str]]]:
    """Labels, each with its lines. `item_option` is what the reader types to choose an item."""
    file, names = document.file, document.item.files
    size = byte_size(sum(document.folder.source(name).size for name in names))
    if document.items:
        yield "Item", [document.item.path + (f", {document.why}" if document.why else "")]
    yield "Format", [file.format_id + (f" ({file.message.full_name})" if file.message else "")]
    yield "Size", [f"{size} in {counted(len(names), 'file')}" if len(names) > 1 else size]
    if file.layers:
        yield "Layers", [" > ".join(file.layers)]
    if file.alternatives:
        yield "Or equally", _lines(file.alternatives)
    if document.is_analysed:
        yield from _findings(document)
    if file.format_id != UNKNOWN:
        yield "Why", file.reasons
    if len(document.items) > 1:
        yield (
            "Items",
            [*map(_item_line, document.items[:_MOST_ITEMS]), *_more(document.items, _MOST_ITEMS)],
        )
        yield "", [f"Choose another with {item_option}."]


def _findings(document: Document) -> Iterator[tuple[str, list[str]]]:
    if document.record_count is not None:
        yield "Records", [f"{document.record_count:,}"]
    summary = _with_values_spelt(document.summary())
    for key, value in summary.items():
        repeats_ops = key == "all_ops" and value == summary["ops"]
        if key == "variables":
            yield "Variables", [*value[:_MOST_LISTED], *_more(value, _MOST_LISTED)]
        elif key == "macs" and value is None:
            yield _LABELS[key], [_unknown_macs(document)]
        elif not repeats_ops and value not in (None, "", [], {}):
            is_size = key.endswith("bytes")
            label = _LABELS.get(key) or key.replace("_", " ").capitalize()
            value = str(value) if key.endswith("_id") else value  # An id has no thousands.
            yield label, _lines(_sizes(value) if is_size else value)


def _unknown_macs(document: Document) -> str:
    model = document.model()
    unchosen = [name for name in model.open_dims() if name not in model.dims]
    return f"unknown without a size for {listed_briefly(unchosen, 4)}" if unchosen else "unknown"


def _item_line(item: Item) -> str:
    files = f", {counted(len(item.files), 'file')}" if len(item.files) > 1 else ""
    return f"{item.path} ({item.format_id}{files})"


def _more(things: Sized, shown: int, indent: str = "") -> list[str]:
    return [f"{indent}and {len(things) - shown:,} more"] if len(things) > shown else []


def _with_values_spelt(value: Any) -> Any:
    """A named value with a type and a shape reads best as `x float32[?, 3]`."""
    if isinstance(value, list | tuple):
        return [_with_values_spelt(item) for item in value]
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("name"), str) and {"type", "shape"} <= value.keys():
        shape = "" if value["shape"] is None else _inline(value["shape"], nested=True)
        # Every variable's key has the same ending.
        key = f" at {value['key'].partition('/.ATTRIBUTES/')[0]}" if "key" in value else ""
        return f"{value['name']} {value['type'] or ''}{shape}{key}".rstrip()
    return {key: _with_values_spelt(item) for key, item in value.items()}


def _sizes(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _sizes(size) for key, size in value.items()}
    return byte_size(value) if isinstance(value, int) else value


def _lines(value: Any, indent: str = "") -> list[str]:
    """Flat things on one line; things with parts of their own, a line each."""
    has_lists = isinstance(value, dict) and any(isinstance(v, list) for v in value.values())
    if _depth(value) <= 1 and not has_lists:
        return [indent + _inline(value)]
    lines = []
    pairs = list(value.items() if isinstance(value, dict) else (("", item) for item in value))
    for key, item in pairs[:_MOST_LISTED]:
        if not key or (_depth(item) <= 1 and len(_inline(item)) < 80) or isinstance(item, list):
            lines.append(f"{indent}{key}: {_inline(item)}" if key else indent + _inline(item))
        else:
            lines += [f"{indent}{key}", *_lines(item, indent + "  ")]
    return lines + _more(pairs, _MOST_LISTED, indent)


def _depth(value: Any) -> int:
    """How deeply it nests. A list of plain values, such as a shape, adds nothing."""
    if isinstance(value, dict):
        return 1 + max(map(_depth, value.values()), default=0)
    deepest = max(map(_depth, value), default=0) if isinstance(value, list | tuple) else 0
    return deepest and deepest + 1


def _inline(value: Any, *, nested: bool = False) -> str:
    if isinstance(value, dict):
        shown = ((key, item) for key, item in value.items() if item not in (None, ""))
        words = [f"{key} {_inline(item, nested=True)}" for key, item in shown]
    elif isinstance(value, list | tuple):
        words = [_inline(item, nested=True) for item in value]
    elif isinstance(value, float):
        return repr(value).removesuffix(".0")
    elif isinstance(value, bool) or value is None:
        return {True: "yes", False: "no", None: "?"}[value]
    else:
        return (
            f"{value:,}" if isinstance(value, int) and value > 9999 else shortened(str(value), 200)
        )
    text = ", ".join(words[:_MOST_LISTED] + _more(words, _MOST_LISTED))
    return f"[{text}]" if nested else text
