"""Rows that are messages of a known type."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import numpy as np

from wirebook_explorer.rows.blocks.base import Block, Wanted
from wirebook_explorer.rows.blocks.messages import ColumnMessages, Messages, NodeMessages
from wirebook_explorer.rows.blocks.values import Values, placed
from wirebook_explorer.rows.expressions.records import Record
from wirebook_explorer.rows.shapes import Path
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.preview import remark
from wirebook_explorer.wire.protojson import JsonDecoder
from wirebook_explorer.wire.prototext import text_lines


class MessageBlock(Block):
    def take(self, rows: Array) -> Block:
        return self if len(rows) == len(self) else MessageBlock(self.ranges.take(rows))

    def values(self, key: str) -> list[Any]:
        return self._in_order(lambda messages: messages.values(key))

    def has(self, key: str) -> list[bool]:
        return self._in_order(lambda messages: messages.has(key))

    def whole(self) -> list[Any]:
        return self._in_order(lambda all: [Record(all, index) for index in range(all.count)])

    def columns(self, wanted: Wanted = None) -> Iterator[tuple[Path, Values]]:
        for rows, messages in self._parts:
            yield from messages.columns(rows, (), wanted)

    def other_text(self) -> Iterator[tuple[int, str]]:
        """Unknown fields, and what declared values stand for."""
        columns, left_out = self.ranges.columns
        fields = (field for type in columns.type.reached() for field in type.by_number.values())
        for row in range(len(self)) if any(field.shows for field in fields) else left_out:
            yield row, "\n".join(text_lines(self.ranges.node(row), remark=remark))

    def json_rows(self, decoder: JsonDecoder) -> list[Any]:
        return [decoder.message(self.ranges.node(row)) for row in range(len(self))]

    @cached_property
    def _parts(self) -> tuple[tuple[Array, Messages], tuple[Array, Messages]]:
        """The rows that are in columns, and the rest."""
        ranges = self.ranges
        columns, left_out = ranges.columns
        taken = columns.record
        where = (ranges.source, ranges.base, ranges.starts[taken], ranges.ends[taken])
        rest = NodeMessages(columns.type, list(map(ranges.node, left_out)))
        return (taken, ColumnMessages(columns, *where)), (np.array(left_out, np.intp), rest)

    def _in_order(self, read: Callable[[Messages], list[Any]]) -> list[Any]:
        (taken, most), (left_out, rest) = self._parts
        values = placed(read(most), taken, len(self), None)
        for row, value in zip(left_out.tolist(), read(rest) if rest.count else (), strict=True):
            values[row] = value
        return values
