"""Fields that no schema describes, as JSON values by field number."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any, TypeAlias

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.core.limits import MAX_DEPTH
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Field
from wirebook_explorer.wire import guess
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.quick_guess import Fixed, Guessed, guessed_fields
from wirebook_explorer.wire.scan import NUMBER, Span, each_span, payload
from wirebook_explorer.wire.stretches import Stretch, stretches
from wirebook_explorer.wire.values import string_value, untyped_field_of

MakeList: TypeAlias = Callable[[Iterator[list[Any]]], Any]
"""Makes a repeated field's value of its elements, which come a few at a time."""

_LARGEST_SAFE_INTEGER = 2**53 - 1
_SMALL_NUMBERS = [str(number) for number in range(128)]


def _joined(batches: Iterator[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(batches))


def guessed_json(
    source: Source,
    start: int,
    end: int,
    choices: Choices | None = None,
    make_list: MakeList = _joined,
) -> dict[str, Any]:
    """A message without a schema: by field number, a list where a number repeats."""
    return _Guesser(source, make_list).message(start, end, choices or Choices(), 0)


def guessed_value(node: Node, field: Field) -> Any:
    """A field whose type is in a missing import, read without a schema. None if it is absent."""
    if field.is_map:
        entries = node.entries(field.key)
        return {key: guessed_value(entry, field.element) for key, entry in entries.items()}
    guesser = _Guesser(node.source, _joined)
    spans = (span for span in node.unknown() if untyped_field_of(node.type, span) is field)
    values = [guesser.value(span, Choices(), node.depth) for span in spans]
    return values if field.repeated or len(values) > 1 else next(iter(values), None)


class _Guesser:
    def __init__(self, source: Source, make_list: MakeList) -> None:
        self._source, self._make_list = source, make_list

    def message(self, start: int, end: int, choices: Choices, depth: int) -> dict[str, Any]:
        if not choices.state and (fields := guessed_fields(self._source, start, end, depth)):
            return _by_number(fields)
        by_number: dict[int, list[Stretch]] = {}
        for stretch in stretches(self._source, start, end):
            by_number.setdefault(stretch.number, []).append(stretch)
            start = stretch.end
        for cut in each_span(self._source, start, end):
            by_number.setdefault(cut[NUMBER], []).append(Stretch(cut, end, 1))
        return {str(n): self._field(parts, choices, depth) for n, parts in by_number.items()}

    def value(self, span: Span, choices: Choices, depth: int) -> Any:
        source, (start, end) = self._source, payload(span)
        interpretation = choices.whole_interpretation(source, span)
        if interpretation == "message" and depth < MAX_DEPTH:
            return self.message(start, end, choices.inside(span, None), depth + 1)
        if interpretation in ("message", "bytes", "string"):
            data = source.read(start, end - start)
            return string_value(data) if interpretation == "string" else json_scalar(data)
        numbers = list(map(_number, guess.numbers_as(source, span, interpretation)))
        return numbers if interpretation in guess.PACKED else numbers[0]

    def _field(self, parts: list[Stretch], choices: Choices, depth: int) -> Any:
        if len(parts) == parts[0].occurrences == 1:
            return self.value(parts[0].first, choices, depth)
        return self._make_list(self._values(part, choices, depth) for part in parts)

    def _values(self, part: Stretch, choices: Choices, depth: int) -> list[Any]:
        source = self._source
        if not choices.state and (fields := guessed_fields(source, part.start, part.end, depth)):
            return [_as_json(value) for _, value in fields]
        return [self.value(span, choices, depth) for span in part.spans(source)]


def _by_number(fields: Guessed) -> dict[str, Any]:
    message: dict[str, Any] = {}
    for number, value in fields:
        kind = type(value)
        if kind is not str and not (kind is int and 0 <= value < 2**30):
            value = _by_number(value) if kind is list else _as_json(value)
        key = _SMALL_NUMBERS[number] if number < len(_SMALL_NUMBERS) else str(number)
        if key not in message:
            message[key] = value
        elif type(message[key]) is list:
            message[key].append(value)
        else:
            message[key] = [message[key], value]
    return message


def _as_json(value: Any) -> Any:
    kind = type(value)
    if kind is int:
        return value if abs(value) <= _LARGEST_SAFE_INTEGER else str(value)
    if kind is list:
        return _by_number(value)
    if kind is Fixed:
        return _number(guess.likeliest_fixed(value.data))
    return json_scalar(value)


def _number(number: int | float) -> Any:
    return _as_json(number) if isinstance(number, int) else json_scalar(number)
