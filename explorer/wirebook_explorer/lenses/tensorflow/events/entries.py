"""The summary values in a batch of events, as arrays: by columns, or by the general decoder."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from wirebook_explorer.lenses.tensorflow.events.log import KIND_OF_FIELD, KIND_OF_PLUGIN, Kind
from wirebook_explorer.wire.columns import Columns
from wirebook_explorer.wire.columns.numbers import Array, fixed_at
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import START, is_cut

UNDECLARED = len(Kind)
"""Stands for a `Kind` where the bytes name none."""

_COMMON_TYPES = {
    "DT_FLOAT": ("float_val", "f4"),
    "DT_DOUBLE": ("double_val", "f8"),
    "DT_INT32": ("int_val", "i4"),
    "DT_INT64": ("int64_val", "i8"),
}


class Entries(NamedTuple):
    """One row for each summary value, in file order."""

    tag: Array
    """An index in the collector's list of tags."""
    kind: Array
    """What its own field says that it is."""
    plugin: Array
    """What its own metadata says that it is."""
    has_value: Array
    """Whether `value` is filled in. An unusual tensor is left until it proves to be a scalar."""
    step: Array
    time: Array
    value: Array
    offset: Array

    def take(self, rows: Array) -> Entries:
        return Entries(*(column[rows] for column in self))

    def merged(self, other: Entries) -> Entries:
        both = Entries(*map(np.concatenate, zip(self, other, strict=True)))
        return both.take(np.argsort(both.offset, kind="stable"))


_TYPES = (np.intp, np.uint8, np.uint8, np.bool_, np.int64, np.float64, np.float64, np.int64)


class Tags:
    """Numbers tags as they are met."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._indexes: dict[str, int] = {}

    def index(self, name: str) -> int:
        if name not in self._indexes:
            self._indexes[name] = len(self.names)
            self.names.append(name)
        return self._indexes[name]


def rows_of_event(event: Node, tags: Tags) -> Iterable[tuple[float, ...]]:
    """One event's rows, for `from_rows`."""
    step, time = event["step"], event["wall_time"]
    for value in event["summary"].each("value"):
        if is_cut(value.pieces[0]):
            continue
        field = value.which("value")
        plugin = value["metadata"]["plugin_data"]["plugin_name"] if value.has("metadata") else ""
        yield (
            tags.index(value["tag"] or value["node_name"]),
            KIND_OF_FIELD.get(field or "", UNDECLARED),
            _kind_of_plugin(plugin),
            field == "simple_value",
            step,
            time,
            value["simple_value"],
            value.pieces[0][START],
        )


def from_rows(rows: list[tuple[float, ...]]) -> Entries:
    return Entries(*map(np.array, zip(*rows, strict=True), _TYPES))


def from_columns(events: Columns, data: Array, base: int, tags: Tags) -> Entries:
    """`events` were read from `data`, which lies at `base` in its file."""
    occurrences = events["summary"].messages["value"]
    values = occurrences.messages
    kind = np.full(values.count, UNDECLARED, np.uint8)
    for field, its_kind in KIND_OF_FIELD.items():
        kind[values[field].owner] = its_kind
    number, has_value = values.scalar("simple_value").astype(np.float64), kind == Kind.SCALARS
    if len(tensors := values["tensor"]):
        numbers, is_read = _single_numbers(tensors.messages, data)
        has_tensor = np.zeros(values.count, np.bool_)
        has_tensor[tensors.owner] = True
        number[has_tensor], has_value[has_tensor] = numbers, is_read
    step, time = (
        occurrences.for_each(events["summary"].for_each(events.scalar(name)))
        for name in ("step", "wall_time")
    )
    offset = occurrences.start.astype(np.int64) + base
    return Entries(
        _tags(values, tags), kind, _plugins(values), has_value, step, time, number, offset
    )


def _tags(values: Columns, tags: Tags) -> Array:
    def indexes(field: str) -> Array:
        names, rows = values.strings(field)
        return np.array([tags.index(name.decode()) for name in names], np.intp)[rows]

    if not len(values["node_name"]):
        return indexes("tag")
    return np.where(indexes("tag") == tags.index(""), indexes("node_name"), indexes("tag"))


def _plugins(values: Columns) -> Array:
    plugins = np.full(values.count, UNDECLARED, np.uint8)
    data = values["metadata"].messages["plugin_data"]
    names, rows = data.messages.strings("plugin_name")
    kinds = np.array([_kind_of_plugin(name.decode()) for name in names], np.uint8)
    plugins[data.for_each(values["metadata"].owner)] = kinds[rows]
    return plugins


def _kind_of_plugin(name: str) -> int:
    return KIND_OF_PLUGIN.get(name, Kind.OTHER) if name else UNDECLARED


def _single_numbers(tensors: Columns, data: Array) -> tuple[Array, Array]:
    """The value of each tensor of rank 0 that stores one number of a common type, and which do."""
    numbers, is_read = np.zeros(tensors.count), np.zeros(tensors.count, np.bool_)
    dtypes, content = tensors.scalar("dtype"), tensors["tensor_content"]
    shape = tensors["tensor_shape"]
    is_scalar = np.ones(tensors.count, np.bool_)
    is_scalar[shape.owner[shape.messages["dim"].owner]] = False
    enum = tensors["dtype"].field.enum
    assert enum
    for name, (field, code) in _COMMON_TYPES.items():
        fits = is_scalar & (dtypes == enum.numbers[name])
        if not fits.any():
            continue
        is_whole = content.for_each(fits) & (content.end - content.body == np.dtype(code).itemsize)
        rows = content.owner[is_whole]
        numbers[rows], is_read[rows] = fixed_at(data, content.body[is_whole], code), True
        if len(tensors[field]):
            counts = tensors.counts(field)
            fits &= counts == 1
            fits[content.owner] = False
            numbers[fits], is_read[fits] = tensors[field].values[np.repeat(fits, counts)], True
    return numbers, is_read
