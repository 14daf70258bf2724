"""Advancing a cursor in each of many messages together, one field per step.

Messages that have met the same singular fields so far travel as a cohort. A cohort splits where
its tags differ, so fields may come in any order, and checking for a repeat is one test per cohort.
In a small cohort a step goes further: over many neighbouring elements of a list at once.
"""

from __future__ import annotations

from array import array
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.varint import VarintTooLongError, read_varint
from wirebook_explorer.schema.model import LEN, VARINT, Field, Message
from wirebook_explorer.wire.columns.numbers import Array, varints_at
from wirebook_explorer.wire.declared.references import may_refer
from wirebook_explorer.wire.node import ANY
from wirebook_explorer.wire.values import FIXED_SIZES

_FREE_STEPS = 1024
_STEPS_PER_MESSAGE = 64
"""A step costs about the same however few messages take it, so small cohorts are given up.

After the first `_FREE_STEPS`, a cohort goes on only while the further steps taken number fewer than
this for each of its messages.
"""
_SHORT_LIST = 8
_SMALL_COHORT = 256
"""In fewer messages, a Python loop follows a longer list faster than a step for each element."""
_BYTES_FOLLOWED = 2**17
"""The most that this loop covers in a step, among all the messages."""


class Occurrences(NamedTuple):
    """Where one field occurs: the message's row, and the offsets of tag, payload and end."""

    owner: Array
    start: Array
    body: Array
    end: Array
    raw: Array | None
    """The values, for a singular varint field."""

    def take(self, indexes: Array) -> Occurrences:
        offsets = (self.start[indexes], self.body[indexes], self.end[indexes])
        raw = None if self.raw is None else self.raw[indexes]
        return Occurrences(self.owner[indexes], *offsets, raw)


class _Cohort(NamedTuple):
    rows: Array
    position: Array
    end: Array

    def take(self, indexes: Array) -> _Cohort:
        return _Cohort(*(array[indexes] for array in self))


class Walker:
    """Walks the messages of one buffer, and of the messages within them, on one budget."""

    def __init__(self, data: Array, pause: Progress) -> None:
        self.data, self.pause = data, pause
        self._steps = 0

    def walk(
        self, type: Message, starts: Array, ends: Array
    ) -> Job[tuple[dict[Field, Occurrences], list[Array]]]:
        """Each field's occurrences, by row and then in file order, and the rows it gave up on."""
        found: dict[Field, list[Occurrences]] = {}
        refused: list[Array] = []
        required = {field.key for field in type.fields if field.required}
        everyone = _Cohort(np.arange(len(starts), dtype=np.intp), starts, ends)
        cohorts: dict[frozenset[str], list[_Cohort]] = {frozenset(): [everyone]}
        while cohorts:
            current, cohorts = cohorts, {}
            for met, pieces in current.items():
                cohort = _joined(pieces)
                if not required <= met:
                    refused.append(cohort.rows[cohort.position == cohort.end])
                for tag, group, after_tag in self._by_tag(_unfinished(cohort)):
                    field = _fields_by_tag(type).get(tag)
                    if field is None or _slot(field) in met or not self._is_worth_a_step(group):
                        refused.append(group.rows)
                        continue
                    is_long = field.repeated and len(found.get(field, ())) >= _SHORT_LIST
                    if is_long and tag & 7 == LEN and len(group.rows) < _SMALL_COHORT:
                        here, group = self._advance_far(field, tag, group, refused)
                    else:
                        here, group = self._advance(field, tag & 7, group, after_tag, refused)
                    found.setdefault(field, []).append(here)
                    now_met = met if field.repeated else met | {_slot(field)}
                    cohorts.setdefault(now_met, []).append(group)
                    yield self.pause
        return {field: _in_order(parts, len(starts)) for field, parts in found.items()}, refused

    def _is_worth_a_step(self, cohort: _Cohort) -> bool:
        self._steps += 1
        return self._steps - _FREE_STEPS < len(cohort.rows) * _STEPS_PER_MESSAGE

    def _by_tag(self, cohort: _Cohort | None) -> Iterator[tuple[int, _Cohort, Array]]:
        if cohort is None:
            return
        tags, after = varints_at(self.data, cohort.position, 4)
        if tags.dtype != np.uint8:
            tags[after > cohort.end] = 0
        if (tags == tags[0]).all():
            yield int(tags[0]), cohort, after
            return
        kinds = np.flatnonzero(np.bincount(tags)) if tags.dtype == np.uint8 else np.unique(tags)
        for tag in kinds.tolist():
            indexes = np.flatnonzero(tags == tag)
            yield tag, cohort.take(indexes), after[indexes]

    def _advance(
        self, field: Field, wire_type: int, cohort: _Cohort, body: Array, refused: list[Array]
    ) -> tuple[Occurrences, _Cohort]:
        """Step over one field, leaving behind the messages that it does not fit in."""
        raw = None
        if wire_type == VARINT:
            raw, end = varints_at(self.data, body, 10)
        elif wire_type == LEN:
            sizes, body = varints_at(self.data, body, 4)
            end = body + sizes.astype(np.intp)
        else:
            end = body + FIXED_SIZES[wire_type]
        here = Occurrences(cohort.rows, cohort.position, body, end, None if field.repeated else raw)
        cohort = _Cohort(cohort.rows, end, cohort.end)
        overruns = end > cohort.end
        if overruns.any():
            refused.append(cohort.rows[overruns])
            fitting = np.flatnonzero(~overruns)
            return here.take(fitting), cohort.take(fitting)
        return here, cohort

    def _advance_far(
        self, field: Field, tag: int, cohort: _Cohort, refused: list[Array]
    ) -> tuple[Occurrences, _Cohort]:
        """Step over an element of a list, and over those that follow it directly."""
        limits = np.minimum(cohort.end, cohort.position + _BYTES_FOLLOWED // len(cohort.rows))
        starts, counts = _element_starts(self.data.data, tag, cohort.position, limits)
        elements = _Cohort(np.repeat(cohort.rows, counts), starts, np.repeat(cohort.end, counts))
        _, after_tag = varints_at(self.data, starts, 4)
        here, _ = self._advance(field, LEN, elements, after_tag, refused)
        # Only a message's last element can have failed to fit, and then the message is refused.
        lasts = np.cumsum(counts, dtype=np.intp) - 1
        return here, self._advance(field, LEN, elements.take(lasts), after_tag[lasts], [])[1]


def _element_starts(
    data: memoryview, tag: int, positions: Array, limits: Array
) -> tuple[Array, Array]:
    """The field at each position and those with its tag that follow it, and how many each has.

    Lengths are taken on trust, and no field starts at or past its message's limit.
    """
    starts, totals = array(np.dtype(np.intp).char), [0]
    add, short_tag = starts.append, tag if tag < 0x80 else None
    for position, limit in zip(positions.tolist(), limits.tolist(), strict=True):
        with suppress(VarintTooLongError):
            while position < limit:
                if data[position] == short_tag and (size := data[position + 1]) < 0x80:
                    add(position)
                    position += size + 2
                    continue
                found, after = read_varint(data, position, 4)
                if found != tag:
                    break
                add(position)
                size, body = read_varint(data, after, 4)
                position = body + size
        totals.append(len(starts))
    return np.frombuffer(starts, np.intp), np.diff(np.array(totals, np.intp))


@lru_cache(maxsize=1024)
def _fields_by_tag(type: Message) -> dict[int, Field]:
    """The fields that can be walked: not groups, references, or bytes that hold a message."""
    return {
        field.number << 3 | wire_type: field
        for field in type.by_number.values()
        if field.kind != "group" and not field.held_message and field.type_name != ANY
        if field.message or field.key not in may_refer(type)
        for wire_type in range(8)
        if field.accepted >> wire_type & 1
    }


def _slot(field: Field) -> str:
    """A name that two fields share if the later would override, or merge with, the earlier."""
    return field.oneof or field.key


def _joined(pieces: list[_Cohort]) -> _Cohort:
    if len(pieces) == 1:
        return pieces[0]
    return _Cohort(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))


def _unfinished(cohort: _Cohort) -> _Cohort | None:
    goes_on = cohort.position < cohort.end
    count = np.count_nonzero(goes_on)
    if count == 0:
        return None
    return cohort if count == len(goes_on) else cohort.take(np.flatnonzero(goes_on))


def _in_order(parts: list[Occurrences], rows: int) -> Occurrences:
    """Join what the steps found, by row."""
    first = parts[0]
    if len(parts) == 1 and (first.owner[1:] >= first.owner[:-1]).all():
        return first
    *positions, _ = zip(*parts, strict=True)
    owner, start, body, end = map(np.concatenate, positions)
    raws = [part.raw for part in parts if part.raw is not None]
    # NumPy sorts 16-bit keys by radix, in linear time.
    order = np.argsort(owner.astype(np.min_scalar_type(rows)), kind="stable")
    return Occurrences(owner, start, body, end, np.concatenate(raws) if raws else None).take(order)
