"""Saving one item of the tree as JSON, as text format, or as its bytes."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem, Problems
from wirebook_explorer.schema.model import Field
from wirebook_explorer.tree.fields import FieldItem
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.views.basic import Download
from wirebook_explorer.wire import protojson, prototext
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.validate import Validator

_CUT_SHORT = "The field is truncated: only the start of its bytes is in the file."


class _Printers(NamedTuple):
    item: TreeItem
    """The message or field that they print."""
    json: Callable[[protojson.Warn], Any]
    lines: Callable[[], Iterator[str]]


def saves(item: TreeItem) -> Iterator[Download]:
    stem = re.sub(r"[^\w.-]+", "_", item.path or item.label).strip("._")[-80:] or "field"
    if printers := _printers(item):
        yield Download("JSON", f"{stem}.json", partial(_write_json, printers))
        yield Download("Text format", f"{stem}.txtpb", partial(_write_text, printers))
    yield Download("Bytes", f"{stem}.bin", partial(_write_bytes, item))


def _printers(item: TreeItem) -> _Printers | None:
    source, (start, end), choices = item.source, item.content, item.preview.choices
    if node := item.node:
        return _Printers(
            item, partial(protojson.to_json, node), partial(prototext.text_lines, node, choices)
        )
    if isinstance(item, FieldItem) and not item.is_message:
        if item.field and item.parent.message:
            alone = Node.of_spans(source, item.parent.message, [item.span])
            as_json = partial(_field_json, alone, item.field)
            return _Printers(item, as_json, partial(prototext.text_lines, alone))
        start, end, choices = item.start, item.end, item.parent.preview.choices
    if item.is_message or isinstance(item, FieldItem):
        return _Printers(
            item,
            lambda _: guessed_json(source, start, end, choices),
            lambda: prototext.guessed_lines(source, start, end, choices),
        )
    # A record stands for the message inside its framing.
    is_record = item.label.startswith("[") and item.has_children
    inner = (child for child in item.children if child.is_message) if is_record else ()
    return next(map(_printers, inner), None)


def _field_json(alone: Node, field: Field, warn: protojson.Warn) -> Any:
    decoder = protojson.JsonDecoder(warn)
    is_cut = alone.cut_value() or (field.is_map and alone.cut_entries(field.key))
    return decoder.message(alone) if is_cut else decoder.field(alone, field)


def _write_json(printers: _Printers) -> Iterator[Piece]:
    """If the item is damaged, the object starts with `@damage`, which says how."""
    damage = yield from damage_in(printers.item)
    caveats = Problems()

    def warn(_: Node, code: str, text: str) -> None:
        caveats.add(Problem("error" if code == "left-out" else "warning", code, text))

    value = printers.json(warn)
    if damage:
        members = value if isinstance(value, dict) else {"value": value}
        value = {"@damage": [problem.message for problem in damage], **members}
    yield from [*damage, *caveats]
    yield json.dumps(value, indent=2, ensure_ascii=False).encode() + b"\n"


def _write_text(printers: _Printers) -> Iterator[Piece]:
    """If the item is damaged, comments at the top say how."""
    for problem in (yield from damage_in(printers.item)):
        yield problem
        yield f"# Damaged: {' '.join(problem.message.split())}\n".encode()
    yield from (f"{line}\n".encode() for line in printers.lines())


def _write_bytes(item: TreeItem) -> Iterator[Piece]:
    if isinstance(item, FieldItem) and item.damaged:
        yield Problem("error", "truncated", _CUT_SHORT)
    yield from item.source.chunks(*item.content)


def damage_in(item: TreeItem) -> Job[list[Problem]]:
    """The errors in an item, at any depth."""
    found = Problems()
    if item.is_message:
        yield from Validator(item.source, found).check(item.message, *item.content, item.path)
    errors = [problem for problem in found if problem.severity == "error"]
    return errors or ([Problem("error", "truncated", _CUT_SHORT)] if item.damaged else [])
