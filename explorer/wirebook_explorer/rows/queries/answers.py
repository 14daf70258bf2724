"""A query's answer as Python values, JSON Lines, CSV, or a file of the input's own format."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

from wirebook_explorer.core.jobs import Job, Progress, finish
from wirebook_explorer.core.json_text import json_scalar, json_text, json_text_lines
from wirebook_explorer.core.output import Piece
from wirebook_explorer.core.problems import InputError, Problem, Severity
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.editing.wrapping import around, wrapped
from wirebook_explorer.framing.base import Framing
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.rows.blocks.base import Block
from wirebook_explorer.rows.expressions.records import Absent, Record
from wirebook_explorer.rows.guessed_shapes import VALUE
from wirebook_explorer.rows.queries.kept import Kept, Writer
from wirebook_explorer.rows.queries.query import Query
from wirebook_explorer.wire.decoding.python import python_value
from wirebook_explorer.wire.node import Node
from wirebook_explorer.wire.protojson import JsonDecoder
from wirebook_explorer.wire.scan import START

_ROWS_PER_STEP = 512
_AS_THEY_ARE = (int, str, bool, type(None))


class _AsJson:
    """Gives rows as JSON values. `losses` is how grave it is to leave anything out."""

    def __init__(self, losses: Severity) -> None:
        self._losses, self._said = losses, dict[str, Problem]()
        self._decoder = JsonDecoder(self._warn)

    def __reduce__(self) -> tuple[object, ...]:
        return _AsJson, (self._losses,)

    def rows(self, kept: Kept) -> Iterator[tuple[Block, list[Any]] | Progress | Problem]:
        """Some at a time."""
        progress = Progress("Writing rows")
        for block in kept.blocks():
            if isinstance(block, Progress):
                yield (progress := block._replace(label="Writing rows"))
                continue
            rows = yield from _json_of(kept, block, self._decoder)
            for first in range(0, len(rows), _ROWS_PER_STEP):
                yield block, rows[first : first + _ROWS_PER_STEP]
                yield progress
        yield from self._said.values()

    def values(self, kept: Kept) -> Iterator[list[Any] | Progress | Problem]:
        for item in self.rows(kept):
            yield item if isinstance(item, Progress | Problem) else item[1]

    def lines(self, kept: Kept) -> Iterator[Piece]:
        for item in self.values(kept):
            yield json_text_lines(item).encode() if isinstance(item, list) else item

    def csv_lines(self, titles: dict[str, Any], kept: Kept) -> Iterator[Piece]:
        sheet = CsvWriter()
        for item in self.rows(kept):
            if isinstance(item, Progress | Problem):
                yield item
            else:
                block, rows = item
                yield sheet.lines([_cell(block, c) for c in cells_of(row, titles)] for row in rows)
        yield from sheet.warnings()

    def _warn(self, node: Node, code: str, text: str) -> None:
        start = node.pieces[0][START] if node.pieces else None
        severity = self._losses if code == "left-out" else "warning"
        self._said.setdefault(text, Problem.at(node.source, start, code, text, severity=severity))


def python_rows(query: Query) -> Iterator[Any]:
    """Whole rows, or a dict by each of `select`. A message is what `python_value` gives."""
    for rows in query.written(_python_rows):
        if isinstance(rows, list):
            yield from rows


def _python_rows(kept: Kept) -> Iterator[list[Any]]:
    convert = partial(_converted, message=python_value, scalar=lambda value: value)
    for block in kept.blocks():
        if isinstance(block, Progress):
            continue
        if kept.select:
            values = zip(*finish(kept.selected(block)), strict=True)
            rows = [dict(zip(kept.select, row, strict=True)) for row in values]
        else:
            rows = block.whole()
        for first in range(0, len(rows), _ROWS_PER_STEP):
            yield list(map(convert, rows[first : first + _ROWS_PER_STEP]))


def first_column(kept: Kept) -> Iterator[list[Any] | Progress]:
    """A writer of the values of the first of `select`, as expressions see them."""
    for block in kept.blocks():
        yield block if isinstance(block, Progress) else (yield from kept.selected(block))[0]


def json_rows(query: Query, losses: Severity) -> Iterator[list[Any] | Progress | Problem]:
    """Some rows at a time, as JSON values. `losses` is how grave it is to leave anything out."""
    return query.written(_AsJson(losses).values)


def json_lines(query: Query, losses: Severity) -> Iterator[Piece]:
    return query.written(_AsJson(losses).lines)


def csv_titles(query: Query) -> dict[str, Any]:
    """Each column's title, and its cell in a row that lacks it."""
    if query.select:
        return dict.fromkeys(query.select)
    return query.rows.layout.reader.csv_columns(query.rows.type) or {VALUE: None}


def cells_of(row: Any, titles: dict[str, Any]) -> list[Any]:
    """A row that has none of the columns, as a Struct has not, fills the one column `value`."""
    if isinstance(row, dict) and (list(titles) != [VALUE] or row.keys() <= {VALUE}):
        return [row.get(title, absent) for title, absent in titles.items()]
    return [row if title == VALUE else None for title in titles]


def csv_lines(query: Query) -> Iterator[Piece]:
    """Values that have parts are JSON."""
    sheet, titles = CsvWriter(), csv_titles(query)
    yield sheet.lines([titles])
    yield from query.written(partial(_AsJson("error").csv_lines, titles))
    yield from sheet.warnings()


def stream_of(query: Query) -> StreamFile:
    """The file whose layers the answer can be saved in. Raises InputError if there is none."""
    file = query.rows.files[0]
    if query.select or query.rows.layout.steps or not isinstance(file, StreamFile):
        raise InputError("Only a stream's whole records can be saved in the input's own format.")
    return file


def own_format(query: Query) -> Iterator[Piece]:
    """The records, with their bytes untouched, inside the layers of the first file."""
    file = stream_of(query)
    layers = [each.layer for each in file.unwrapped]
    progress = Progress("Writing records")

    def pieces(write: Writer[list[bytes]]) -> Iterator[list[bytes]]:
        nonlocal progress
        for item in query.written(write):
            if isinstance(item, Progress):
                progress = item._replace(label="Writing records")
            yield item if isinstance(item, list) else []

    chunks: Iterable[bytes]
    if isinstance(framing := layers[-1], Framing):
        chunks = map(b"".join, pieces(partial(_each_block, partial(_frames, framing))))
        outsides = [file.stored, *(each.source for each in file.unwrapped)]
        for level in reversed(range(len(layers) - 1)):
            chunks = around(chunks, layers[level], file.message, outsides[level])
    else:
        messages = chain.from_iterable(pieces(partial(_each_block, _payloads)))
        chunks = wrapped(messages, file.message, layers)
    for chunk in chunks:
        yield chunk
        yield progress


def _each_block(
    write: Callable[[Block], list[bytes]], kept: Kept
) -> Iterator[list[bytes] | Progress]:
    return (item if isinstance(item, Progress) else write(item) for item in kept.blocks())


def _payloads(block: Block) -> list[bytes]:
    return list(map(bytes, block.ranges.payloads()))


def _frames(framing: Framing[Any], block: Block) -> list[bytes]:
    """Copied with their lengths and checksums, unless their own file frames them differently."""
    file = block.ranges.file
    if not isinstance(file, StreamFile) or file.unwrapped[-1].layer.name != framing.name:
        return [framing.write(_payloads(block))]
    places = list(map(file.stream.place, block.ranges.records.tolist()))
    base = places[0].start
    data = file.source.read(base, places[-1].end - base)
    return [b"".join([data[place.start - base : place.end - base] for place in places])]


def _json_of(kept: Kept, block: Block, decoder: JsonDecoder) -> Job[list[Any]]:
    if not kept.select:
        return block.json_rows(decoder)

    def scalar(value: Any) -> Any:
        return block.json_bytes(value) if isinstance(value, bytes) else json_scalar(value)

    columns = [
        [_converted(value, decoder.message, scalar) for value in column]
        for column in (yield from kept.selected(block))
    ]
    return [dict(zip(kept.select, row, strict=True)) for row in zip(*columns, strict=True)]


def _converted(value: Any, message: Callable[[Node], Any], scalar: Callable[[Any], Any]) -> Any:
    if type(value) in _AS_THEY_ARE:
        return value
    if isinstance(value, list):
        return [_converted(item, message, scalar) for item in value]
    if isinstance(value, dict):
        return {key: _converted(item, message, scalar) for key, item in value.items()}
    if isinstance(value, Record):
        return None if isinstance(value, Absent) else message(value.node)
    return scalar(value)


def _cell(block: Block, value: Any) -> object:
    value = block.csv_cell(value)
    return "" if value is None else value if isinstance(value, str) else json_text(value)
