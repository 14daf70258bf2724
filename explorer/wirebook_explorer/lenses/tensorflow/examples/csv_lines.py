"""Records as lines of CSV. Plain numbers and text are spelt a column at a time."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from wirebook_explorer.core.jobs import Job, Progress
from wirebook_explorer.core.spreadsheet import CsvWriter
from wirebook_explorer.framing.records import Batch
from wirebook_explorer.identify.files import File, StreamFile
from wirebook_explorer.lenses.tensorflow.examples.bulk import Lists, Section, sections_of
from wirebook_explorer.lenses.tensorflow.examples.features import BYTES, Key
from wirebook_explorer.lenses.tensorflow.examples.members import bytes_cell, cell_of
from wirebook_explorer.lenses.tensorflow.examples.values import (
    Record,
    entries_of,
    listed_values,
    record_values,
)
from wirebook_explorer.rows.batches import rows_of
from wirebook_explorer.wire.columns.decimals import decimal_words, text_of, word
from wirebook_explorer.wire.columns.numbers import Array

_MOST_CELLS = 2**18
"""In one piece of output, empty ones included."""
_OPENINGS = np.array([word(text) for text in ("", "[", '"[')])
_CLOSINGS = np.array([word(text) for text in ("\n", "]\n", ']"\n')])
"""For a bare number, a list of one, and a list whose commas call for quotes."""


class CsvLines:
    def __init__(self, keys: Iterable[Key], bare: Collection[Key], writer: CsvWriter) -> None:
        """`keys` are the columns, in order. One that is `bare` always has exactly one value."""
        self._columns = {key: index for index, key in enumerate(keys)}
        self._bare, self._writer = bare, writer

    def of_files(
        self, files: Sequence[File], total: int, matches: Sequence[int] | None
    ) -> Iterator[bytes | Progress]:
        """The files must be indexed. `matches` numbers the only records that are wanted."""
        is_wanted = np.full(total, matches is None)
        is_wanted[list(matches or ())] = True
        done, most = 0, max(1, _MOST_CELLS // (len(self._columns) + 1))
        for file in files:
            if not isinstance(file, StreamFile):
                if is_wanted[done]:
                    yield self._writer.joined([self._cells(record_values(file.root))])
                done += 1
                continue
            for batch in (each for each in file.stream.batches() if isinstance(each, Batch)):
                progress = Progress("Writing records", done, total)
                wanted = np.flatnonzero(is_wanted[done : done + len(batch.starts)])
                for first in range(0, len(wanted), most):
                    yield (yield from self._lines(file, batch, wanted[first:][:most], progress))
                done += len(batch.starts)
                yield progress
            file.source.release()

    def _lines(self, file: StreamFile, batch: Batch, wanted: Array, pause: Progress) -> Job[bytes]:
        assert file.message, file.name
        some = batch._replace(starts=batch.starts[wanted], ends=batch.ends[wanted])
        rows = yield from rows_of(some, file.message, pause)
        table = np.empty((len(wanted), len(self._columns)), object)
        table.fill("")
        for section in sections_of(rows.columns):
            yield from (pause for _ in self._fill(table, section, batch.data.tobytes()))
        for row in rows.left_out:
            table[row] = self._cells(record_values(file.record(batch.first + int(wanted[row]))))
            yield pause
        return self._writer.joined(table.tolist())

    def _cells(self, record: Record) -> list[str]:
        cells = [""] * len(self._columns)
        for key, held in record.items():
            cells[self._columns[key]] = self._cell(key, held)
        return cells

    def _cell(self, key: Key, held: object) -> str:
        return self._writer.cell(cell_of(key, held, key in self._bare))

    def _fill(self, table: Array, section: Section, data: bytes) -> Iterator[None]:
        if section.is_sequence:
            for record, key, held in entries_of(section, data):
                table[record, self._columns[key]] = self._cell(key, held)
                yield None
            return
        keys = [Key(False, name.decode()) for name in section.names]
        columns = np.array([self._columns[key] for key in keys], np.intp)
        are_bare = np.array([key in self._bare for key in keys])
        for lists in section.lists:
            entry = section.entries_of(lists)
            name = section.name[entry]
            spell = self._text_cells if lists.kind == BYTES else _number_cells
            cells, others = spell(lists, are_bare[name] & (lists.lengths == 1))
            yield None
            values = listed_values(lists, data) if len(others) else []
            for index in others.tolist():
                cells[index] = self._cell(keys[name[index]], values[index])
                yield None
            table[section.record[entry], columns[name]] = cells

    def _text_cells(self, lists: Lists, is_bare: Array) -> tuple[Array, Array]:
        """A cell for each list that is a bare value, and the indexes of the others."""
        strings, indexes = lists.values.distinct
        indexes = indexes[np.repeat(is_bare, lists.lengths)]
        texts, cells = np.empty(len(strings), object), np.empty(len(is_bare), object)
        used = np.flatnonzero(np.bincount(indexes)).tolist()
        texts[used] = _objects([self._writer.cell(bytes_cell(strings[index])) for index in used])
        cells[is_bare] = texts[indexes]
        return cells, np.flatnonzero(~is_bare)


def _number_cells(lists: Lists, is_bare: Array) -> tuple[Array, Array]:
    """A cell for each list, and the indexes of those with a number that JSON cannot spell."""
    values, is_filled = lists.values.values, lists.lengths > 0
    lengths = lists.lengths[is_filled]
    style = np.where(is_bare[is_filled], 0, np.minimum(lengths, 2))
    ends = np.cumsum(lengths, dtype=np.intp)
    before, after = np.zeros(len(values), np.uint32), np.full(len(values), word(","))
    before[ends - lengths], after[ends - 1] = _OPENINGS[style], _CLOSINGS[style]
    cells = np.empty(len(is_bare), object)
    cells.fill("[]")
    cells[is_filled] = _objects(text_of([before, *decimal_words(values), after]).splitlines())
    odd = np.searchsorted(ends, np.flatnonzero(~np.isfinite(values)), "right")
    return cells, np.flatnonzero(is_filled)[np.unique(odd[style[odd] > 0])]


def _objects(texts: list[str]) -> Array:
    return np.fromiter(texts, object, len(texts))
