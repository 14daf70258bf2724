"""The shape of rows without a schema, as their values have shown it."""

from __future__ import annotations

import re
from typing import Any

from wirebook_explorer.core.limits import MAX_COLUMNS
from wirebook_explorer.rows.shapes import Kind, Shape
from wirebook_explorer.wire.choices import Choices

VALUE = "value"
"""The one column of a record that is not protobuf."""

_KINDS: dict[type, Kind] = {int: "number", float: "number", str: "text", dict: "message"}
_LABELS = {int: "integer?", float: "float?", str: "text?", dict: "message?"}


class GuessedShape(Shape):
    """A field without a schema. Its key is its number, and its name `field_1` or the user's."""

    def __init__(self, key: str, choices: Choices, given_name: str | None = None) -> None:
        super().__init__(key, "any")
        self.choices, self.given_name = choices, given_name

    @property
    def name(self) -> str:
        return self.given_name or (f"field_{self.key}" if self.key.isdigit() else self.key)

    @property
    def members(self) -> dict[str, Shape]:
        return dict(sorted(self.seen.items(), key=lambda item: (len(item[0]), item[0])))

    def key_for(self, name: str) -> str:
        if numbered := re.fullmatch(r"(?:field_|#)(\d+)", name):
            return numbered[1]
        return next((key for key, member in self.seen.items() if member.name == name), name)

    def member(self, key: str) -> GuessedShape:
        """It is listed from now on, unless there are too many."""
        if isinstance(known := self.seen.get(key), GuessedShape):
            return known
        number = int(key) if key.isdigit() else 0
        inside = self.choices.inside((number, 0, 0, 0, 0, 0), None)
        member = GuessedShape(key, inside, self.choices.name_of(number))
        if len(self.seen) < MAX_COLUMNS:
            self.seen[key] = member
        return member

    def notice(self, value: Any) -> None:
        if isinstance(value, list):
            self.is_list = True
            for item in value:
                self.notice(item)
        elif isinstance(value, dict):
            self.kind, self.label = "message", _LABELS[dict]
            for key, item in value.items():
                self.member(key).notice(item)
        elif value is not None and not self.label:
            self.kind, self.label = _KINDS.get(type(value), "any"), _LABELS.get(type(value), "")

    def absorb(self, other: Shape) -> None:
        self.is_list |= other.is_list
        if other.kind == "message" or not self.label:
            self.kind, self.label = other.kind, other.label
        for key, member in list(other.seen.items()):
            self.member(key).absorb(member)
