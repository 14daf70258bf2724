"""A message as lines of text format, in the order of its bytes."""

from __future__ import annotations

from wirebook_explorer.tree.fields import FieldItem, NumberItem
from wirebook_explorer.tree.item import Children, TreeItem
from wirebook_explorer.tree.message.lines import Line, Scalar, aside, each_of, few, unpacked
from wirebook_explorer.wire import well_known
from wirebook_explorer.wire.prototext import literal, text_name


def message_line(item: TreeItem, heading: str) -> Line:
    """A comment, over the fields of a file's message or of a record."""
    return Line(item, note=heading, inside=(lambda: _fields(item)) if item.has_children else None)


def _fields(item: TreeItem) -> Children:
    if item.node and (held := unpacked(item)):
        return few([_block(held, f"[{item.node['type_url']}] ")])
    return each_of(item.children, _line)


def _line(item: TreeItem) -> Line:
    if isinstance(item, NumberItem):
        return _scalar(item, "")
    if not isinstance(item, FieldItem):
        return aside(item)
    name = text_name(item.field) if item.field else item.name or str(item.number)
    if item.is_message:
        return _block(item, f"{name} ")
    if not item.is_run:
        return _scalar(item, f"{name}: ")
    if not item.has_children:
        return Line(item, f"{name}: ", item.value)
    return Line(item, f"{name}: ", brackets="[]", inside=lambda: each_of(item.children, _line))


def _block(item: TreeItem, key: str) -> Line:
    if not item.has_children:
        return Line(item, key, "{}")
    note = (item.node and well_known.as_string(item.node)) or ""
    return Line(item, key, note=note, brackets="{}", inside=lambda: _fields(item))


def _scalar(item: FieldItem | NumberItem, key: str) -> Line:
    scalar = Scalar.of(item)
    return scalar.line(item, key, literal(scalar.field, scalar.value))
