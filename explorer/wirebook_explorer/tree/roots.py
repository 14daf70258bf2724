"""The top of the tree: the file, and the framing that its container describes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property

from wirebook_explorer.core.source import Source
from wirebook_explorer.core.wording import byte_size, counted
from wirebook_explorer.framing.parts import Part
from wirebook_explorer.identify.files import File, MessageFile, StreamFile, TableFile
from wirebook_explorer.lenses.base import Lens
from wirebook_explorer.schema.model import Message
from wirebook_explorer.tree.fields import TINTS, fields_in
from wirebook_explorer.tree.item import NO_CHILDREN, Children, Context, Run, TreeItem
from wirebook_explorer.wire import paths, preview
from wirebook_explorer.wire.values import string_value

_LARGEST_PREVIEWED = 2**13
"""A screenful of larger records would each cost a read of the file, so they show their size."""


def root_item(file: File, lens: Lens | None = None) -> FileItem:
    return FileItem(Context(lens, lens.choices) if lens else Context(), file)


class FileItem(TreeItem):
    def __init__(self, context: Context, file: File) -> None:
        super().__init__(context, None, file.source, file.name or "(bytes)", 0, 0)
        self._file = file
        self.message = file.message if self.is_message else None
        self.type = self.message.name if self.message else "".join(file.layers[-1:])

    @property
    def end(self) -> int:
        """Of a compressed stream, only as far as it has been read."""
        if isinstance(self._file, StreamFile) and not self.source.is_measured:
            stream = self._file.stream
            return stream.part(stream.part_count - 1).end if stream.part_count else 0
        return self.source.size

    @property
    def is_message(self) -> bool:
        return isinstance(self._file, MessageFile)

    @property
    def value(self) -> str:
        records = self._file.record_count
        return byte_size(self.end) + ("" if records is None else f", {counted(records, 'record')}")

    @cached_property
    def children(self) -> Children:
        file = self._file
        if isinstance(file, StreamFile):
            stream = file.stream
            return Children(
                lambda: stream.part_count,
                lambda index: PartItem(self, file, self.source, stream.part(index), index),
                stream.part_at,
            )
        if isinstance(file, TableFile):
            return _parts(self, file, self.source, file.table.parts())
        return fields_in(self) if self.is_message else NO_CHILDREN

    @property
    def has_records(self) -> bool:
        return isinstance(self._file, StreamFile | TableFile)

    @property
    def is_keyed(self) -> bool:
        """Whether its records go by keys, as a checkpoint's do, and not by position."""
        return isinstance(self._file, TableFile)

    @property
    def records(self) -> Children:
        """A stream's parts, or the values of a table without the blocks that they are in."""
        file = self._file
        if not isinstance(file, TableFile):
            return self.children
        entries = list(file.table.entries())

        def make(index: int) -> TreeItem:
            key, source, start, end = entries[index]
            name = string_value(key) if key else "(header)"
            part = Part(name, start, end, payload="message" if key else "header")
            return PartItem(self, file, source, part, index)

        return Children.starting([e.source.place(e.start, e.end).start for e in entries], make)


class PartItem(TreeItem):
    parent: TreeItem

    def __init__(
        self, parent: TreeItem, file: File, source: Source, part: Part, index: int
    ) -> None:
        super().__init__(parent.context, parent, source, part.name, part.start, part.end)
        self._file, self._part = file, part
        self.type, self.damaged, self.tint = part.type, part.damaged, index % TINTS
        if part.payload == "header" and isinstance(file, TableFile):
            self.message = file.message_under(b"")
        elif part.payload:
            self.message = file.message
        if self.message:
            self.type = self.message.name

    @property
    def path(self) -> str:
        """A record's payload goes by the record's own path."""
        is_record_payload = self._part.payload and isinstance(self._file, StreamFile)
        return self.parent.path if is_record_payload else paths.join(self.parent.path, self.label)

    @property
    def payload(self) -> PartItem | None:
        """The part that holds a record's own bytes: this one, or one of its children."""
        parts = [self] if self._part.payload else self.children
        return next((p for p in parts if isinstance(p, PartItem) and p._part.payload), None)

    @cached_property
    def is_message(self) -> bool:
        return bool(self._part.payload) and self._holds_a_message(self._part)

    @property
    def value(self) -> str:
        if isinstance(self._file, TableFile) and (text := self._line_from_lens()):
            return text
        if self._part.payload:
            return self._text_of(self._part, self.message)
        is_record = isinstance(self._file, StreamFile) and not self.damaged
        if is_record and self._part.children and self.end - self.start <= _LARGEST_PREVIEWED:
            for part in self._part.children():
                if part.payload:
                    return self._text_of(part, self._file.message)
        return self._part.value

    @property
    def meaning(self) -> str:
        return " ".join(filter(None, (self._part.meaning, super().meaning)))

    @property
    def has_children(self) -> bool:
        return self.start < self.end and (self._part.children is not None or self.is_message)

    @cached_property
    def children(self) -> Children:
        part = self._part
        if part.children:
            return _parts(self, self._file, part.inner or self.source, part.children())
        return fields_in(self) if self.is_message else NO_CHILDREN

    def runs(self) -> list[Run]:
        return [("value", self.start, self.end)] if self._part.inner else super().runs()

    def _line_from_lens(self) -> str | None:
        """What the lens makes of the message that this part is, or is the entry for."""
        lens, is_small = self.context.lens, self.end - self.start <= _LARGEST_PREVIEWED
        payload = self.payload if lens and is_small else None
        return lens.one_line(payload.node) if lens and payload and payload.node else None

    def _text_of(self, payload: Part, type: Message | None) -> str:
        choices, is_message = self.context.choices, self._holds_a_message(payload)
        return preview.record_text(
            self.source, choices, type, payload.start, payload.end, is_message
        )

    def _holds_a_message(self, payload: Part) -> bool:
        file = self._file
        return not isinstance(file, StreamFile) or file.is_message(payload.start, payload.end)


def _parts(parent: TreeItem, file: File, source: Source, parts: Sequence[Part]) -> Children:
    return Children.starting(
        [part.start for part in parts],
        lambda index: PartItem(parent, file, source, parts[index], index),
    )
