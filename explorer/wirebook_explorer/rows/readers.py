"""How rows get their names: from a schema, or from field numbers. A lens may have its own way."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.identify.files import Located
from wirebook_explorer.rows.guessed_shapes import VALUE, GuessedShape
from wirebook_explorer.rows.shapes import MessageShape, Shape
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import SPECIAL_TYPES, JsonDecoder, json_key

if TYPE_CHECKING:
    from wirebook_explorer.rows.blocks.base import Block
    from wirebook_explorer.rows.blocks.ranges import Ranges


class Reader(ABC):
    """It holds what it has learnt from the rows, and nothing of a schema, so it pickles."""

    learns: ClassVar[bool] = True
    """Whether only reading every row shows which names there are."""
    knows_every_name = False
    """Set once it has learnt that, so that a wrong name needs no more reading."""

    @abstractmethod
    def shape(self, type: Message | None) -> Shape:
        """That of a row, as far as it is known."""

    @abstractmethod
    def block(self, ranges: Ranges) -> Block:
        """These rows, from which it learns too."""

    def csv_columns(self, type: Message | None) -> dict[str, Any]:
        """The keys of whole rows in JSON, each with its cell in a row that lacks it."""
        return dict.fromkeys(self.shape(type).members)

    def notice(self, row: Located) -> None:  # noqa: B027 (a schema leaves nothing to learn)
        """Learn from one row, without NumPy."""

    def absorb(self, other: Self) -> None:  # noqa: B027
        """Learn what a copy of it has learnt in another process."""

    def forget_choices(self) -> None:  # noqa: B027
        """Forget what depends on how the user has had fields read, or named."""

    def reading_of(self, key: str) -> object:
        """Anything learnt that affects this name's values. Answers are redone if it changes."""
        return None


class MessageReader(Reader):
    learns = False

    def shape(self, type: Message | None) -> Shape:
        assert type
        return _shape_of(type)

    def block(self, ranges: Ranges) -> Block:
        from wirebook_explorer.rows.blocks.declared import MessageBlock

        return MessageBlock(ranges)

    def csv_columns(self, type: Message | None) -> dict[str, Any]:
        """A field that cannot be unset shows its zero. A Struct and its like have no columns."""
        assert type
        empty, decoder = Node.over(BytesSource(b""), type), JsonDecoder()
        return {
            json_key(field): "" if field.has_presence else decoder.field(empty, field)
            for field in (() if type.full_name in SPECIAL_TYPES else type.by_number.values())
        }


@lru_cache(maxsize=16)
def _shape_of(type: Message) -> Shape:
    return MessageShape(type)


class GuessingReader(Reader):
    """Without a schema. `choices` are those for the fields of a row."""

    def __init__(self, choices: Choices) -> None:
        self.row = GuessedShape("", choices)
        self.row.kind = "message"

    def shape(self, type: Message | None) -> Shape:
        return self.row

    def block(self, ranges: Ranges) -> Block:
        from wirebook_explorer.rows.blocks.guessed import GuessedBlock

        return GuessedBlock(ranges, self.row)

    def notice(self, row: Located) -> None:
        if row.is_protobuf:
            self.row.notice(guessed_json(row.source, row.start, row.end, self.row.choices))
        else:
            self.row.member(VALUE)

    def absorb(self, other: Self) -> None:
        self.row.absorb(other.row)

    def forget_choices(self) -> None:
        keys, self.row.seen = list(self.row.seen), {}
        for key in keys:
            self.row.member(key)
