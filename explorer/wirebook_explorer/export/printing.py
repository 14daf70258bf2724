"""The messages of some files as JSON lines, text format, bytes or CSV, a piece at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from wirebook_explorer.core.jobs import Progress
from wirebook_explorer.core.json_text import LazyList, json_pieces, json_scalar, json_text
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import Problem, ReadError, Severity
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.core.varint import encode_varint
from wirebook_explorer.core.wording import counted
from wirebook_explorer.export.resolved import ResolvedDecoder
from wirebook_explorer.identify.files import File, Located, MessageFile
from wirebook_explorer.rows.readers import MessageReader
from wirebook_explorer.wire import protojson, prototext
from wirebook_explorer.wire.decoding.large import READ_AT_ONCE
from wirebook_explorer.wire.guessed import guessed_json
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.preview import remark
from wirebook_explorer.wire.scan import START

_LINES_PER_PIECE = 256
_PIECES_PER_STEP = 8


def printed(
    files: Sequence[File], to: str, *, losses: Severity = "warning", resolve: bool = False
) -> Iterator[Piece]:
    """As `json`, `text` or `bytes`. Several messages as bytes are varint-delimited.

    `losses` is the severity of the problem that is yielded when JSON leaves something out.
    With `resolve`, declared values are printed as what they stand for.
    """
    is_one = len(files) == 1 and isinstance(files[0], MessageFile)
    writer = _JsonWriter(losses, resolve)
    for file in files:
        with suppress(ReadError):  # A file that changes ends there, and its source says so.
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                elif to == "json":
                    yield from writer.line(message)
                elif to == "text":
                    heading = [] if is_one else [f"# {message.label or 'record 0'}"]
                    lines = chain(heading, _text(message, resolve))
                    while some := list(islice(lines, _LINES_PER_PIECE)):
                        yield "\n".join([*some, ""]).encode()
                else:
                    yield b"" if is_one else encode_varint(message.end - message.start)
                    yield from message.source.chunks(message.start, message.end)
                yield from writer.take_problems()


def records_csv(files: Sequence[File]) -> Iterator[Piece]:
    """A column for each top-level field and extension. Values that have parts are JSON.

    A message that has no such fields in JSON, as a Struct has not, gets the one column `value`.
    """
    writer, sheet, type = _JsonWriter("error"), CsvWriter(), files[0].message
    columns = MessageReader().csv_columns(type) if type else {}
    yield sheet.lines([list(columns) or ["value"]])
    others = 0
    for file in files:
        with suppress(ReadError):
            for message in file.messages():
                if isinstance(message, Progress):
                    yield message
                elif message.type is type:
                    value = writer.value(message)
                    cells = [value.get(key, zero) for key, zero in columns.items()] or [value]
                    yield sheet.lines([[c if isinstance(c, str) else json_text(c) for c in cells]])
                    yield from writer.take_problems()
                else:
                    others += 1
    if others:
        why = f"CSV leaves out {counted(others, 'message')} of another type. JSON Lines has all."
        yield Problem("error", "left-out", why)
    yield from sheet.warnings()


class _JsonWriter:
    """Notes a problem the first time that JSON cannot hold something."""

    def __init__(self, losses: Severity, resolve: bool = False) -> None:
        self._decoder = (ResolvedDecoder if resolve else protojson.JsonDecoder)(self._warn)
        # A reference is looked up while the messages around it are open, so it cannot be put off.
        self._streaming = self._decoder if resolve else protojson.StreamingJsonDecoder(self._warn)
        self._losses = losses
        self._problems: list[Problem] = []
        self._said: set[str] = set()

    def value(self, message: Located) -> Any:
        _, source, type, start, end, is_protobuf = message
        if type:
            return self._decoder.message(Node.over(source, type, start, end))
        if is_protobuf:
            return guessed_json(source, start, end)
        return json_scalar(source.read(start, end - start))

    def line(self, message: Located) -> Iterator[Piece]:
        """A large message is printed while it is read, and is never whole in memory."""
        _, source, type, start, end, is_protobuf = message
        if end - start <= READ_AT_ONCE or not is_protobuf:
            yield json_text(self.value(message)).encode() + b"\n"
            return
        if type:
            value = self._streaming.message(Node.over(source, type, start, end))
        else:
            value = guessed_json(source, start, end, make_list=LazyList)
        for count, piece in enumerate(json_pieces(value), 1):
            yield piece.encode()
            if count % _PIECES_PER_STEP == 0:
                yield Progress("Printing")
        yield b"\n"

    def take_problems(self) -> list[Problem]:
        """Those that have come up since this was last called."""
        taken, self._problems = self._problems, []
        return taken

    def _warn(self, node: Node, code: str, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            start = node.pieces[0][START] if node.pieces else None
            severity = self._losses if code == "left-out" else "warning"
            self._problems.append(Problem.at(node.source, start, code, text, severity=severity))


def _text(message: Located, resolve: bool) -> Iterator[str]:
    _, source, type, start, end, is_protobuf = message
    if type:
        return prototext.text_lines(
            Node.over(source, type, start, end), remark=remark if resolve else None
        )
    if is_protobuf:
        return prototext.guessed_lines(source, start, end)
    return iter([prototext.quoted(source.read(start, end - start), as_text=True)])
