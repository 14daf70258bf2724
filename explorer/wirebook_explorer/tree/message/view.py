"""A whole file as lines that fold. Only those in sight are ever made."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.wording import counted
from wirebook_explorer.identify.files import File, MessageFile, StreamFile
from wirebook_explorer.tree.fields import RepeatedItem
from wirebook_explorer.tree.folding import Row, Unfolded
from wirebook_explorer.tree.item import TreeItem
from wirebook_explorer.tree.message import json_lines, text_lines
from wirebook_explorer.tree.message.lines import Line, aside, each_of
from wirebook_explorer.tree.pictures import picture_in
from wirebook_explorer.tree.roots import FileItem, PartItem
from wirebook_explorer.tree.selection import selection
from wirebook_explorer.tree.view import FoldingView
from wirebook_explorer.views.base import action
from wirebook_explorer.views.basic import Download
from wirebook_explorer.wire.choices import Choices

Syntax = Literal["json", "text"]

_LINES_UNFOLDED_AT_FIRST = 200
_LINES_UNFOLDED_ON_REQUEST = 5000
_LARGEST_UNFOLDED_BYTES = 2**20
_FIELDS_READ_PER_LINE = 256
"""Reading so many fields, to learn whether to unfold their message, counts as adding a line."""
_LARGEST_THUMBNAIL_BYTES = 2**19


class MessageView(FoldingView):
    kind = "message"

    def __init__(self, file: TreeItem, syntax: Syntax, schema: Download | None = None) -> None:
        """`schema` saves a `.proto` file for it, if it has none."""
        super().__init__(_top_line(file, syntax))
        self._syntax, self._schema = syntax, schema
        self._choices = file.context.choices.state
        _unfold(self._top, _LINES_UNFOLDED_AT_FIRST)

    def describe(self) -> dict[str, Any]:
        if self._choices != (state := self.root.context.choices.state):
            self._choices = state
            self._top.remake()
        return super().describe() | {"syntax": self._syntax, "schema": self._schema}

    @action
    def unfold_all(self, open: bool) -> int:
        """Unfold some thousands of lines from the top, or fold all. Returns the number of rows."""
        self._top.below.clear()
        if open:
            _unfold(self._top, _LINES_UNFOLDED_ON_REQUEST)
        return self._total

    def _selection(self, item: TreeItem) -> dict[str, Any]:
        assert isinstance(item, Line)
        return selection(item.item)

    def _cells(self, row: Row) -> dict[str, Any]:
        line = row.item
        assert isinstance(line, Line)
        item, is_json = line.item, self._syntax == "json"
        is_unfolded = row.is_open and line.has_children
        cells = {"label": line.label, "value": line.text, "summary": "", "after": ""}
        note = item.value if isinstance(item, FileItem) and item.has_records else line.note
        if row.is_closing:
            cells |= {"label": "", "after": line.closing}
            note = ""
        elif is_unfolded:
            cells["value"] = line.opening
        elif line.has_children:
            cells |= {"value": line.opening, "summary": _summary(item), "after": line.closing}
            note = note if not line.opening else ""
        if (row.is_closing or not is_unfolded) and (line.text or line.opening):
            cells["after"] += _comma_after(row, is_json)
        return cells | {
            "indent": _indent(row, self.root),
            "style": line.style,
            "note": note and f"{'//' if is_json else '#'} {note}",
            "image": picture_in(item, _LARGEST_THUMBNAIL_BYTES),
            "guess": item.guess,
            "damaged": item.damaged,
            "muted": item.muted,
        }


def schema_download(file: File, shards: Sequence[File], choices: Choices) -> Download | None:
    """For protobuf without a schema: one inferred from it, with the user's names and readings."""
    is_protobuf = (
        file.holds_protobuf if isinstance(file, StreamFile) else isinstance(file, MessageFile)
    )
    if file.message or not is_protobuf:
        return None

    def write() -> Iterator[Piece]:
        from wirebook_explorer.inference.proto_file import inferred_proto

        return inferred_proto(shards, choices)

    stem = file.name.rpartition("/")[2].partition(".")[0] or "inferred"
    return Download("Save .proto", f"{stem}.proto", write)


def _top_line(file: TreeItem, syntax: Syntax) -> Line:
    if not isinstance(file, FileItem) or not (file.is_message or file.has_records):
        return Line(file, note=f"{file.label} holds no messages. Its contents are under Bytes.")
    return _json_of(file) if syntax == "json" else _text_of(file)


def _json_of(file: FileItem) -> Line:
    if file.is_message:
        return json_lines.message_line([file])

    def line(record: TreeItem, message: TreeItem) -> Line:
        if file.is_keyed:
            return json_lines.message_line([message], json_lines.key_of(record.label))
        line = json_lines.message_line([message])
        line.note = record.label
        return line

    return _records(file, line, "{}" if file.is_keyed else "[]")


def _text_of(file: FileItem) -> Line:
    if file.is_message:
        name = file.message.full_name if file.message else None
        return text_lines.message_line(file, f"proto-message: {name}" if name else "No schema")
    return _records(file, lambda record, message: text_lines.message_line(message, record.label))


def _records(
    file: FileItem, line_of: Callable[[TreeItem, TreeItem], Line], brackets: str = ""
) -> Line:
    def line(record: TreeItem) -> Line:
        message = record.payload if isinstance(record, PartItem) else None
        if message is None or not message.is_message:
            return aside(record)
        return line_of(record, message).covering(record)

    return Line(file, brackets=brackets, inside=lambda: each_of(file.records, line))


def _summary(item: TreeItem) -> str:
    """What stands between the brackets of a folded line."""
    if isinstance(item, RepeatedItem) or item.is_message:
        return item.value
    numbers = item.value.strip("[]")
    return f"{numbers} {counted(len(item.children), 'number')}" if "…" in numbers else numbers


def _comma_after(row: Row, is_json: bool) -> str:
    """Empty where no other value follows, or the syntax has no commas."""
    if not row.owner or not (is_json or row.owner.item.closing == "]"):
        return ""
    return "," if row.position + 1 < len(row.owner.item.children) else ""


def _indent(row: Row, root: TreeItem) -> int:
    """Text format has no brackets around the whole, so its top level is at the margin."""
    return row.depth if root.closing else max(row.depth - 1, 0)


def _unfold(level: Unfolded, budget: int) -> int:
    """Unfold from the top until so many lines are added. Returns how many more may be.

    What is long or large stays folded, so that it hides nothing after it, unless it is alone.
    """
    children = level.item.children
    for index in range(min(len(children), budget)):
        line, is_alone = children[index], len(children) == 1
        assert isinstance(line, Line)
        if budget <= 0:
            break
        if not line.has_children or not (
            line.item.is_message or isinstance(line.item, RepeatedItem)
        ):
            continue
        is_small = line.end - line.start <= _LARGEST_UNFOLDED_BYTES
        if is_small:
            budget -= len(line.item.children) // _FIELDS_READ_PER_LINE
        if is_alone or (is_small and len(line.children) <= budget):
            budget = _unfold(level.open(index), budget - min(len(line.children), budget // 2) - 1)
    return budget
