"""Messages as columns, and the checks that decide which records may be read that way."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.schema.model import VARINT, Field, Message
from wirebook_explorer.wire.columns import numbers
from wirebook_explorer.wire.columns.cursors import Occurrences, Walker
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.columns.strings import Strings
from wirebook_explorer.wire.values import default_value, is_utf8

_DEEPEST = 24
_LARGEST_RECORD = 2**23
"""Deeper and larger records are left to the general decoder, which can pause inside one."""

_NONE = np.zeros(0, np.intp)


def read_columns(
    data: Array, type: Message, starts: Array, ends: Array, pause: Progress
) -> Job[tuple[Columns, Array]]:
    """The records in `starts[i]..ends[i]` of `data` as columns, and the indexes of those left out.

    `data` is contiguous uint8, with 16 bytes to spare after every record. A record is left out if,
    at any depth, it has damage, an unknown field, a string that is not UTF-8, a missing required
    field, a group, an Any, bytes that hold a message, a declared reference, or anything that merges
    or overrides: a singular field, a oneof or a map key met twice. So is one that would be slower
    this way.

    The job yields `pause` between its steps.
    """
    starts, ends = starts.astype(np.intp, copy=False), ends.astype(np.intp, copy=False)
    left_out = ends - starts > _LARGEST_RECORD
    while True:
        taken = np.flatnonzero(~left_out)
        ranges = (starts, ends) if len(taken) == len(starts) else (starts[taken], ends[taken])
        columns = Columns(data, type, [taken])
        refused = yield from columns.read(Walker(data, pause), *ranges)
        if not len(refused):
            return columns, np.flatnonzero(left_out)
        left_out[taken[refused]] = True


class Columns:
    """Messages of one type, each a row. `columns[name]` is everywhere that a field occurs."""

    def __init__(self, data: Array, type: Message, lineage: list[Array]) -> None:
        """`lineage` is each row's row in its parent, and so on up to the records' own indexes."""
        self.type, self.count = type, len(lineage[0])
        # Only arrays are kept of the parent: a cycle would hold every batch until a collection.
        self._data, self._lineage = data, lineage
        self._columns: dict[str, Column] = {}

    def read(self, walker: Walker, starts: Array, ends: Array) -> Job[Array]:
        """Fill the columns. Returns the rows that cannot be read exactly."""
        if not self.count:
            return _NONE
        found, refused = yield from walker.walk(self.type, starts, ends)
        for field, where in found.items():
            column = self._columns[field.key] = self._column(field, where)
            if not field.message:
                unread = _NONE
            elif len(self._lineage) <= _DEEPEST:
                unread = yield from column.messages.read(walker, where.body, where.end)
            else:
                unread = np.arange(len(column))
            is_key = self.type.map_entry and field is self.type.fields[0]
            refused.append(column.owner[unread if len(unread) else column.refused(is_key)])
            yield walker.pause
        return np.concatenate([_NONE, *refused])

    def __getitem__(self, name: str) -> Column:
        if name not in self._columns:
            nowhere = Occurrences(_NONE, _NONE, _NONE, _NONE, None)
            self._columns[name] = self._column(self.type.by_key[name], nowhere)
        return self._columns[name]

    @cached_property
    def record(self) -> Array:
        """For each row, the index of the record it lies in, among those given. It never falls."""
        rows, *ancestors = self._lineage
        for owners in ancestors:
            rows = owners[rows]
        return rows

    @property
    def opaque_bytes(self) -> int:
        """The size of all that is in bytes fields, at any depth. Nothing has looked at it."""
        return sum(
            column.messages.opaque_bytes
            if column.field.message
            else int((column.end - column.body).sum())
            for column in self._columns.values()
            if column.field.message or column.field.kind == "bytes"
        )

    def scalar(self, name: str) -> Array:
        """A singular number field's value in each row, or its default."""
        column = self[name]
        return self._by_row(column, column.values, default_value(column.field))

    def strings(self, name: str) -> tuple[list[bytes], Array]:
        """A singular string or bytes field's different values, and each row's index among them."""
        column = self[name]
        values, indexes = column.distinct
        if len(column) == self.count:
            return values, indexes
        default = default_value(column.field)
        default = default.encode() if isinstance(default, str) else default
        values = values if default in values else [*values, default]
        return values, self._by_row(column, indexes, values.index(default))

    def counts(self, name: str) -> Array:
        """How many values of a field each row has, counting those inside packed runs."""
        column = self[name]
        weights = column.counts if column.field.packable else None
        return np.bincount(column.owner, weights, self.count).astype(np.intp, copy=False)

    def _by_row(self, column: Column, values: Array, default: object) -> Array:
        if len(column) == self.count:
            return values
        filled = np.full(self.count, default, values.dtype)
        filled[column.owner] = values
        return filled

    def _column(self, field: Field, where: Occurrences) -> Column:
        lineage = [where.owner, *self._lineage]
        nested = Columns(self._data, field.message, lineage) if field.message else None
        return Column(self._data, field, where, nested)


class Column:
    """Every occurrence of one field, by row and then in file order. A packed run is one."""

    def __init__(
        self, data: Array, field: Field, where: Occurrences, nested: Columns | None
    ) -> None:
        self.field = field
        self.owner = where.owner
        """The row of the message that each occurrence is in."""
        self.start, self.body, self.end = where.start, where.body, where.end
        """Offsets in the buffer: of the tag, of the payload, and past the payload."""
        self._data, self._raw, self._nested = data, where.raw, nested

    def __len__(self) -> int:
        return len(self.owner)

    def for_each(self, by_row: Array) -> Array:
        """From something about each row, the same about each occurrence."""
        owner = self.owner
        is_one_each = len(owner) == len(by_row) and (owner[1:] > owner[:-1]).all()
        return by_row if is_one_each else by_row[owner]

    @property
    def messages(self) -> Columns:
        """A message field's messages, or a map's entries: one row for each occurrence."""
        assert self._nested is not None, self.field.full_name
        return self._nested

    @cached_property
    def values(self) -> Array:
        """A number field's values, in its own type, with packed runs laid end to end."""
        if self.field.element_wire_type == VARINT:
            raw = self._varint_runs[0] if self._raw is None else self._raw
            return numbers.from_varints(self.field, raw)
        dtype = numbers.dtype_of(self.field)
        if self.field.repeated:
            return numbers.fixed_runs(self._data, self.body, self.end, dtype)
        return numbers.fixed_at(self._data, self.body, dtype)

    @cached_property
    def counts(self) -> Array:
        """How many of `values` each occurrence holds."""
        if self.field.element_wire_type == VARINT:
            return self._varint_runs[1]
        counts: Array = (self.end - self.body) // numbers.dtype_of(self.field).itemsize
        return counts

    @cached_property
    def distinct(self) -> tuple[list[bytes], Array]:
        """The different payloads, in no particular order, and each occurrence's index in them."""
        return self._strings.distinct()

    @cached_property
    def _strings(self) -> Strings:
        return Strings(self._data, self.body, self.end)

    @cached_property
    def _varint_runs(self) -> tuple[Array, Array, Array]:
        return numbers.varint_runs(self._data, self.body, self.end)

    def refused(self, is_key: bool) -> Array:
        """The indexes of occurrences that the general decoder must see, if nothing in them must."""
        field = self.field
        if field.message:
            return self._repeated_keys() if field.is_map else _NONE
        if field.kind == "string":
            # A map's keys are grouped in any case.
            if not is_key and self._strings.are_short_and_ascii():
                return _NONE
            values, indexes = self.distinct
            if is_utf8(b" ".join(values)):
                return _NONE
            invalid = [index for index, value in enumerate(values) if not is_utf8(value)]
            return np.flatnonzero(np.isin(indexes, invalid))
        if field.packable and (damaged := self._damaged_runs()).any():
            return np.flatnonzero(damaged)
        if field.enum and field.enum.closed:
            unlisted = ~np.isin(self.values, list(field.enum.names))
            return np.repeat(np.arange(len(self)), self.counts)[unlisted]
        return _NONE

    def _damaged_runs(self) -> Array:
        if self.field.element_wire_type == VARINT:
            return self._varint_runs[2]
        damaged: Array = (self.end - self.body) & numbers.dtype_of(self.field).itemsize - 1 != 0
        return damaged

    def _repeated_keys(self) -> Array:
        entries = self.messages
        if not entries.count:
            return _NONE
        if entries["key"].field.kind == "string":
            keys = entries.strings("key")[1]
        else:
            keys = np.unique(entries.scalar("key"), return_inverse=True)[1]
        width = int(keys.max()) + 1
        slots = width * (int(self.owner[-1]) + 1)
        if slots <= 16 * len(self):
            is_used = np.zeros(slots, np.bool_)
            is_used[self.owner * width + keys] = True
            if np.count_nonzero(is_used) == len(self):
                return _NONE
        pairs = self.owner.astype(np.int64) * width + keys
        order = np.argsort(pairs, kind="stable")
        repeats: Array = order[1:][np.diff(pairs[order]) == 0]
        return repeats
