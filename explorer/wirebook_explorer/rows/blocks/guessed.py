"""Rows without a schema, whose fields go by number."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.rows.blocks.base import Block, Wanted
from wirebook_explorer.rows.blocks.ranges import Ranges
from wirebook_explorer.rows.blocks.values import Values, flattened
from wirebook_explorer.rows.expressions.records import Guessed
from wirebook_explorer.rows.guessed_shapes import VALUE, GuessedShape
from wirebook_explorer.rows.shapes import Path
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.protojson import JsonDecoder
from wirebook_explorer.wire.scan import END, NUMBER, START, Span, each_span
from wirebook_explorer.wire.values import is_text


class GuessedBlock(Block):
    def __init__(self, ranges: Ranges, shape: GuessedShape) -> None:
        super().__init__(ranges)
        self._shape = shape
        self._values: dict[str, list[Any]] = {}
        self._fields = list(map(self._fields_of, range(len(ranges))))
        self._keys = {
            key for fields in self._fields for key in ([VALUE] if fields is None else fields)
        }
        for key in self._keys:
            shape.member(key)

    def take(self, rows: Array) -> Block:
        return self if len(rows) == len(self) else GuessedBlock(self.ranges.take(rows), self._shape)

    def values(self, key: str) -> list[Any]:
        if key not in self._keys:
            return [None] * len(self)
        if key not in self._values:
            self._values[key] = [_marked(self._value(row, key)) for row in range(len(self))]
            member = self._shape.member(key)
            for value in self._values[key]:
                member.notice(value)
        return self._values[key]

    def whole(self) -> list[Any]:
        return list(map(_marked, self._as_guessed()))

    def columns(self, wanted: Wanted = None) -> Iterator[tuple[Path, Values]]:
        for key in self._keys:
            if wanted is None or key in wanted:
                yield from flattened((key,), range(len(self)), self.values(key))

    def learn(self, keys: Collection[str]) -> None:
        for key in keys:
            self.values(key)

    def json_rows(self, decoder: JsonDecoder) -> list[Any]:
        return list(map(json_scalar, self._as_guessed()))

    def _as_guessed(self) -> Iterator[Any]:
        source, choices = self.ranges.source, self._shape.choices
        for row, fields in enumerate(self._fields):
            start, end = self.ranges.range_of(row)
            yield self._bytes(row) if fields is None else guessed_json(source, start, end, choices)

    def _fields_of(self, row: int) -> dict[str, list[Span]] | None:
        """None for a record that is only bytes."""
        file, (start, end) = self.ranges.file, self.ranges.range_of(row)
        if isinstance(file, StreamFile) and not file.is_message(start, end):
            return None
        fields: dict[str, list[Span]] = {}
        for span in each_span(self.ranges.source, start, end):
            fields.setdefault(str(span[NUMBER]), []).append(span)
        return fields

    def _value(self, row: int, key: str) -> Any:
        if (fields := self._fields[row]) is None:
            data = self._bytes(row) if key == VALUE else None
            return data.decode() if data is not None and is_text(data) else data
        source, choices = self.ranges.source, self._shape.choices
        spans = fields.get(key, ())
        values = [guessed_json(source, span[START], span[END], choices)[key] for span in spans]
        return values if len(values) > 1 else next(iter(values), None)

    def _bytes(self, row: int) -> bytes:
        start, end = self.ranges.range_of(row)
        return self.ranges.source.read(start, end - start)


def _marked(value: Any) -> Any:
    if isinstance(value, dict):
        return Guessed({key: _marked(item) for key, item in value.items()})
    return list(map(_marked, value)) if isinstance(value, list) else value
