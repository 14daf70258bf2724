"""The messages of some files as JSON lines, text format, bytes or CSV, a piece at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, TypeAlias

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.problems import Problem, ReadError
from wirebook_explorer.core.spreadsheet import csv_lines
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.identify.files import File, Located, MessageFile
from wirebook_explorer.wire import protojson, prototext
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.scan import START

_UNSAFE_IN_A_TERMINAL = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


Piece: TypeAlias = bytes | Progress | Problem
"""Output, progress, or a warning that the output cannot hold something."""


def printed(files: Sequence[File], to: str) -> Iterator[Piece]:
    """As `json`, `text` or `bytes`. Several messages as bytes are varint-delimited."""
    is_one = len(files) == 1 and isinstance(files[0], MessageFile)
    writer = _JsonWriter()
    for file in files:
        with suppress(ReadError):  # A file that changes ends there, and its source says so.
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                elif to == "json":
                    yield _json_text(writer.value(message)).encode() + b"\n"
                elif to == "text":
                    lines = (
                        _text(message)
                        if is_one
                        else chain([f"# {message.label or 'record 0'}"], _text(message))
                    )
                    yield from (f"{line}\n".encode() for line in lines)
                else:
                    yield b"" if is_one else encode_varint(message.end - message.start)
                    yield from message.source.chunks(message.start, message.end)
                yield from writer.take_warnings()


def records_csv(files: Sequence[File]) -> Iterator[Piece]:
    """A column for each top-level field. Values that have parts are JSON."""
    writer, type = _JsonWriter(), files[0].message
    columns = [field.json_name for field in type.fields] if type else []
    yield csv_lines([columns or ["value"]])
    for file in files:
        with suppress(ReadError):
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                elif message.type is type:
                    value = writer.value(message)
                    is_fields = columns and isinstance(value, dict)
                    cells = [value.get(column, "") for column in columns] if is_fields else [value]
                    yield csv_lines([[c if isinstance(c, str) else _json_text(c) for c in cells]])
                    yield from writer.take_warnings()


class _JsonWriter:
    """Warns the first time that JSON cannot hold something."""

    def __init__(self) -> None:
        self._warnings: list[Problem] = []
        self._said: set[str] = set()

    def value(self, message: Located) -> Any:
        _, source, type, start, end, is_protobuf = message
        if type:
            return protojson.to_json(Node.over(source, type, start, end), self._warn)
        if is_protobuf:
            return protojson.guessed_json(source, start, end)
        return protojson.json_scalar(source.read(start, end - start))

    def take_warnings(self) -> list[Problem]:
        """Those that have come up since this was last called."""
        taken, self._warnings = self._warnings, []
        return taken

    def _warn(self, node: Node, code: str, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            start = node.pieces[0][START] if node.pieces else None
            self._warnings.append(Problem.at(node.source, start, code, text, severity="warning"))


def _text(message: Located) -> Iterator[str]:
    _, source, type, start, end, is_protobuf = message
    if type:
        return prototext.text_lines(Node.over(source, type, start, end))
    if is_protobuf:
        return prototext.guessed_lines(source, start, end)
    return iter([prototext.quoted(source.read(start, end - start), as_text=True)])


def _json_text(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return _UNSAFE_IN_A_TERMINAL.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
