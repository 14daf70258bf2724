"""What a decoder does with one field. Generated readers and the general path both follow it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from wirebook_explorer.schema.model import Message

Convert: TypeAlias = Callable[[Any], Any]


class Conversion(NamedTuple):
    key: str
    """The field's name in the message's dict."""
    one: Convert | None = None
    """Applied to a number, a string or bytes. None leaves it as it is stored."""
    many: Convert | None = None
    """Gives what `one` would for each value of a list, where that can be done faster."""
    message: Message | None = None
    """What each value is read as, if it is a message."""
    map_key: Convert | None = None
    """Applied to each key of a map. Its values follow the conversion of the entry's `value`."""

    def of_one(self, value: Any) -> Any:
        return self.one(value) if self.one else value

    def of_many(self, values: list[Any]) -> Any:
        if self.many:
            return self.many(values)
        return list(map(self.one, values)) if self.one else values


class UnusualError(Exception):
    """A generated reader has met something that it leaves to the general path."""
