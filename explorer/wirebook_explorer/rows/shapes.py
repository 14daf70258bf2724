"""The names that a row has, and what each holds. Columns, completion and checks come from here."""

from __future__ import annotations

import json
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from keyword import iskeyword
from typing import Any, Literal, NamedTuple, TypeAlias

from wirebook_explorer.core.limits import MAX_COLUMN_DEPTH
from wirebook_explorer.schema.model import Enum, Field, Message
from wirebook_explorer.wire.values import default_value, shortest_float32

Kind: TypeAlias = Literal["number", "bool", "text", "bytes", "enum", "message", "map", "any"]
Path: TypeAlias = tuple[str, ...]
"""The keys that lead from a row to one of its columns."""

ROW = "row"
MAP_VALUES = "values()"
"""The step from a map to its values. The map's own column holds its keys."""
FILE, RECORD, SIZE = "_file", "_record", "_size"

_FREE_FORM = {f"google.protobuf.{name}" for name in ("Any", "Struct", "Value", "ListValue")}
_SCALAR_KINDS: dict[str, Kind] = {"string": "text", "bytes": "bytes", "bool": "bool"}


@dataclass(eq=False)
class Shape:
    """A row, or something in one. By itself it is known only from the rows seen so far."""

    key: str
    kind: Kind
    label: str = ""
    """Its type, for people."""
    is_list: bool = False
    reference: str | None = None
    """The full name of its definition."""
    enum: Enum | None = None
    default: Any = None
    """What it reads as where it is absent."""
    can_be_unset: bool = True
    seen: dict[str, Shape] = field(default_factory=dict)

    is_declared = False
    """Whether a schema fixes its type and its members."""

    @property
    def name(self) -> str:
        """What an expression calls it."""
        return self.key

    @property
    def members(self) -> dict[str, Shape]:
        return self.seen

    @property
    def is_plain_message(self) -> bool:
        """Whether it is a message of a schema with no better form than its fields."""
        return False

    def key_for(self, name: str) -> str:
        """The key of the member that has, or would have, this name."""
        return name


class MessageShape(Shape):
    """A message of a known type, or a field of one."""

    is_declared = True

    def __init__(self, of: Message | Field, key: str = "") -> None:
        self._field = of if isinstance(of, Field) else None
        self.type = of if isinstance(of, Message) else message_in(of)
        if isinstance(of, Message):
            super().__init__(key, "message", of.name, reference=of.full_name)
            return
        label = of.type_label.removesuffix(", packed")
        is_list, enum = of.repeated and not of.is_map, of.enum or of.held_enum
        super().__init__(key or of.key, _kind_of(of), label, is_list, of.full_name, enum)
        self.can_be_unset = of.has_presence
        if not self.type and not of.repeated:
            self.default = default_of(of)

    @cached_property
    def members(self) -> dict[str, Shape]:
        if self._field and self.kind == "map":
            values = MessageShape(self._field.element, MAP_VALUES)
            values.is_list, values.reference = True, self.reference
            return {MAP_VALUES: values}
        fields = self.type.by_key if self.type and self.kind == "message" else {}
        return {key: MessageShape(each) for key, each in fields.items()}

    @property
    def is_plain_message(self) -> bool:
        type = self.type if self.kind == "message" else None
        return bool(type and not type.label and not type.full_name.startswith("google.protobuf."))

    def key_for(self, name: str) -> str:
        """A field also goes by its name in JSON."""
        if self.type is None or name in self.type.by_key:
            return name
        return next((each.key for each in self.type.fields if each.json_name == name), name)


PSEUDO_COLUMNS = {
    FILE: Shape(FILE, "text", "file name"),
    RECORD: Shape(RECORD, "number", "index"),
    SIZE: Shape(SIZE, "number", "bytes"),
}
"""What every row knows besides its content: its file, its record's number there, and its size."""


def message_in(field: Field) -> Message | None:
    """The type that every value of the field has, if that is a message."""
    return field.message or field.held_message


def default_of(field: Field) -> Any:
    """What a field that is not a message reads as where it is absent."""
    value = default_value(field)
    if enum := field.enum or field.held_enum:
        return enum.names.get(value, value)
    return shortest_float32(value) if field.kind == "float" else value


def is_free_form(field: Field) -> bool:
    """Whether only each value can say what is in it, as with an Any or a Struct."""
    return bool(field.element.untyped or field.cases or field.type_name in _FREE_FORM)


def _kind_of(field: Field) -> Kind:
    if is_free_form(field):
        return "any"
    if message_in(field):
        return "map" if field.is_map else "message"
    return "enum" if field.enum or field.held_enum else _SCALAR_KINDS.get(field.kind, "number")


class Column(NamedTuple):
    """The shapes that lead from a row to some of its values, through any lists."""

    steps: tuple[Shape, ...]

    @property
    def shape(self) -> Shape:
        return self.steps[-1]

    @property
    def path(self) -> Path:
        return tuple(step.key for step in self.steps)

    @property
    def name(self) -> str:
        return ".".join(self.path)

    @property
    def is_list(self) -> bool:
        return any(step.is_list or step.kind == "map" for step in self.steps)

    @property
    def expression(self) -> str:
        return expression_for(step.name for step in self.steps)


def expression_for(names: Iterable[str]) -> str:
    """`a.b`, or `row["image/label"]` where a name is not one that Python allows."""
    text = ""
    for name in names:
        is_plain = name.isascii() and name.isidentifier() and not iskeyword(name)
        if text and name == MAP_VALUES:
            text += f".{name}"
        elif is_plain and not name.startswith("__") and (text or name != ROW):
            text += f".{name}" if text else name
        else:
            text = f"{text or ROW}[{json.dumps(name, ensure_ascii=False)}]"
    return text


def column_at(row: Shape, path: Sequence[str]) -> Column:
    """Steps that the shape does not list are taken to hold anything."""
    steps = [row]
    for key in path:
        pseudo = PSEUDO_COLUMNS.get(key) if len(steps) == 1 else None
        steps.append(steps[-1].members.get(key) or pseudo or Shape(key, "any"))
    return Column(tuple(steps[1:]))


def column_named(row: Shape, name: str) -> Column | None:
    """By the name that statistics give it, such as `image/label` or `items.price`."""
    if name in row.members:
        return column_at(row, [name])
    column = column_at(row, name.split("."))
    owners = zip((row, *column.steps), column.steps, strict=False)
    return column if all(step.key in owner.members for owner, step in owners) else None


def columns_in(row: Shape, most: int) -> list[Column]:
    """Each before those inside it. If there are more than `most`, the deepest are left out."""
    found: list[tuple[tuple[int, ...], Column]] = []
    waiting: deque[tuple[tuple[int, ...], tuple[Shape, ...]]] = deque([((), ())])
    while waiting and len(found) < most:
        order, steps = waiting.popleft()
        for index, member in enumerate((steps[-1] if steps else row).members.values()):
            found.append(((*order, index), Column((*steps, member))))
            is_cycle = member.is_declared and any(s.reference == member.reference for s in steps)
            if len(steps) + 1 < MAX_COLUMN_DEPTH and (not is_cycle or member.key == MAP_VALUES):
                waiting.append(((*order, index), (*steps, member)))
    return [column for _, column in sorted(found[:most], key=lambda each: each[0])]
