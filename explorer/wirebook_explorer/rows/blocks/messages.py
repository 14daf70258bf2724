"""Many messages of one type, read a field at a time."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from wirebook_explorer.core.limits import MAX_COLUMN_DEPTH
from wirebook_explorer.core.source import BytesSource, Source
from wirebook_explorer.rows.blocks.base import Wanted
from wirebook_explorer.rows.blocks.values import Values, flattened, labelled, placed, split
from wirebook_explorer.rows.expressions.records import Absent, Record
from wirebook_explorer.rows.shapes import MAP_VALUES, Path, default_of, is_free_form, message_in
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.columns import Columns
from wirebook_explorer.wire.columns.numbers import Array, dtype_of
from wirebook_explorer.wire.decoding.python import python_value
from wirebook_explorer.wire.node import ANY, Node
from wirebook_explorer.wire.protojson import to_json
from wirebook_explorer.wire.values import default_value


class Messages(ABC):
    def __init__(self, type: Message, count: int) -> None:
        self.type, self.count = type, count
        self._values: dict[str, list[Any]] = {}
        self._has: dict[str, list[bool]] = {}

    @abstractmethod
    def node(self, index: int) -> Node: ...

    @abstractmethod
    def _scalars(self, field: Field) -> Values:
        """The values that are in the bytes. Enums and truth values are still numbers."""

    @abstractmethod
    def _inner(self, field: Field) -> tuple[Array, Messages]:
        """The messages in a field, or a map's entries, and which message each is in."""

    @abstractmethod
    def _owners(self, field: Field) -> list[int]:
        """The messages in which a free-form field may occur."""

    def values(self, key: str) -> list[Any]:
        """A field's value in each message. An absent one reads as its default."""
        if key not in self._values:
            self._values[key] = self._read(self.type.by_key[key])
        return self._values[key]

    def has(self, key: str) -> list[bool]:
        """Whether the field is set. One without presence is set unless it is zero or empty."""
        if key not in self._has:
            field = self.type.by_key[key]
            if is_free_form(field):
                found = [value not in (None, []) for value in self.values(key)]
            elif field.has_presence and not field.repeated:
                owners = self._inner(field)[0] if message_in(field) else self._scalars(field).rows
                found = placed([True] * len(owners), owners, self.count, False)
            else:
                unset = default_of(field) if field.enum or field.held_enum else None
                found = [bool(value) and value != unset for value in self.values(key)]
            self._has[key] = found
        return self._has[key]

    def columns(self, rows: Array, at: Path, wanted: Wanted) -> Iterator[tuple[Path, Values]]:
        """Every value at any depth. `rows` gives each message's row."""
        for key, field in self.type.by_key.items() if self.count else ():
            if wanted is None or key in wanted:
                yield from self._columns_of(field, rows, (*at, key))

    def _columns_of(self, field: Field, rows: Array, path: Path) -> Iterator[tuple[Path, Values]]:
        if is_free_form(field):
            yield from flattened(path, rows.tolist(), self.values(field.key))
        elif not message_in(field):
            values = self._all_scalars(field)
            yield path, values._replace(rows=rows[values.rows])
        elif len(path) < MAX_COLUMN_DEPTH:
            owners, inner = self._inner(field)
            if not field.is_map:
                yield from inner.columns(rows[owners], path, None)
            elif inner.count:
                key, value = inner.type.fields
                yield from inner._columns_of(key, rows[owners], path)
                yield from inner._columns_of(value, rows[owners], (*path, MAP_VALUES))

    def _all_scalars(self, field: Field) -> Values:
        """With names for enums, and with the zeros of a field that cannot be unset."""
        rows, data, labels, _ = self._scalars(field)
        can_be_unset = field.repeated or (field.has_presence and not self.type.map_entry)
        if not can_be_unset and len(rows) < self.count:
            zero = default_value(field)
            if labels is not None:
                labels = labels if zero in labels else [*labels, zero]
                zero = labels.index(zero)
            filled = np.full(self.count, zero, data.dtype)
            filled[rows] = data
            rows, data = np.arange(self.count, dtype=np.intp), filled
        if field.kind == "bool":
            return Values(rows, data.astype(np.intp), [False, True])
        if enum := field.enum or field.held_enum:
            numbers, indexes = np.unique(data, return_inverse=True)
            return Values(rows, indexes, [enum.names.get(each, each) for each in numbers.tolist()])
        return Values(rows, data, labels)

    def _read(self, field: Field) -> list[Any]:
        if is_free_form(field):
            owners = self._owners(field)
            items = [_free_form(paths.read(self.node(index), field)) for index in owners]
            absent: Any = {} if field.is_map else [] if field.repeated else None
            return placed(items, np.array(owners, np.intp), self.count, absent)
        if type := message_in(field):
            rows, inner = self._inner(field)
            if field.is_map:
                items = list(zip(inner.values("key"), inner.values("value"), strict=True))
                return list(map(dict, split(items, np.bincount(rows, minlength=self.count))))
            items = [Record(inner, index) for index in range(inner.count)]
            empty = NodeMessages(type, [Node.over(BytesSource(b""), type)])
            default = (Record if self.type.map_entry else Absent)(empty, 0)
        else:
            values = self._all_scalars(field)
            rows, items, default = values.rows, values.as_list(), default_of(field)
        if field.repeated:
            return split(items, np.bincount(rows, minlength=self.count))
        return placed(items, rows, self.count, default)


class ColumnMessages(Messages):
    """Those that `read_columns` has taken. `starts` and `ends` are counted from `base`."""

    def __init__(
        self, columns: Columns, source: Source, base: int, starts: Array, ends: Array
    ) -> None:
        super().__init__(columns.type, columns.count)
        self._columns, self._source = columns, source
        self._base, self._starts, self._ends = base, starts, ends

    def node(self, index: int) -> Node:
        start, end = int(self._starts[index]), int(self._ends[index])
        return Node.over(self._source, self.type, self._base + start, self._base + end)

    def _scalars(self, field: Field) -> Values:
        column = self._columns[field.key]
        if field.kind in ("string", "bytes"):
            payloads, indexes = column.distinct
            is_text = field.kind == "string"
            labels: Sequence[Any] = [each.decode() for each in payloads] if is_text else payloads
            return Values(column.owner, indexes, labels)
        if not len(column):
            return Values(column.owner, np.zeros(0, dtype_of(field)))
        rows = np.repeat(column.owner, column.counts) if field.repeated else column.owner
        return Values(rows, column.values)

    def _inner(self, field: Field) -> tuple[Array, Messages]:
        column = self._columns[field.key]
        if not field.message:  # Bytes that hold a message are never in columns.
            assert field.held_message
            return column.owner, NodeMessages(field.held_message, [])
        where = (self._source, self._base, column.body, column.end)
        return column.owner, ColumnMessages(column.messages, *where)

    def _owners(self, field: Field) -> list[int]:
        return list(dict.fromkeys(self._columns[field.key].owner.tolist()))


class NodeMessages(Messages):
    """Any messages, read by the general decoder."""

    def __init__(self, type: Message, nodes: Sequence[Node]) -> None:
        super().__init__(type, len(nodes))
        self._nodes = nodes

    def node(self, index: int) -> Node:
        return self._nodes[index]

    def _scalars(self, field: Field) -> Values:
        owners: list[int] = []
        values: list[Any] = []
        for index, node in enumerate(self._nodes):
            if node.has(field.key):
                found = node[field.key] if field.repeated else [node[field.key]]
                owners += [index] * len(found)
                values += found
        rows = np.array(owners, np.intp)
        if field.kind in ("string", "bytes"):
            return labelled(rows, values)
        return Values(rows, np.array(values, dtype_of(field)))

    def _inner(self, field: Field) -> tuple[Array, Messages]:
        type, owners, nodes = message_in(field), [], []
        assert type
        for index, node in enumerate(self._nodes):
            for inner in (
                node.entries(field.key).values() if field.is_map else node.messages_in(field)
            ):
                owners.append(index)
                nodes.append(inner)
        return np.array(owners, np.intp), NodeMessages(type, nodes)

    def _owners(self, field: Field) -> list[int]:
        nodes = enumerate(self._nodes)
        return [index for index, node in nodes if field.untyped or node.has(field.key)]


def _free_form(value: Any) -> Any:
    """A Struct is the JSON that it stands for, and an Any is the message that it holds."""
    if isinstance(value, list):
        return list(map(_free_form, value))
    if isinstance(value, dict):
        return {key: _free_form(item) for key, item in value.items()}
    if not isinstance(value, Node):
        return value
    is_json = value.type.full_name.startswith("google.protobuf.") and value.type.full_name != ANY
    return to_json(value) if is_json else python_value(value)
