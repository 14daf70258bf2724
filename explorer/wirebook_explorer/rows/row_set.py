"""Some files as rows: their records, or every message at one path in them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import InputError
from wirebook_explorer.identify.files import File, UnknownFile
from wirebook_explorer.rows.nesting import Step, choices_within
from wirebook_explorer.rows.readers import GuessingReader, MessageReader, Reader
from wirebook_explorer.rows.shapes import Shape
from wirebook_explorer.schema.model import Message
from wirebook_explorer.wire.choices import Choices
from wirebook_explorer.wire.validate import Validator

if TYPE_CHECKING:
    from wirebook_explorer.rows.blocks.base import Block


@dataclass(frozen=True)
class Layout:
    """Where the rows are in any one file, and how they are read. It pickles."""

    steps: tuple[Step, ...]
    reader: Reader
    choices: Choices

    def type_in(self, file: File) -> Message | None:
        return _type_at(file.message, self.steps)

    def shape_in(self, file: File) -> Shape:
        return self.reader.shape(self.type_in(file))

    def blocks(self, file: File, validator: Validator | None) -> Iterator[Block | Progress]:
        """Every row of the file, in order."""
        from wirebook_explorer.rows.blocks.ranges import ranges_in

        for item in ranges_in(file, self.steps, self.choices, validator):
            yield item if isinstance(item, Progress) else self.reader.block(item)


class RowSet:
    def __init__(
        self,
        files: Sequence[File],
        steps: tuple[Step, ...],
        choices: Choices,
        own_reader: Callable[[Message], Reader | None],
    ) -> None:
        """`own_reader` gives a lens's reader for rows of a type, if it has one."""
        if isinstance(files[0], UnknownFile):
            why = " ".join(problem.message for problem in files[0].problems[:1])
            raise InputError(f"The input is not recognised, so it has no rows. {why}")
        self.files = [file for file in files if not isinstance(file, UnknownFile)]
        root = files[0].message
        if type := _type_at(root, steps):
            reader = own_reader(type) or MessageReader()
        else:
            reader = GuessingReader(choices_within(choices, root, steps))
        self.layout = Layout(steps, reader, choices)

    @property
    def type(self) -> Message | None:
        return self.layout.type_in(self.files[0])

    @property
    def shape(self) -> Shape:
        return self.layout.shape_in(self.files[0])


def _type_at(root: Message | None, steps: Sequence[Step]) -> Message | None:
    if root is None or not steps:
        return root
    return root.schema.messages.get(steps[-1].type or "")
