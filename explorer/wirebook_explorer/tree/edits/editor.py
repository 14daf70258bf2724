"""Setting, removing and adding to one item of the tree."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.limits import MAX_EDITED_BYTES
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.editing.history import Change
from wirebook_explorer.editing.values import message_bytes
from wirebook_explorer.identify.files import MessageFile
from wirebook_explorer.schema.model import Field
from wirebook_explorer.schema.prose import as_text
from wirebook_explorer.tree.edits.targets import Target, addition, around_fields_of, target_of
from wirebook_explorer.tree.fields import FieldItem, NumberItem, RepeatedItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.tree.roots import PartItem, root_item
from wirebook_explorer.tree.saves import damage_in
from wirebook_explorer.tree.view import TreeView
from wirebook_explorer.views.base import View, action
from wirebook_explorer.wire.prototext import quoted
from wirebook_explorer.wire.scan import payload

Apply = Callable[[Change], Job[View]]
"""Makes a change, and gives the document that takes the open one's place."""

_ENUM_VALUES_OFFERED = 200


def editor_of(item: TreeItem, apply: Apply) -> Editor | None:
    """None for framing, damage, and the whole of a stream."""
    if isinstance(item, PartItem):
        return Editor(record, apply) if (record := item.payload) else None
    is_field = isinstance(item, FieldItem | NumberItem | RepeatedItem)
    return Editor(item, apply) if (is_field or item.is_message) and not item.damaged else None


class Editor(View):
    """Where an action takes `field`, it is about that new field, and otherwise about the item."""

    kind = "editor"

    def __init__(self, item: TreeItem, apply: Apply) -> None:
        self._item, self._apply = item, apply
        self._list = item.first if isinstance(item, RepeatedItem) else None
        """An occurrence of the repeated field that the item stands for, if it does."""
        if isinstance(item, FieldItem) and item.field and item.is_run:
            self._list = item

    def describe(self) -> dict[str, Any]:
        item, field = self._item, self._item.field
        is_entry = bool(field and field.is_map and not self._list)
        is_message = bool(field.element.message) if field and is_entry else item.is_message
        if self._list:
            can_set = bool(field and not field.message) and self._is_small
        elif is_message:
            can_set = self._is_small
        else:
            can_set = not isinstance(item, PartItem)
        return {
            "canSet": can_set,
            "canAdd": is_message or bool(self._list),
            "canRemove": item.parent is not None,
        }

    @action
    def value(self) -> Job[dict[str, Any]]:
        """What the form for setting it starts with."""
        if self._item.is_message and (damage := (yield from damage_in(self._item))):
            raise InputError(f"It is damaged, so its text would lose bytes. {damage[0].message}")
        target = target_of(self._item, with_value=self._is_small)
        text = target.text if self._is_small else ""
        is_rewritten = target.node and not _is_spelt_exactly(target, text)
        return _described(target) | {"text": text, "isRewritten": bool(is_rewritten)}

    @action
    def additions(self) -> dict[str, Any]:
        """The fields that can be added to it. Without a schema, one that has any number."""
        owner = around_fields_of(self._owner)
        assert owner.node
        if owner.type is None:
            number = str(self._list.number) if self._list else ""
            return {"path": owner.path, "fields": None, "number": number}
        fields = [
            _described(Target("", field.element)) | {"id": field.key, "keyType": _key_type(field)}
            for field in owner.type.by_key.values()
            if (field is self._list.field if self._list else _can_add(owner, field))
        ]
        return {"path": owner.path, "fields": fields, "number": ""}

    @action
    def preview(self, text: str, field: str | None = None, key: str = "") -> TreeView:
        """The bytes that a value would have. Raises InputError, with why it is refused."""
        target = self._target(text, field, key)
        source = BytesSource(target.encoded(text))
        type = target.owner if target.field else target.type
        return TreeView(root_item(MessageFile(stored=source, source=source, message=type)))

    @action
    def set(self, text: str, field: str | None = None, key: str = "") -> Job[View]:
        target = self._target(text, field, key)
        selected = self._item if field is None and not self._list else self._owner
        return self._apply(Change(target.path, target.for_draft(text), _route_to(selected)))

    @action
    def remove(self) -> Job[View]:
        item = self._item
        if isinstance(item, NumberItem) and not item.field:
            return self._remove_from_run(item)
        return self._apply(Change(target_of(item).path, None, _route_to(item)[:-1]))

    @property
    def _is_small(self) -> bool:
        item = self._item.parent if isinstance(self._item, NumberItem) else self._item
        is_one_number = isinstance(self._item, NumberItem) and self._item.field
        return bool(is_one_number or (item and item.end - item.start <= MAX_EDITED_BYTES))

    @property
    def _owner(self) -> TreeItem:
        """The message that a new field goes into."""
        return self._list.parent if self._list else self._item

    def _target(self, text: str, field: str | None, key: str) -> Target:
        if field is None:
            return target_of(self._item)
        return addition(
            around_fields_of(self._owner), self._owner.preview.choices, field, key, text
        )

    def _remove_from_run(self, item: NumberItem) -> Job[View]:
        """Without a schema, a run is one value, so it is set to the rest of its bytes."""
        source, (start, end) = item.source, item.parent.content
        rest = source.read(start, item.start - start) + source.read(item.end, end - item.end)
        text = quoted(rest, as_text=False)
        return self._apply(Change(target_of(item).path, text, _route_to(item.parent)))


def _described(target: Target) -> dict[str, Any]:
    field, type = target.field, target.type
    enum = field and field.enum
    words = ["true", "false"] if field and field.kind == "bool" else []
    label = field.element_label if field else ""
    if target.is_message:
        label = type.name if type else "message"
    return {
        "path": target.path,
        "type": f"list of {label}" if target.is_list else label,
        "meaning": as_text(field.doc) if field else "",
        "isMessage": target.is_message,
        "example": _example(target),
        "words": [value.name for value in enum.values[:_ENUM_VALUES_OFFERED]] if enum else words,
        "fieldNames": list(type.by_key) if type else [],
    }


def _example(target: Target) -> str:
    if target.is_message or not target.field:
        return "name: value" if target.type else "1: 150"
    example = '"text"' if target.field.kind in ("string", "bytes") else ""
    return f"[{example or '1, 2'}]" if target.is_list else example


def _can_add(owner: Target, field: Field) -> bool:
    return not field.untyped and (field.repeated or not (owner.node and owner.node.has(field.key)))


def _key_type(field: Field) -> str | None:
    return field.message.by_key["key"].kind if field.message and field.is_map else None


def _is_spelt_exactly(target: Target, text: str) -> bool:
    """Whether a message's text gives back its very bytes."""
    assert target.node
    source, ranges = target.node.source, map(payload, target.node.pieces)
    stored = b"".join(source.read(start, end - start) for start, end in ranges)
    try:
        return message_bytes(text, target.type) == stored
    except InputError:
        return False


def _route_to(item: TreeItem) -> tuple[int, ...]:
    if item.parent is None:
        return ()
    return (*_route_to(item.parent), item.parent.children.index_at(item.start))
