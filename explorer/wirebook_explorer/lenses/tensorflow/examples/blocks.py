"""Some Examples, read a feature at a time."""

from __future__ import annotations

from base64 import b64encode
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.lenses.tensorflow.examples.bulk import Lists, Section, sections_of
from wirebook_explorer.lenses.tensorflow.examples.features import (
    BYTES,
    FLOAT,
    UNSET,
    Feature,
    FeatureList,
    Key,
    features_of,
)
from wirebook_explorer.rows.blocks.base import Block, Wanted
from wirebook_explorer.rows.blocks.ranges import Ranges
from wirebook_explorer.rows.blocks.values import (
    Values,
    groups_in,
    hashes_of,
    labelled,
    number_hashes,
    placed,
    split,
)
from wirebook_explorer.rows.shapes import Path
from wirebook_explorer.wire.columns.numbers import Array, spread
from wirebook_explorer.wire.columns.strings import Strings
from wirebook_explorer.wire.protojson import JsonDecoder
from wirebook_explorer.wire.values import is_text

_BASE64 = "base64"


class Learner(Protocol):
    """What is known of the features from all the rows so far."""

    def learn(self, key: Key, kinds: Any = (), is_list: bool = False) -> None: ...
    def is_list(self, key: Key) -> bool: ...
    def label_of(self, key: Key) -> str: ...
    def key_of(self, label: str) -> Key: ...


class _Run(NamedTuple):
    """Lists of one kind that one feature has, in order."""

    rows: Array
    steps: Array
    """Each list's position in its feature list; zeros for a plain feature."""
    lengths: Array
    values: Values


class _Occurrences(NamedTuple):
    """One feature, in the rows that have it."""

    rows: Array
    step_counts: Array
    """Ones for a plain feature."""
    runs: list[_Run]


class ExampleBlock(Block):
    def __init__(self, ranges: Ranges, learner: Learner) -> None:
        super().__init__(ranges)
        self._learner = learner
        columns, left_out = ranges.columns
        self._sources: defaultdict[Key, list[Callable[[], _Occurrences]]] = defaultdict(list)
        self._read: dict[Key, list[_Occurrences]] = {}
        for section in sections_of(columns):
            assert ranges.data is not None
            self._list_section(_Grouped(section, ranges.data))
        self._list_records(left_out)

    def take(self, rows: Array) -> Block:
        return (
            self if len(rows) == len(self) else ExampleBlock(self.ranges.take(rows), self._learner)
        )

    def values(self, key: str) -> list[Any]:
        feature, column = self._learner.key_of(key), None
        for each in self._occurrences(feature):
            values = self._values_of(feature, each, Values.as_list)
            if column is None:
                column = placed(values, each.rows, len(self), None)
            else:
                for row, value in zip(each.rows.tolist(), values, strict=True):
                    column[row] = value
        return column or [None] * len(self)

    def whole(self) -> list[Any]:
        return self._whole(Values.as_list)

    def json_rows(self, decoder: JsonDecoder) -> list[Any]:
        return self._whole(self._as_json)

    def columns(self, wanted: Wanted = None) -> Iterator[tuple[Path, Values]]:
        for key in self._sources:
            label = self._learner.label_of(key)
            for each in self._occurrences(key) if wanted is None or label in wanted else ():
                if key.is_sequence and not each.runs:
                    yield (label,), Values(each.rows[:0], each.rows[:0], [], each.rows)
                for run in each.runs:
                    yield (
                        (label,),
                        run.values._replace(empty=each.rows if key.is_sequence else run.rows),
                    )

    def fingerprints(self) -> Array:
        """Writers put features in any order, so these are sums over each value and its place."""
        sums = np.zeros(len(self), np.uint64)
        for key in self._sources:
            name = hashes_of([repr(key).encode()])
            for each in self._occurrences(key):
                np.add.at(sums, each.rows, number_hashes(each.step_counts.astype(np.uint64) + name))
                for _, steps, lengths, values in each.runs:
                    positions = spread(np.zeros_like(lengths), lengths).astype(np.uint64)
                    places = (
                        np.repeat(number_hashes(steps.astype(np.uint64) - name), lengths)
                        + positions
                    )
                    np.add.at(sums, values.rows, number_hashes(values.hashes() ^ places))
        return sums

    def json_bytes(self, data: bytes) -> Any:
        return {_BASE64: b64encode(data).decode()}

    def csv_cell(self, value: Any) -> Any:
        """Bytes that are not text, and text that could pass for them, become `base64:` and that."""
        if isinstance(value, str) and value.startswith(f"{_BASE64}:"):
            value = self.json_bytes(value.encode())
        is_bytes = isinstance(value, dict) and list(value) == [_BASE64]
        return f"{_BASE64}:{value[_BASE64]}" if is_bytes else value

    def literal(self, value: Any) -> Any:
        return _as_text(value) if isinstance(value, bytes) else value

    def _list_section(self, grouped: _Grouped) -> None:
        section = grouped.section
        keys = [Key(section.is_sequence, name.decode()) for name in section.names]
        for index, key in enumerate(keys):
            self._learner.learn(key)
            self._sources[key].append(lambda index=index: grouped.occurrences(index))  # type: ignore[misc]
        for lists, names in zip(section.lists, grouped.names, strict=True):
            odd = np.bincount(names[lists.lengths != 1], minlength=len(keys))
            for index in np.flatnonzero(np.bincount(names)).tolist():
                self._learner.learn(keys[index], [lists.kind], bool(odd[index]))

    def _list_records(self, rows: list[int]) -> None:
        found: defaultdict[Key, list[tuple[int, list[Feature]]]] = defaultdict(list)
        for row in rows:
            for key, value in features_of(self.ranges.node(row)).items():
                features = list(value) if isinstance(value, FeatureList) else [value]
                found[key].append((row, features))
                is_list = any(each.kind != UNSET and each.length != 1 for each in features)
                self._learner.learn(key, [each.kind for each in features], is_list)
        for key, features_by_row in found.items():
            self._sources[key].append(lambda held=features_by_row: _one_by_one(held))  # type: ignore[misc]

    def _occurrences(self, key: Key) -> list[_Occurrences]:
        if key not in self._read:
            self._read[key] = [read() for read in self._sources.get(key, ())]
        return self._read[key]

    def _values_of(
        self, key: Key, each: _Occurrences, spell: Callable[[Values], list[Any]]
    ) -> list[Any]:
        """The feature's value in each row that has it."""
        is_list, firsts = self._learner.is_list(key), np.cumsum(each.step_counts) - each.step_counts
        steps: list[Any] = [None] * int(each.step_counts.sum())
        for rows, positions, lengths, values in each.runs:
            is_bare = not is_list and (lengths == 1).all()
            lists = spell(values) if is_bare else split(spell(values), lengths)
            if len(lists) == len(steps):
                steps = lists
                break
            slots = firsts[np.searchsorted(each.rows, rows)] + positions
            for slot, value in zip(slots.tolist(), lists, strict=True):
                steps[slot] = value
        return split(steps, each.step_counts) if key.is_sequence else steps

    def _whole(self, spell: Callable[[Values], list[Any]]) -> list[Any]:
        rows: list[dict[str, Any]] = [{} for _ in range(len(self))]
        for key in sorted(self._sources):
            label = self._learner.label_of(key)
            for each in self._occurrences(key):
                for row, value in zip(
                    each.rows.tolist(), self._values_of(key, each, spell), strict=True
                ):
                    rows[row][label] = value
        return rows

    def _as_json(self, values: Values) -> list[Any]:
        if values.labels is not None:
            spelt = [
                each if isinstance(each, str) else self.json_bytes(each) for each in values.labels
            ]
            return values._replace(labels=spelt).as_list()
        numbers = values.as_list()
        return numbers if np.isfinite(values.data).all() else list(map(json_scalar, numbers))


class _Grouped:
    """A section whose entries and lists can be had by name."""

    def __init__(self, section: Section, data: Array) -> None:
        self.section, self._data = section, data
        self._entries = [section.entries_of(lists) for lists in section.lists]
        self.names = [section.name[entries] for entries in self._entries]
        """For the lists of each kind, the index of each one's name."""

    def occurrences(self, name: int) -> _Occurrences:
        section, entries = self.section, self._entries_by_name[name]
        counts = self._step_counts[entries] if section.is_sequence else np.ones_like(entries)
        runs = [
            self._run(lists, owners, by_name[name])
            for lists, owners, by_name in zip(
                section.lists, self._entries, self._lists_by_name, strict=True
            )
            if name in by_name
        ]
        return _Occurrences(section.record[entries], counts, runs)

    @cached_property
    def _entries_by_name(self) -> dict[int, Array]:
        return dict(groups_in(self.section.name))

    @cached_property
    def _lists_by_name(self) -> list[dict[int, Array]]:
        return [dict(groups_in(names)) for names in self.names]

    @cached_property
    def _step_counts(self) -> Array:
        return np.bincount(self.section.entry, minlength=len(self.section.name))

    @cached_property
    def _firsts(self) -> dict[str, Array]:
        """By kind, where each list starts among the values."""
        return {
            lists.kind: np.cumsum(lists.lengths, dtype=np.intp) - lists.lengths
            for lists in self.section.lists
        }

    def _run(self, lists: Lists, entries: Array, chosen: Array) -> _Run:
        section, column = self.section, lists.values
        entries, lengths = entries[chosen], lists.lengths[chosen]
        rows, steps = section.record[entries], np.zeros_like(chosen)
        if section.is_sequence:
            steps = lists.feature[chosen] - np.searchsorted(section.entry, entries)
        indexes, owners = self._firsts[lists.kind][chosen], rows
        if not (lengths == 1).all():
            indexes, owners = spread(indexes, lengths), np.repeat(rows, lengths)
        if lists.kind != BYTES:
            return _Run(rows, steps, lengths, Values(owners, column.values[indexes]))
        payloads, data = Strings(self._data, column.body[indexes], column.end[indexes]).distinct()
        return _Run(rows, steps, lengths, Values(owners, data, list(map(_as_text, payloads))))


def _one_by_one(held: list[tuple[int, list[Feature]]]) -> _Occurrences:
    """From each row that has a feature, and its steps there."""
    by_kind: defaultdict[str, list[tuple[int, int, list[Any]]]] = defaultdict(list)
    for row, features in held:
        for step, feature in enumerate(features):
            if feature.kind == BYTES:
                by_kind[BYTES].append(
                    (row, step, [_as_text(r.read(0, r.size)) for r in feature.runs])
                )
            elif feature.kind != UNSET:
                by_kind[feature.kind].append((row, step, feature.numbers()))
    runs = []
    for kind, lists in by_kind.items():
        rows, steps, lengths = np.array([(r, s, len(v)) for r, s, v in lists], np.intp).T
        owners, items = np.repeat(rows, lengths), [item for *_, values in lists for item in values]
        if kind == BYTES:
            values = labelled(owners, items)
        else:
            values = Values(owners, np.array(items, np.float32 if kind == FLOAT else np.int64))
        runs.append(_Run(rows, steps, lengths, values))
    rows, counts = np.array([(row, len(features)) for row, features in held], np.intp).T
    return _Occurrences(rows, counts, runs)


def _as_text(data: bytes) -> str | bytes:
    return data.decode() if is_text(data) else data
