"""What lines of JSON and of text format have in common."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from wirebook_explorer.core.wording import byte_size
from wirebook_explorer.schema.model import Field
from wirebook_explorer.tree.fields import FieldItem, NumberItem
from wirebook_explorer.tree.item import NO_CHILDREN, Children, TreeItem
from wirebook_explorer.wire.node import ANY
from wirebook_explorer.wire.preview import bytes_text, remark
from wirebook_explorer.wire.values import is_text, is_utf8, unpack

_SHOWN_TEXT_BYTES = 240
_SHOWN_BINARY_BYTES = 36


class Line(TreeItem):
    """One line, and those that it unfolds into. It has the range of the item that it prints."""

    def __init__(
        self,
        item: TreeItem,
        key: str = "",
        text: str = "",
        *,
        style: str = "",
        note: str = "",
        brackets: str = "",
        inside: Callable[[], Children] | None = None,
    ) -> None:
        """`key` includes any colon. `text` is the value, unless the line has lines `inside`."""
        root = item
        while root.parent:
            root = root.parent
        super().__init__(item.context, None, root.source, key, item.place.start, item.place.end)
        self.item, self.text, self.style, self.note = item, text, style, note
        self.type, self.opening, self.closing = item.type, brackets[:1], brackets[1:]
        self._inside = inside

    @property
    def end(self) -> int:
        """A stream's own line grows as more of it is read."""
        return self._end if self.item.parent else self.item.end

    @property
    def has_children(self) -> bool:
        return self._inside is not None

    @cached_property
    def children(self) -> Children:
        return self._inside() if self._inside else NO_CHILDREN

    def covering(self, outer: TreeItem) -> Line:
        """Take the range of an item around its own, which gets no line of its own."""
        self.start, self._end = outer.place.start, outer.place.end
        return self


def each_of(children: Children, line: Callable[[TreeItem], Line]) -> Children:
    """A line for each child."""
    return Children(children.__len__, lambda index: line(children[index]), children.index_at)


def few(lines: Sequence[TreeItem]) -> Children:
    """Lines that are already made, and need not be in file order."""

    def holds(line: TreeItem, offset: int) -> bool:
        if isinstance(line, Line) and line.opening == "[" and len(line.children):
            line = line.children[line.children.index_at(offset)]  # Lists may interleave.
        return line.start <= offset < line.end

    def index_at(offset: int) -> int:
        near = (i for i, line in enumerate(lines) if line.start <= offset < line.end)
        return next((index for index in near if holds(lines[index], offset)), 0)

    return Children(len(lines), lines.__getitem__, index_at)


def aside(item: TreeItem) -> Line:
    """Only a comment, for bytes that are not a field or a message."""
    return Line(item, note=f"{item.label}: {item.value}")


def unpacked(item: TreeItem) -> TreeItem | None:
    """If the item is an Any with nothing but a URL and a message of a known type, that message."""
    if not item.message or item.message.full_name != ANY or len(item.children) != 2:
        return None
    by_label = {child.label: child for child in item.children}
    held = by_label.get("value")
    return held if held and held.message and "type_url" in by_label else None


class Scalar(NamedTuple):
    """One number, or the start of a string or of some bytes."""

    field: Field
    """Its own, or without a schema one of the kind that it is read as."""
    value: Any
    """A string is given as its bytes."""
    is_whole: bool
    note: str
    """What it stands for, or how long it is."""

    @classmethod
    def of(cls, item: FieldItem | NumberItem) -> Scalar:
        field = item.field or Field(full_name="", number=0, kind=item.interpretation)
        source, (start, end) = item.source, item.content
        data = source.read(start, min(end - start, _SHOWN_TEXT_BYTES))
        is_whole, note = len(data) == end - start, ""
        value: Any = data
        if field.kind not in ("string", "bytes"):
            value = unpack(field.kind, data)[0]
        elif is_text(data, whole=is_whole) or field.kind == "string":
            if is_utf8(data, whole=is_whole):
                value = data.decode("utf-8", "ignore").encode()  # Less a character cut in two.
        elif end - start > _SHOWN_BINARY_BYTES:
            value, is_whole = data[:_SHOWN_BINARY_BYTES], False
        owner = item.parent.parent if isinstance(item, NumberItem) else item.parent
        if not is_whole:
            note = byte_size(end - start)
        elif item.field and owner.preview.scope and not item.damaged:
            note = remark(owner.preview.scope, field, value) or ""
        return cls(field, value, is_whole, note)

    @property
    def style(self) -> str:
        if isinstance(self.value, bytes):
            return "string"
        return "name" if self.field.kind in ("enum", "bool") else "number"

    def line(self, item: TreeItem, key: str, text: str, note: str = "") -> Line:
        """`text` spells its value."""
        if item.damaged:
            note = "truncated"
        text = text if self.is_whole else f'{text[:-1]}…"'
        return Line(item, key, text, style=self.style, note=note or self.note)


def as_text(item: TreeItem) -> str:
    """Bytes as the text that they spell; empty if they spell none."""
    text = bytes_text(item.source, *item.content, _SHOWN_TEXT_BYTES, as_text=False)
    return text if text.startswith('"') and text != '""' else ""
