"""How rows look in a table. By default a cell reads as its field does in the tree."""

from __future__ import annotations

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from wirebook_explorer.core.images import image_format, without_high_bytes
from wirebook_explorer.core.limits import MAX_PICTURE_BYTES
from wirebook_explorer.core.wording import byte_size, shortened
from wirebook_explorer.identify.files import StreamFile, TableFile
from wirebook_explorer.rows.guessed_shapes import VALUE
from wirebook_explorer.rows.indexes import Found
from wirebook_explorer.rows.nesting import choices_within
from wirebook_explorer.rows.row_set import Layout
from wirebook_explorer.rows.shapes import MAP_VALUES, Column, Path
from wirebook_explorer.schema.model import LEN, Field
from wirebook_explorer.views.base import Image, View
from wirebook_explorer.views.table import Cell
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.preview import Preview, record_text
from wirebook_explorer.wire.scan import END, NUMBER, START, WIRE_TYPE, Span, payload, scan
from wirebook_explorer.wire.values import field_of, string_value

ABSENT = "–"

_SHOWN_VALUES = 10
_SHOWN_CHARACTERS = 160
_SCANNED_FIELDS = 20_000
_PICTURE_HEAD_BYTES = 32
_REMEMBERED_OWNERS = 64


class Cells(ABC):
    has_detail = False

    @abstractmethod
    def of(self, found: Found, columns: Sequence[Column]) -> list[Cell]: ...

    def detail(self, index: int) -> View:
        """A row in full, if `has_detail`."""
        raise NotImplementedError


class _Occurrence(NamedTuple):
    owner: Preview
    field: Field | None
    span: Span


class FieldCells(Cells):
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._owners: dict[tuple[object, ...], Preview] = {}
        """Messages around rows, whose fields would otherwise be scanned again for each row."""

    def of(self, found: Found, columns: Sequence[Column]) -> list[Cell]:
        _, source, type, start, end, is_protobuf = found.row
        if not is_protobuf:
            text = record_text(source, self._layout.choices, type, start, end, False)
            return [Cell(text if column.path == (VALUE,) else ABSENT) for column in columns]
        row = self._preview_of(found)
        return [_cell(row, (start, end), column) for column in columns]

    def _preview_of(self, found: Found) -> Preview:
        """Within the messages around it, where its references lead."""
        file, record, (_, source, type, start, end, _), _ = found
        choices, steps = self._layout.choices, self._layout.steps
        if not steps:
            return Preview.of(source, choices, type, start, end)
        if type is None or source is not file.source or isinstance(file, TableFile):
            scope = Scope(Node.over(source, type, start, end)) if type else None
            return Preview(source, choices_within(choices, file.message, steps), scope)
        if len(self._owners) > _REMEMBERED_OWNERS:
            self._owners.clear()
        whole = file.stream.payload(record) if isinstance(file, StreamFile) else (0, source.size)
        root = Preview.of(source, choices, file.message, *whole)
        preview = self._owners.setdefault((file, record), root)
        for step in steps:
            assert preview.scope and step.type
            node = preview.scope.node
            spans = node.spans(node.type.by_number[step.number].key)
            index = bisect_right(spans, start - 1, key=lambda span: span[START]) - 1
            if index < 0 or spans[index][END] < end:  # It is in another piece of a merged message.
                return Preview.of(source, choices, type, start, end)
            inner = preview.inside(spans[index], type.schema.messages[step.type])
            preview = self._owners.setdefault((file, spans[index]), inner)
        return preview


def _cell(row: Preview, extent: tuple[int, int], column: Column) -> Cell:
    found = list(islice(_occurrences(row, extent, column.path), _SHOWN_VALUES + 1))
    if not found:
        shape = column.shape
        is_zero = not shape.can_be_unset and shape.default is not None and len(column.steps) == 1
        return Cell(_zero_text(shape.default) if is_zero else ABSENT)
    source, first = row.source, found[0]
    place = source.place(first.span[START], first.span[END])
    image = _picture(first, column.name)
    if len(found) == 1 and (not column.is_list or not column.shape.is_declared or _is_run(first)):
        size = first.span[END] - payload(first.span)[0]
        text = f"{image.mime[6:].upper()}, {byte_size(size)}" if image else _alone(first)
        return Cell(text, place=place, image=image)
    texts = [*map(_among_others, found[:_SHOWN_VALUES]), *["…"] * (len(found) > _SHOWN_VALUES)]
    brackets = "{}" if column.shape.kind == "map" else "[]"
    text = shortened(f"{brackets[0]}{', '.join(texts)}{brackets[1]}", _SHOWN_CHARACTERS)
    return Cell(text, place=place, image=image)


def _occurrences(owner: Preview, extent: tuple[int, int], path: Path) -> Iterator[_Occurrence]:
    key, rest = path[0], path[1:]
    if owner.scope:
        node = owner.scope.node
        field = node.type.fields[1] if key == MAP_VALUES else node.type.by_key[key]
        spans = node.spans(field.key) or [s for s in node.unknown() if s[NUMBER] == field.number]
        spans = spans if field.repeated or field.message else spans[-1:]
        found = (_Occurrence(owner, field_of(node.type, span), span) for span in spans)
    else:
        spans = scan(owner.source, *extent, _SCANNED_FIELDS)[0]
        found = (_Occurrence(owner, None, span) for span in spans if str(span[NUMBER]) == key)
    for each in found:
        if not rest:
            yield each
        elif type := each.field and (each.field.message or each.field.held_message):
            yield from _occurrences(owner.inside(each.span, type), extent, rest)
        elif not each.field and owner.choices.interpretation(owner.source, each.span) == "message":
            yield from _occurrences(owner.inside(each.span, None), payload(each.span), rest)


def _alone(occurrence: _Occurrence) -> str:
    """Plain text has no quotes."""
    owner, field, span = occurrence
    kind = field.kind if field else owner.choices.interpretation(owner.source, span)
    if kind != "string" or (field and (field.shows or field.refers)):
        return owner.value(field, span, width=_SHOWN_CHARACTERS)
    start, end = payload(span)
    text = string_value(owner.source.read(start, min(end - start, 4 * _SHOWN_CHARACTERS + 4)))
    return shortened(text, _SHOWN_CHARACTERS).replace("\n", "↵") or '""'


def _among_others(occurrence: _Occurrence) -> str:
    owner, field, span = occurrence
    if field and field.is_map:
        entry = owner.inside(span, field.message)
        parts = (next(_occurrences(entry, (0, 0), (key,)), None) for key in ("key", MAP_VALUES))
        return ": ".join(_among_others(part) if part else ABSENT for part in parts)
    text = owner.value(field, span, width=_SHOWN_CHARACTERS // 2, level=1)
    return text[1:-1] if _is_run(occurrence) else text


def _is_run(occurrence: _Occurrence) -> bool:
    return bool(
        occurrence.field and occurrence.field.packable and occurrence.span[WIRE_TYPE] == LEN
    )


def _zero_text(zero: object) -> str:
    return '""' if zero in ("", b"") else str(zero).lower() if zero is False else str(zero)


def _picture(occurrence: _Occurrence, alt: str) -> Image | None:
    owner, field, span = occurrence
    start, end = payload(span)
    if (
        span[WIRE_TYPE] != LEN
        or (field and field.kind != "bytes")
        or end - start > MAX_PICTURE_BYTES
    ):
        return None
    format = image_format(owner.source.read(start, min(end - start, _PICTURE_HEAD_BYTES)))
    if not format:
        return None
    return Image(without_high_bytes(owner.source.read(start, end - start)), f"image/{format}", alt)
