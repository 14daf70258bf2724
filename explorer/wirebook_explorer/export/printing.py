"""All of a document's messages as JSON lines, text format, bytes or CSV, a piece at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.spreadsheet import csv_lines
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.document.document import Document
from wirebook_explorer.identify.files import Located
from wirebook_explorer.wire import guess, protojson, prototext
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import START

_UNSAFE_IN_A_TERMINAL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printed(document: Document, to: str) -> Iterator[bytes | Progress]:
    """As `json`, `text` or `bytes`. Several messages as bytes are varint-delimited."""
    file = document.file
    is_one = file.stream is None and file.bundle is None and len(document.lens.files) == 1
    writer = _JsonWriter(document)
    for message in document.messages():
        if isinstance(message, Progress):
            yield message
        elif to == "json":
            yield _json_text(writer.value(message)).encode() + b"\n"
        elif to == "text":
            heading = [] if is_one else [f"# {message.label}"]
            yield from (
                f"{line}\n".encode() for lines in (heading, _text(message)) for line in lines
            )
        else:
            yield b"" if is_one else encode_varint(message.end - message.start)
            yield from message.source.chunks(message.start, message.end)


def records_csv(document: Document) -> Iterator[bytes | Progress]:
    """A column for each top-level field. Values that have parts are JSON."""
    writer, type = _JsonWriter(document), document.file.message
    columns = [field.json_name for field in type.fields] if type else []
    yield csv_lines([columns or ["value"]])
    for message in document.messages():
        if isinstance(message, Progress):
            yield message
        elif message.type is type:
            value = writer.value(message)
            is_fields = columns and isinstance(value, dict)
            cells = [value.get(column, "") for column in columns] if is_fields else [value]
            yield csv_lines([[c if isinstance(c, str) else _json_text(c) for c in cells]])


class _JsonWriter:
    """Adds a warning to the document the first time that JSON cannot hold something."""

    def __init__(self, document: Document) -> None:
        self._found = document.file.found
        self._said: set[str] = set()

    def value(self, message: Located) -> Any:
        _, source, type, start, end = message
        if type:
            return protojson.to_json(Node.over(source, type, start, end), self._warn)
        if _is_opaque(message):
            return protojson.json_scalar(source.read(start, end - start))
        return protojson.guessed_json(source, start, end)

    def _warn(self, node: Node, code: str, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            start = node.pieces[0][START] if node.pieces else None
            self._found.add(Problem.at(node.source, start, code, text, severity="warning"))


def _text(message: Located) -> Iterator[str]:
    _, source, type, start, end = message
    if type:
        return prototext.text_lines(Node.over(source, type, start, end))
    if _is_opaque(message):
        return iter([prototext.quoted(source.read(start, end - start), as_text=True)])
    return prototext.guessed_lines(source, start, end)


def _is_opaque(message: Located) -> bool:
    """A record of no known type may not be protobuf at all."""
    label, source, _, start, end = message
    return bool(label) and start < end and not guess.is_message(source, start, end)


def _json_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE_IN_A_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
