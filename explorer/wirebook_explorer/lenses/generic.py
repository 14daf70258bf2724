"""The lens for a file whose format has none: its fields, or its records."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.identify.files import File, MessageFile, StreamFile
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.schema.model import WIRE_NAMES
from wirebook_explorer.views.base import View
from wirebook_explorer.views.basic import Group, Later, Text
from wirebook_explorer.views.table import Cell, Column, Row, Table
from wirebook_explorer.wire import paths, preview
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.preview import remark
from wirebook_explorer.wire.prototext import guessed_lines, text_lines
from wirebook_explorer.wire.recovery.salvage import scan_past_damage
from wirebook_explorer.wire.scan import END, NUMBER, START, WIRE_TYPE, Span
from wirebook_explorer.wire.values import field_of


class GenericLens(Lens):
    def overview(self) -> Job[View | None]:
        yield from ()
        if not isinstance(self.file, MessageFile):
            return records_view(self.files, self.choices)
        if self.file.message:
            return self._fields_table()
        note = "Without a schema, types and values are guesses. Switch any of them under Bytes."
        return Group([Text(note, "note"), self._fields_table()])

    def summary(self) -> dict[str, Any]:
        if not isinstance(self.file, MessageFile):
            return {}
        counts = Counter(span[NUMBER] for span in self._spans())
        return {"fields": {self._name(number): counts[number] for number in sorted(counts)}}

    def _spans(self) -> list[Span]:
        return scan_past_damage(self.file.source, self.file.message, 0, self.file.source.size)[0]

    def _name(self, number: int) -> str:
        field = self.file.message and self.file.message.by_number.get(number)
        return field.key if field else paths.unknown_step(number)

    def _fields_table(self) -> Table:
        source, message = self.file.source, self.file.message
        by_number: dict[int, list[Span]] = {}
        for span in self._spans():
            by_number.setdefault(span[NUMBER], []).append(span)
        fields = sorted(by_number.items())
        root = preview.Preview.of(source, self.choices, message, 0, source.size)

        def row(index: int) -> Row:
            number, spans = fields[index]
            first, size = spans[0], sum(span[END] - span[START] for span in spans)
            field = field_of(message, first)
            cells: list[str | int | Cell] = [
                self._name(number),
                field.type_label if field else WIRE_NAMES[first[WIRE_TYPE]],
                len(spans),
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


def records_view(files: Sequence[File], choices: Choices) -> View | None:
    """A table of the records of each stream among the files."""
    streams = [file for file in files if isinstance(file, StreamFile)]
    if len(streams) > 1:
        return Group(
            [Later(file.name, partial(records_table, file, choices)) for file in streams],
            "choice",
            "Shard",
        )
    return records_table(streams[0], choices) if streams else None


def records_table(file: StreamFile, choices: Choices) -> View:
    """A row for each record of a stream, whatever the records hold."""
    stream = file.stream

    def row(index: int) -> Row:
        start, end = stream.payload(index)
        size = Cell(byte_size(end - start), order=end - start)
        text = preview.record_text(
            file.source, choices, file.message, start, end, file.is_message(start, end)
        )
        return Row([index, size, text], stream.place(index))

    def search_text(index: int) -> str:
        """All of the record, where its row shows only the start."""
        _, source, type, start, end, is_protobuf = file.locate(index)
        if type:
            return "\n".join(text_lines(Node.over(source, type, start, end), choices, remark))
        if is_protobuf:
            return "\n".join(guessed_lines(source, start, end, choices))
        return source.read(start, end - start).decode("utf-8", "replace")

    columns = [
        Column("Record", numeric=True, width=7),
        Column("Size", numeric=True, width=9),
        Column("Content", code=True, width=100, note=file.message.name if file.message else ""),
    ]
    return Table(
        "Records", columns, lambda: stream.count, row, search_text=search_text, unit="record"
    )
