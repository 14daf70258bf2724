"""What expressions, statistics and writers ask of some rows."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from typing import Any, TypeAlias

from wirebook_explorer.core.json_text import json_scalar
from wirebook_explorer.rows.blocks.ranges import Ranges
from wirebook_explorer.rows.blocks.values import Values, hashes_of
from wirebook_explorer.rows.shapes import FILE, RECORD, Path
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.protojson import JsonDecoder

Wanted: TypeAlias = Collection[str] | None
"""Top-level names, or None for all of them."""


class Block(ABC):
    """A column is read only when it is asked for."""

    def __init__(self, ranges: Ranges) -> None:
        self.ranges = ranges

    def __len__(self) -> int:
        return len(self.ranges)

    @abstractmethod
    def take(self, rows: Array) -> Block:
        """Only the rows with these indexes, which are in order."""

    @abstractmethod
    def values(self, key: str) -> list[Any]:
        """A name's value in each row, as an expression sees it."""

    def has(self, key: str) -> list[bool]:
        return [value is not None for value in self.values(key)]

    @abstractmethod
    def whole(self) -> list[Any]:
        """Each row as one value."""

    @abstractmethod
    def columns(self, wanted: Wanted = None) -> Iterator[tuple[Path, Values]]:
        """Every value at any depth. A column may come in several parts."""

    def other_text(self) -> Iterator[tuple[int, str]]:
        """Rows that show more than their columns hold, each with that text, for a search."""
        return iter(())

    def fingerprints(self) -> Array:
        """64 bits for each row, which its duplicates share."""
        return hashes_of(self.ranges.payloads())

    @abstractmethod
    def json_rows(self, decoder: JsonDecoder) -> list[Any]:
        """Each row as `export records` writes it."""

    def json_bytes(self, data: bytes) -> Any:
        """Bytes as such rows spell them in JSON."""
        return json_scalar(data)

    def csv_cell(self, value: Any) -> Any:
        """A JSON value as such rows spell it in CSV, if they have a way of their own."""
        return value

    def literal(self, value: Any) -> Any:
        """A literal in the form that the same value would have in a row."""
        return value

    def learn(self, keys: Collection[str]) -> None:  # noqa: B027 (most learn all they can at once)
        """Let the reader know what is inside these names."""

    def origin(self, key: str) -> list[Any]:
        """Each row's value of one of `PSEUDO_COLUMNS`."""
        ranges = self.ranges
        records = ranges.records + ranges.file.first_record
        numbers = records if key == RECORD else ranges.ends - ranges.starts
        return [ranges.file.name] * len(self) if key == FILE else numbers.tolist()
