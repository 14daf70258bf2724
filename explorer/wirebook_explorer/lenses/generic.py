"""The lens for a file whose format has none: its fields, or its records."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import islice
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.core.limits import MAX_SUMMARY_LABELS
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.identify.files import MessageFile, StreamFile
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.rows.indexes import RecordIndex
from wirebook_explorer.rows.numbering import Shards
from wirebook_explorer.schema.model import WIRE_NAMES
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Group, Text
from wirebook_explorer.views.rows.table import RowTable
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.wire import preview
from wirebook_explorer.wire.declared.labels import label_of
from wirebook_explorer.wire.declared.scope import Scope
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, NUMBER, START, WIRE_TYPE, Span
from wirebook_explorer.wire.values import field_of

_FIELDS_PER_STEP = 16_384


@dataclass(slots=True)
class _Occurrences:
    """Those of one field number, added up."""

    first: Span
    count: int = 0
    size: int = 0


class GenericLens(Lens):
    def overview(self) -> Job[View | None]:
        if not isinstance(self.file, MessageFile):
            return records_view(self)
        table = self._fields_table((yield from self._tally()))
        if self.file.message:
            return table
        note = (
            "Without a schema, types and values are guesses. Select a field to switch or name it."
        )
        return Group([Text(note, "note"), table])

    def summary(self) -> dict[str, Any]:
        if not isinstance(self.file, MessageFile):
            return {}
        fields = finish(self._tally())
        counts = {self._name(each.first[NUMBER]): each.count for each in fields}
        labels = self._labels()
        return {"fields": counts} | ({"labels": labels} if labels else {})

    def _labels(self) -> dict[str, list[str]]:
        """For each top-level list of messages that have a label, the first of those labels."""
        source, message = self.file.source, self.file.message
        if message is None:
            return {}
        root = Scope(Node.over(source, message, 0, source.size))
        return {
            field.key: [
                label_of(Scope(node, root))
                for node in islice(root.node.each(field.key), MAX_SUMMARY_LABELS)
            ]
            for field in message.fields
            if field.repeated and field.message and field.message.label
        }

    def _tally(self) -> Job[list[_Occurrences]]:
        """Every top-level field, however many there are, in the order of their numbers."""
        source, start = self.file.source, 0
        by_number: dict[int, _Occurrences] = {}
        while start < source.size:
            spans, damage, _ = scan_past_damage(
                source, self.file.message, start, source.size, _FIELDS_PER_STEP
            )
            for span in spans:
                if span[NUMBER] not in by_number:
                    by_number[span[NUMBER]] = _Occurrences(span)
                each = by_number[span[NUMBER]]
                each.count += 1
                each.size += span[END] - span[START]
            start = source.size if damage else spans[-1][END]
            yield Progress("Counting fields", start, source.size)
        return [by_number[number] for number in sorted(by_number)]

    def _name(self, number: int) -> str:
        field = self.file.message and self.file.message.by_number.get(number)
        return field.key if field else self.choices.inside(None, self.file.message).label_of(number)

    def _fields_table(self, fields: list[_Occurrences]) -> Table:
        source, message = self.file.source, self.file.message
        root = preview.Preview.of(source, self.choices, message, 0, source.size)

        def row(index: int) -> Row:
            first, size = fields[index].first, fields[index].size
            field = field_of(message, first)
            cells: list[str | int | Cell] = [
                self._name(first[NUMBER]),
                field.type_label if field else WIRE_NAMES[first[WIRE_TYPE]],
                fields[index].count,
                Cell(byte_size(size), order=size, share=size / source.size),
                root.value(field, first),
            ]
            return Row(cells, source.place(first[START], first[END]))

        columns = [
            Column("Field", code=True),
            Column("Type", code=True, width=20),
            Column("Count", numeric=True, width=6),
            Column("Size", numeric=True, width=10),
            Column("First value", code=True, width=60),
        ]
        return Table(
            "Top-level fields", columns, len(fields), row, when_empty="The message is empty."
        )


def records_view(lens: Lens) -> View | None:
    """A table of the records of its streams."""
    streams = [file for file in lens.files if isinstance(file, StreamFile)]
    return RowTable("", lens.rows((), streams), RecordIndex(Shards(streams))) if streams else None
