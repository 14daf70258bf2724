"""What the inspector says about one item, and the ways to save it."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from wirebook_explorer.core.limits import MAX_SHOWN_TEXT_BYTES
from wirebook_explorer.schema.model import WIRE_NAMES
from wirebook_explorer.schema.prose import as_text
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Download, Later, Text
from wirebook_explorer.wire import preview, protojson, prototext
from wirebook_explorer.wire.node import Node

_INTERPRETATION_LABELS = {
    "string": "text",
    "uint64": "unsigned",
    "int64": "signed",
    "sint64": "zigzag",
    "fixed32": "unsigned",
    "fixed64": "unsigned",
    "sfixed32": "signed",
    "sfixed64": "signed",
}


def selection(item: TreeItem) -> dict[str, Any]:
    field = item if isinstance(item, FieldItem) else None
    definition = item.field or item.message
    places = ((role, item.source.place(start, end)) for role, start, end in item.runs())
    return {
        "place": item.place,
        "label": item.label,
        "path": item.path,
        "type": item.field.type_label if field and item.field else item.type,
        "wireType": WIRE_NAMES[field.wire_type] if field else None,
        "number": field.number if field else None,
        "value": item.value,
        "meaning": _meaning(item),
        "reference": definition and definition.full_name,
        "runs": [{"role": role, "start": p.start, "end": p.end} for role, p in places],
        "guess": item.guess,
        "interpretations": _interpretations(field) if field else [],
        "detail": _detail(item),
        "saves": list(_saves(item)),
    }


def _meaning(item: TreeItem) -> str:
    sentences = [as_text(item.meaning)]
    enum = item.field and (item.field.enum or item.field.held_enum)
    if enum and (value := enum.numbers.get(item.value)) is not None:
        doc = next(each.doc for each in enum.values if each.number == value)
        sentences.append(f"`{item.value}`: {as_text(doc)}" if doc else "")
    if item.muted:
        sentences.append("A later field overrides this one.")
    return "\n".join(filter(None, sentences))


def _interpretations(item: FieldItem) -> list[dict[str, Any]]:
    return [
        {
            "id": interpretation,
            "label": _INTERPRETATION_LABELS.get(interpretation, interpretation),
            "value": preview.value_text(item.source, None, item.span, interpretation, width=40),
            "chosen": interpretation == item.interpretation,
        }
        for interpretation in item.interpretations
    ]


def _detail(item: TreeItem) -> View | None:
    """The lens's view of the item or of the message it is part of; or else a long text, whole."""
    lens, start, end = item.context.lens, *item.content
    for near in (item, item.parent):
        if lens and near and near.node and (view := lens.detail(near.node)):
            return _link(view)
    if item.value.startswith('"') and item.value.endswith(")"):
        data = item.source.read(start, min(end - start, MAX_SHOWN_TEXT_BYTES))
        text = data.decode("utf-8", "replace") + "…" * (len(data) < end - start)
        return _link(Text(text, "code", "Whole text", item.place))
    return None


def _link(view: View) -> Later:
    if isinstance(view, Later) and view.when == "opened":
        return view
    return Later(view.title or "Details", lambda: view, "opened")


def _saves(item: TreeItem) -> Iterator[Download]:
    stem = re.sub(r"[^\w.-]+", "_", item.path or item.label).strip("._")[-80:] or "field"
    if printers := _printers(item):
        as_json, as_lines = printers
        yield Download("JSON", f"{stem}.json", lambda: _json_bytes(as_json()))
        yield Download("Text format", f"{stem}.txtpb", lambda: _line_bytes(as_lines()))
    yield Download("Bytes", f"{stem}.bin", lambda: item.source.chunks(*item.content))


def _printers(item: TreeItem) -> tuple[Callable[[], Any], Callable[[], Iterator[str]]] | None:
    source, (start, end) = item.source, item.content
    if node := item.node:
        return lambda: protojson.to_json(node), lambda: prototext.text_lines(node)
    if item.is_message:
        return (
            lambda: protojson.guessed_json(source, start, end),
            lambda: prototext.guessed_lines(source, start, end),
        )
    if isinstance(item, FieldItem) and (field := item.field) and item.parent.message:
        alone = Node.of_spans(source, item.parent.message, [item.span])
        return lambda: protojson.field_json(alone, field), lambda: prototext.text_lines(alone)
    if isinstance(item, FieldItem):
        return (
            lambda: protojson.guessed_json(source, item.start, item.end),
            lambda: prototext.guessed_lines(source, item.start, item.end),
        )
    # A record stands for the message inside its framing.
    is_record = item.label.startswith("[") and item.has_children
    inner = (child for child in item.children if child.is_message) if is_record else ()
    return next(map(_printers, inner), None)


def _json_bytes(value: Any) -> Iterator[bytes]:
    yield json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"


def _line_bytes(lines: Iterator[str]) -> Iterator[bytes]:
    return (f"{line}\n".encode() for line in lines)
