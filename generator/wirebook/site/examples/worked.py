"""Worked bytes: encoded by the official library, and explained by the explorer's own tree."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from wirebook.site.examples import layers
from wirebook.site.examples.sources import Text
from wirebook.site.project import ContentError
from wirebook_explorer.core.jobs import finish
from wirebook_explorer.core.source import BytesSource
from wirebook_explorer.core.wording import counted
from wirebook_explorer.document.contents import open_sources
from wirebook_explorer.identify.registry import NO_LAYERS
from wirebook_explorer.layers.base import Wrapper
from wirebook_explorer.rows.shards import check_messages, run_here
from wirebook_explorer.schema.model import LEN, WIRE_NAMES, Schema
from wirebook_explorer.tree import TreeItem, root_item, walk
from wirebook_explorer.tree.fields import FieldItem

_NAME = "Example"

LARGEST_EXAMPLE = 4096
"""In bytes. All of them go into a table and into a link."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    depth: int
    runs: list[tuple[str, str]]
    """Each run's role, and its bytes in hexadecimal."""
    label: str
    reference: str | None
    value: str
    detail: str
    """Markdown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Worked:
    steps: list[Step]
    size: int
    compressed: str
    """The bytes of a compressed example in hexadecimal, whose steps are of the bytes inside."""
    explorer: str
    """The address that opens it."""


def work_through(text: Text, schema: Schema, message: str, wrappers: Sequence[str]) -> Worked:
    if "text" in wrappers:
        raise ContentError("worked bytes cannot have the layer `text`: use a `textproto` block")
    files = layers.write(text, schema, message, wrappers)
    data = files.get("", files.get(".index", b""))
    as_ = layers.bundle_format(schema).id if "bundle" in wrappers else message
    document = open_sources(schema, [BytesSource(data)], as_, wrappers)
    finish(run_here.each(check_messages, [document.file]))
    size = document.file.source.size
    if not 0 < size <= LARGEST_EXAMPLE:
        limits = f"worked bytes need between 1 and {LARGEST_EXAMPLE:,}"
        raise ContentError(f"this example encodes as {counted(size, 'byte')}, and {limits}")
    if error := next((one for one in document.file.problems if one.severity == "error"), None):
        raise ContentError(f"the explorer reports an error in these bytes: {error.message}")
    items = list(walk(root_item(document.file, document.lens)))[1:]
    is_wrapped = any(isinstance(each.layer, Wrapper) for each in document.file.unwrapped)
    address = {"hex": data.hex(), "as": as_}
    # A short example may not be enough to recognise its layers by.
    if open_sources(schema, [BytesSource(data)], as_).file.layers != list(wrappers):
        address["layers"] = ",".join(wrappers) or NO_LAYERS
    # A checkpoint of one shard is the only example with a second file.
    beside = [
        ("with", f"{_NAME}{suffix}:{content.hex()}")
        for suffix, content in files.items()
        if suffix not in ("", ".index")
    ]
    named = [("name", f"{_NAME}.index"), *beside] if beside else []
    return Worked(
        steps=[_step(depth - 1, item) for depth, item in items],
        size=size,
        compressed=_hexadecimal(data) if is_wrapped else "",
        explorer="explorer/#" + urlencode([*address.items(), *named, ("tab", "bytes")]),
    )


def _step(depth: int, item: TreeItem) -> Step:
    runs = [(role, item.source.read(start, end - start)) for role, start, end in item.runs()]
    named = item.field or item.message
    return Step(
        depth=depth,
        runs=[(role, _hexadecimal(data)) for role, data in runs],
        label=item.label,
        reference=named.full_name if named else None,
        value="" if item.has_children else item.value,
        detail=_detail(item),
    )


def _detail(item: TreeItem) -> str:
    if not isinstance(item, FieldItem):
        return item.type if item.field or item.message else item.meaning
    start, end = item.content
    length = f", {counted(end - start, 'byte')}" if item.wire_type == LEN else ""
    return f"{item.type} · field {item.number} · {WIRE_NAMES[item.wire_type]}{length}"


def _hexadecimal(data: bytes) -> str:
    return data.hex(" ").upper()
