"""Rows inside messages: the path that `--rows` gives, and the messages that it leads to."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wirebook_explorer.core.problems import ChoiceError, InputError
from wirebook_explorer.core.source import BytesSource, Place, Source
from wirebook_explorer.identify.files import Located
from wirebook_explorer.rows.shapes import message_in
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire import paths
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import NUMBER, each_span, payload

_STEP = re.compile(r"\([\w.]+\)|[^.]+")


class Step(NamedTuple):
    """From a message to those in one of its fields."""

    number: int
    type: str | None
    """Their type's full name, or None if no schema describes them."""


class _Joined(BytesSource):
    """A message that arrived in several pieces. Every place in it is its first piece."""

    def __init__(self, node: Node) -> None:
        ranges = map(payload, node.pieces)
        data = b"".join(node.source.read(start, end - start) for start, end in ranges)
        super().__init__(data, node.source.name, node.source.layer)
        self._place = node.place

    def place(self, start: int, end: int) -> Place:
        return self._place


def steps_to(path: str, type: Message | None) -> tuple[Step, ...]:
    """From text such as `graph.node`, or `1.2` without a schema. Raises ChoiceError."""
    steps = []
    for name in _STEP.findall(path):
        numbered = re.fullmatch(r"(?:field_|#)?(\d+)", name)
        if numbered and not (type and (name in type.by_key or int(numbered[1]) in type.by_number)):
            type = None
            steps.append(Step(int(numbered[1]), None))
            continue
        if type is None:
            raise ChoiceError("rows", f"Without a schema a field goes by its number, not {name!r}.")
        if "[" in name:
            raise ChoiceError("rows", "Leave out the index: every element is a row.")
        try:
            in_json = (field for field in type.fields if field.json_name == name)
            field = type.by_key.get(name) or next(in_json, None) or paths.field_named(type, name)
        except InputError as error:
            raise ChoiceError("rows", str(error)) from None
        if (inner := message_in(field)) is None:
            raise ChoiceError("rows", f"{field.full_name} is {field.type_label}, not a message.")
        type = None if field.untyped else inner
        steps.append(Step(field.number, type.full_name if type else None))
    return tuple(steps)


def choices_within(choices: Choices, type: Message | None, steps: Sequence[Step]) -> Choices:
    """A document's choices, as they apply to the fields of the rows."""
    choices = choices.inside(None, type)
    for number, name in steps:
        inner = type.schema.messages[name] if type and name else None
        choices = choices.inside((number, 0, 0, 0, 0, 0), inner)
    return choices


def messages_at(root: Located, steps: Sequence[Step], choices: Choices) -> Iterator[Located]:
    """Every message that the steps lead to, in order. `choices` are the document's."""
    choices = choices.inside(None, root.type)
    if root.type:
        node = Node.over(root.source, root.type, root.start, root.end)
        return _in_node(node, steps, choices)
    return _guessed(root.source, root.start, root.end, steps, choices)


def _in_node(node: Node, steps: Sequence[Step], choices: Choices) -> Iterator[Located]:
    if not steps:
        if len(node.pieces) == 1:
            yield Located("", node.source, node.type, *payload(node.pieces[0]))
        else:
            yield Located("", joined := _Joined(node), node.type, 0, joined.size)
        return
    (number, name), *rest = steps
    if name is None:
        for start, end in map(payload, node.pieces):
            yield from _guessed(node.source, start, end, steps, choices)
        return
    field, type = node.type.by_number[number], node.type.schema.messages[name]
    if field.is_map:
        inner: Iterator[Node] = iter(node.entries(field.key).values())
    elif field.message or node.held_type(field):
        inner = (each for each in node.messages_in(field) if each.type is type)
    else:  # Only a lens knows what these bytes hold.
        inner = (Node(node.source, type, [span]) for span in node.spans(field.key))
    choices = choices.inside(None, type)
    for each in inner:
        yield from _in_node(each, rest, choices)


def _guessed(
    source: Source, start: int, end: int, steps: Sequence[Step], choices: Choices
) -> Iterator[Located]:
    if not steps:
        yield Located("", source, None, start, end)
        return
    for span in each_span(source, start, end):
        if span[NUMBER] == steps[0].number:
            body, stop = payload(span)
            if body == stop or choices.interpretation(source, span) == "message":
                yield from _guessed(source, body, stop, steps[1:], choices.inside(span, None))
