"""A message as lines of ProtoJSON, where all the occurrences of a field are one member."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any

from wirebook_explorer.schema.model import LEN, Field
from wirebook_explorer.tree.fields import FieldItem, Fields, NumberItem, RepeatedItem
from wirebook_explorer.tree.item import Children, TreeItem
from wirebook_explorer.tree.message.lines import (
    Line,
    Scalar,
    as_text,
    aside,
    each_of,
    few,
    unpacked,
)
from wirebook_explorer.wire import well_known
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import SPECIAL_TYPES, JsonDecoder, json_key, to_json
from wirebook_explorer.wire.scan import NUMBER, START, WIRE_TYPE, Span
from wirebook_explorer.wire.values import field_of, string_value, untyped_field_of

_LARGEST_SAFE_INTEGER = 2**53 - 1


def message_line(pieces: Sequence[TreeItem], key: str = "") -> Line:
    """A message has several pieces if its field occurs more than once, and they merge."""
    item, node = pieces[0], _merged(pieces)
    if node and node.type.full_name in SPECIAL_TYPES and (line := _well_known(pieces, node, key)):
        return line
    if not any(piece.has_children for piece in pieces):
        return Line(item, key, "{}")
    return Line(item, key, brackets="{}", inside=lambda: few(_members(pieces)))


def key_of(name: object) -> str:
    return f"{_dumped(name if isinstance(name, str) else _dumped(name))}: "


def _merged(pieces: Sequence[TreeItem]) -> Node | None:
    first = pieces[0].node
    if not first or len(pieces) == 1:
        return first
    spans = [span for piece in pieces if piece.node for span in piece.node.pieces]
    return Node(first.source, first.type, spans, first.depth)


def _well_known(pieces: Sequence[TreeItem], node: Node, key: str) -> Line | None:
    """None if it is printed as any other message is, which is how damage and strangers show."""
    item = pieces[0]
    if node.type.full_name == ANY:
        held = unpacked(item) if len(pieces) == 1 else None
        if held is None:
            return None
        return Line(item, key, brackets="{}", inside=lambda: _any_members(item, held))
    if node.unknown() or item.damaged:
        return None
    if (text := well_known.as_string(node)) is not None:
        return Line(item, key, _dumped(text), style="string")
    if not any(piece.has_children for piece in pieces):
        return Line(item, key, _dumped(to_json(node)))
    is_a_wrapper = len(node.type.fields) == 1 or node.type.name == "Value"
    if not is_a_wrapper or len(members := _members(pieces)) != 1:
        return None
    members[0].label = key
    return members[0].covering(item)


def _any_members(item: TreeItem, held: TreeItem) -> Children:
    url = next(child for child in item.children if child.label == "type_url")
    is_special = held.message and held.message.full_name in SPECIAL_TYPES
    members = [message_line([held], key_of("value"))] if is_special else _members([held])
    return few([_value(url, key_of("@type")), *members])


def _members(pieces: Sequence[TreeItem]) -> list[Line]:
    """In the order in which each field first occurs, and then any damage."""
    type, starts = pieces[0].message, [piece.start for piece in pieces]
    all_fields = [piece.children for piece in pieces if isinstance(piece.children, Fields)]
    by_tag = defaultdict[tuple[int, int], list[Span]](list)
    for fields in all_fields:
        for span in fields.spans:
            by_tag[span[NUMBER], span[WIRE_TYPE]].append(span)
    by_field = defaultdict[Field | int, list[Span]](list)
    for spans in by_tag.values():
        by_field[field_of(type, spans[0]) or spans[0][NUMBER]] += spans

    def item_at(offset: int) -> Any:
        children = pieces[max(bisect_right(starts, offset) - 1, 0)].children
        return children[children.index_at(offset)]

    lines, node = [], _merged(pieces)
    for field, spans in by_field.items():
        if isinstance(field, Field) and field.oneof and node:
            spans = node.spans(field.key)  # Without those that another member overrides.
        if spans:
            lines.append(_member(sorted(spans, key=lambda span: span[START]), item_at))
    return lines + [aside(item_at(start)) for fields in all_fields for start in fields.lost]


def _member(spans: list[Span], item_at: Callable[[int], FieldItem]) -> Line:
    def occurrence(index: int) -> FieldItem:
        return item_at(spans[index][START])

    first, last = occurrence(0), occurrence(-1)
    field = first.field or untyped_field_of(first.parent.message, first.span)
    key = key_of(json_key(field) if field else first.name or str(first.number))
    if field and first.field and not field.repeated:
        pieces = [occurrence(index) for index in range(len(spans))] if field.message else []
        return message_line(pieces, key) if pieces else _value(last, key)
    if len(spans) == 1 and (first.is_run or not field or not field.repeated):
        return _value(first, key)
    elements = Children.starting([span[START] for span in spans], occurrence)
    if field and field.packable and any(span[WIRE_TYPE] == LEN for span in spans):
        elements = _numbers_in(elements)
    whole = RepeatedItem(first, last, len(elements))
    if field and field.is_map:
        return Line(whole, key, brackets="{}", inside=lambda: each_of(elements, _entry))
    return Line(whole, key, brackets="[]", inside=lambda: each_of(elements, _value))


def _numbers_in(occurrences: Children) -> Children:
    """The numbers of a repeated field that has packed runs among its occurrences."""
    runs = [
        each.children if each.has_children or each.content[0] == each.end else few([each])
        for each in occurrences
    ]
    firsts = [0, *accumulate(map(len, runs))]

    def number(index: int) -> TreeItem:
        run = bisect_right(firsts, index) - 1
        return runs[run][index - firsts[run]]

    def index_at(offset: int) -> int:
        run = occurrences.index_at(offset)
        return firsts[run] + runs[run].index_at(offset)

    return Children(firsts[-1], number, index_at)


def _entry(item: TreeItem) -> Line:
    assert item.node
    key, field = key_of(item.node["key"]), item.node.type.by_key["value"]
    values = [child for child in item.children if child.label == "value"]
    if not values:
        default = None if field.untyped else JsonDecoder().field(item.node, field)
        return Line(item, key, _dumped(default))
    line = message_line(values, key) if values[-1].is_message else _value(values[-1], key)
    return line.covering(item)


def _value(item: TreeItem, key: str = "") -> Line:
    if item.is_message:
        return message_line([item], key)
    if not isinstance(item, FieldItem | NumberItem):
        return aside(item)
    if isinstance(item, FieldItem) and item.is_run:
        if not item.has_children:
            return Line(item, key, item.value)
        return Line(item, key, brackets="[]", inside=lambda: each_of(item.children, _value))
    scalar = Scalar.of(item)
    field, value = scalar.field, scalar.value
    if field.kind == "string":
        value = string_value(value)
    elif item.field or not isinstance(value, int) or abs(value) > _LARGEST_SAFE_INTEGER:
        value = JsonDecoder().element(field, value)
    note = as_text(item) if field.kind == "bytes" and not field.shows else ""
    return scalar.line(item, key, _dumped(value), note)


def _dumped(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
