"""Rows with columns to choose, under a search box that takes expressions.

What is needed to draw the first rows imports neither NumPy nor the expression language.
"""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, TypeAlias

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.limits import MAX_COLUMNS, MAX_TABLE_COLUMNS
from wirebook_explorer.core.output import Piece
from wirebook_explorer.identify.files import StreamFile
from wirebook_explorer.rows.indexes import Found, RowIndex
from wirebook_explorer.rows.row_set import RowSet
from wirebook_explorer.rows.shapes import (
    FILE,
    PSEUDO_COLUMNS,
    RECORD,
    Column,
    Path,
    column_at,
    columns_in,
)
from wirebook_explorer.views import table
from wirebook_explorer.views.base import action
from wirebook_explorer.views.basic import Export
from wirebook_explorer.views.rows.cells import ABSENT, Cells, FieldCells
from wirebook_explorer.views.table import Cell, CellValue, Row, Table

if TYPE_CHECKING:
    from wirebook_explorer.views.rows.questions import Questions

WholeWriter: TypeAlias = Callable[[str, Sequence[int] | None], Iterator[Piece]]
"""Writes whole rows, given a file's suffix and the numbers of those that a search has found."""

_SAMPLED_ROWS = 32
_SAMPLED_BYTES = 2**18
_SAMPLED_CELLS = 1000
_FEW_COLUMNS = 16
_WIDEST, _USUAL_WIDTH, _THUMBNAIL_WIDTH = 44, 12, 12
_COUNTED_UNASKED = {"bytes": 2**24, "rows": 100_000, "files": 64}
"""The most for which statistics start by themselves."""
_SAVES = {".csv": "CSV", ".jsonl": "JSON Lines"}


class RowTable(Table):
    kind = "rows"

    def __init__(
        self,
        title: str,
        rows: RowSet,
        index: RowIndex,
        cells: Cells | None = None,
        write_whole: WholeWriter | None = None,
    ) -> None:
        self._rows, self._index, self._write_whole = rows, index, write_whole
        self._cells = cells or FieldCells(rows.layout)
        self._unit = "row" if rows.layout.steps else "record"
        super().__init__(
            title,
            [],
            lambda: index.count,
            self._row,
            detail=self._cells.detail if self._cells.has_detail else None,
            unit=self._unit,
            when_empty=f"There are no intact {self._unit}s.",
        )
        self._chosen: list[Path] | None = None
        """None until the user chooses, and while it is, whole rows are saved."""
        self._shown: list[Column] = []
        self._sampled: list[Found] = []
        self._looks: dict[Path, list[Cell]] = {}
        """Each column's cells in the sampled rows."""
        self._choices: object = None
        self._lay_out()

    def describe(self) -> dict[str, Any]:
        self._lay_out()
        files, most = self._rows.files, _COUNTED_UNASKED
        is_small = (
            len(files) <= most["files"]  # First, since a first view may lack the sizes of more.
            and self.count <= most["rows"]
            and sum(file.source.likely_size for file in files) <= most["bytes"]
        )
        return super().describe() | {
            "isRead": self._index.is_complete,
            "isSmall": is_small,
            "references": [None, *(column.shape.reference for column in self._shown)],
            "hidden": len(self._rows.shape.members.keys() - {each.path[0] for each in self._shown}),
            "saves": self._saves,
        }

    @action
    def rows(
        self,
        start: int,
        count: int,
        query: str = "",
        sort: int | None = None,
        descending: bool = False,
    ) -> Job[dict[str, Any]]:
        """`query` is words or an expression. With a mistake, the rows are those last found."""
        if not query.strip() and sort is None:
            return (yield from self._page(range(self.count), start, count))
        column = self._shown[sort - 1] if sort and sort <= len(self._shown) else None
        order, notes = yield from self._questions.arranged(query, column, descending)
        return (yield from self._page(order, start, count)) | notes

    @action
    def choices(self) -> list[dict[str, Any]]:
        """Every column that could be shown."""
        shown = {column.path for column in self._shown}
        return [
            {
                "path": each.path,
                "name": _title(each),
                "type": each.shape.label,
                "isShown": each.path in shown,
            }
            for each in self._offered()
        ]

    @action
    def choose(self, paths: list[list[str]] | None) -> None:
        """None goes back to the usual columns."""
        self._chosen = None if paths is None else list(map(tuple, paths[:MAX_TABLE_COLUMNS]))
        self._lay_out()

    @action
    def complete(self, before: str, after: str) -> list[dict[str, str]]:
        """For the text on either side of the cursor: each offer, and `before` with it taken."""
        from wirebook_explorer.rows.expressions.completion import completions

        return [
            {"text": text.removeprefix("."), "type": label, "before": before[:start] + text}
            for text, start, label in completions(before + after, len(before), self._rows.shape)
        ]

    @action
    def narrow(self, query: str, filter: str) -> str:
        """The search that keeps only the rows that both keep."""
        return self._questions.narrowed(query, filter)

    @action
    def statistics(self, query: str) -> Job[dict[str, Any]]:
        """Of the rows that `query` keeps, for each column that is shown."""
        found = yield from self._questions.statistics(query, self._shown)
        return found | {
            "columns": dict(zip(map(_title, self._shown), found["columns"], strict=True))
        }

    @cached_property
    def _questions(self) -> Questions:
        from wirebook_explorer.views.rows.questions import Questions

        return Questions(self._rows, self._index)

    def _lay_out(self) -> None:
        """The columns follow what is learnt from the rows, and how the user has them read."""
        layout = self._rows.layout
        if layout.choices.state != self._choices:
            self._choices, self._looks = layout.choices.state, {}
            layout.reader.forget_choices()
            self.__dict__.pop("_questions", None)
            self._sample()
        row = self._rows.shape
        paths = self._usual_paths() if self._chosen is None else self._chosen
        self._shown = [column_at(row, path) for path in paths]
        self._look_at(self._shown)
        number = table.Column(self._unit.capitalize(), numeric=True, width=7)
        self.columns = [number, *map(self._heading, self._shown)]
        looks = (cell for column in self._shown for cell in self._looks[column.path])
        self._options["hasImages"] = any(cell.image for cell in looks)

    def _sample(self) -> None:
        self._sampled, size, reader = [], 0, self._rows.layout.reader
        for index in range(self._index.head(_SAMPLED_ROWS)):
            self._sampled.append(found := self._index.find(index))
            reader.notice(found.row)
            size += found.row.end - found.row.start
            cells = (index + 1) * len(self._rows.shape.members)
            if size > _SAMPLED_BYTES or cells > _SAMPLED_CELLS:
                break

    def _look_at(self, columns: Sequence[Column]) -> None:
        if fresh := [column for column in columns if column.path not in self._looks]:
            rows = [self._cells_of(found, fresh) for found in self._sampled]
            for index, column in enumerate(fresh):
                self._looks[column.path] = [row[index] for row in rows]

    def _usual_paths(self) -> list[Path]:
        """The top level, less what the first rows lack if there is much. A small message opens."""
        row = self._rows.shape
        columns = [Column((member,)) for member in list(row.members.values())[:MAX_TABLE_COLUMNS]]
        if row.is_declared and len(columns) > _FEW_COLUMNS // 2:
            self._look_at(columns)
            columns = [each for each in columns if self._is_used(each)] or columns[:_FEW_COLUMNS]
        paths: list[Path] = []
        for index, column in enumerate(columns):
            shape, room = column.shape, _FEW_COLUMNS - len(paths) - len(columns) + index + 1
            opens = shape.is_plain_message and not shape.is_list and 0 < len(shape.members) <= room
            paths += [(shape.key, key) for key in shape.members] if opens else [column.path]
        is_in_records = self._unit == "row" and isinstance(self._rows.files[0], StreamFile)
        return paths + [(RECORD,)] * is_in_records + [(FILE,)] * (len(self._rows.files) > 1)

    def _is_used(self, column: Column) -> bool:
        return any(cell.place for cell in self._looks[column.path])

    def _offered(self) -> list[Column]:
        columns = columns_in(self._rows.shape, MAX_COLUMNS)
        return columns + [Column((shape,)) for shape in PSEUDO_COLUMNS.values()]

    def _heading(self, column: Column) -> table.Column:
        title, shape = _title(column), column.shape
        cells = [cell for cell in self._looks[column.path] if cell.text != ABSENT]
        widths = [len(cell.text) + _THUMBNAIL_WIDTH * bool(cell.image) for cell in cells]
        width = min(max(*widths, _USUAL_WIDTH, len(title) + 1, len(shape.label)), _WIDEST)
        is_number = shape.kind == "number" and not column.is_list
        is_file = column.path == (FILE,)
        return table.Column(
            title, note=shape.label, numeric=is_number, code=True, names=is_file, width=width
        )

    def _row(self, index: int) -> Row:
        found = self._index.find(index)
        cells: list[CellValue] = [index, *self._cells_of(found, self._shown)]
        return Row(cells, found.place)

    def _cells_of(self, found: Found, columns: Sequence[Column]) -> list[Cell]:
        own = iter(self._cells.of(found, [each for each in columns if not _is_pseudo(each)]))
        return [_origin(found, each.path[0]) if _is_pseudo(each) else next(own) for each in columns]

    @cached_property
    def _saves(self) -> list[Export]:
        files = self._rows.files
        stem, _, suffixes = posixpath.basename(files[0].name).partition(".")
        stem = stem if stem and len(files) == 1 and self._unit == "record" else f"{self._unit}s"
        saves = [
            Export(f"Save as {title}", stem + suffix, partial(self._write, suffix))
            for suffix, title in _SAVES.items()
        ]
        if self._unit == "record" and isinstance(file := files[0], StreamFile):
            name = f"{stem}-filtered.{suffixes or file.layers[-1]}"
            title = "TFRecord" if "tfrecord" in file.layers else "records"
            saves.append(Export(f"Save as {title}", name, partial(self._write, None)))
        return saves

    def _write(self, suffix: str | None, query: str = "") -> Iterator[Piece]:
        """Without a suffix, in the input's own format."""
        if suffix and self._write_whole and self._chosen is None:
            matches = (yield from self._questions.matches(query)) if query.strip() else None
            yield from self._write_whole(suffix, matches)
        else:
            columns = self._shown if suffix and self._chosen else []
            yield from self._questions.write(
                query, {_title(each): each for each in columns}, suffix
            )
        yield from self._questions.note_on_saving(query, self._unit) if query.strip() else ()


def _title(column: Column) -> str:
    return ".".join(step.name for step in column.steps)


def _is_pseudo(column: Column) -> bool:
    return column.shape is PSEUDO_COLUMNS.get(column.path[0])


def _origin(found: Found, key: str) -> Cell:
    if key == FILE:
        return Cell(found.file.name)
    return Cell(f"{found.record if key == RECORD else found.row.end - found.row.start:,}")
