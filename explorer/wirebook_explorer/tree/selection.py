"""What the inspector says about one item."""

from __future__ import annotations

from typing import Any

from wirebook_explorer.core.limits import MAX_SHOWN_TEXT_BYTES
from wirebook_explorer.schema.model import WIRE_NAMES, EnumValue
from wirebook_explorer.schema.prose import as_text
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.tree.pictures import picture_in
from wirebook_explorer.tree.referrers import referrers_of
from wirebook_explorer.tree.saves import saves
from wirebook_explorer.tree.tables import table_of
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Later, Text
from wirebook_explorer.views.picture import PictureView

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
        "value": shown_value(item),
        "meaning": _meaning(item),
        "reference": definition and definition.full_name,
        "runs": [{"role": role, "start": p.start, "end": p.end} for role, p in places],
        "guess": item.guess,
        "interpretations": _interpretations(field) if field else [],
        "name": (field.name or "") if field and not field.declared else None,
        "picture": (image := picture_in(item)) and PictureView(image),
        "editor": item.context.editor_of(item),
        "detail": _detail(item),
        "target": item.leads_to,
        "referrers": referrers_of(item),
        "table": table_of(item),
        "saves": list(saves(item)),
    }


def shown_value(item: TreeItem) -> str:
    """An enum's name has its number beside it."""
    value = _enum_value(item)
    return f"{item.value} ({value.number})" if value else item.value


def _enum_value(item: TreeItem) -> EnumValue | None:
    enum = item.field and (item.field.enum or item.field.held_enum)
    return next((each for each in enum.values if each.name == item.value), None) if enum else None


def _meaning(item: TreeItem) -> str:
    sentences = [as_text(item.meaning)]
    if (value := _enum_value(item)) and value.doc:
        sentences.append(f"`{item.value}`: {as_text(value.doc)}")
    if item.muted:
        sentences.append("A later field overrides this one.")
    return "\n".join(filter(None, sentences))


def _interpretations(item: FieldItem) -> list[dict[str, Any]]:
    return [
        {
            "id": interpretation,
            "label": _INTERPRETATION_LABELS.get(interpretation, interpretation),
            "value": item.parent.preview.value(None, item.span, interpretation, width=40),
            "chosen": interpretation == item.interpretation,
        }
        for interpretation in item.interpretations
    ]


def _detail(item: TreeItem) -> View | None:
    """The item's own detail, or else a long text, whole."""
    if view := item.detail:
        return _link(view)
    start, end = item.content
    if item.value.startswith('"') and item.value.endswith(")"):
        data = item.source.read(start, min(end - start, MAX_SHOWN_TEXT_BYTES))
        text = data.decode("utf-8", "replace") + ("…" if len(data) < end - start else "")
        return _link(Text(text, "code", "Whole text", item.place))
    return None


def _link(view: View) -> Later:
    if isinstance(view, Later) and view.when == "opened":
        return view
    return Later(view.title or "Details", lambda: view, "opened")
