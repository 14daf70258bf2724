"""CSV that a spreadsheet cannot mistake for formulas."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from wirebook_explorer.core.problems import Problem

_NUMBER = re.compile(r"[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf(inity)?)", re.IGNORECASE | re.ASCII)
_NEEDS_GUARD = re.compile(r"['\t\r]|\s*[-+=@]")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


class CsvWriter:
    """Puts an apostrophe before text that would start a formula. Numbers stay as they are.

    Text that starts with an apostrophe gains one too, so removing one always gives the text back.
    """

    def __init__(self) -> None:
        self._has_guarded = False

    def lines(self, rows: Iterable[Iterable[object]]) -> bytes:
        return self.joined([self.cell(value) for value in row] for row in rows)

    def cell(self, value: object) -> str:
        """Guarded and quoted as need be."""
        text = (
            self._guarded(value) if isinstance(value, str) else "" if value is None else str(value)
        )
        return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text

    @staticmethod
    def joined(rows: Iterable[Sequence[str]]) -> bytes:
        """The lines of rows of cells. A lone empty cell is quoted, or it would be a blank line."""
        lines = [",".join(row) or '""' * len(row) for row in rows]
        return "\r\n".join([*lines, ""]).encode()

    def warnings(self) -> Iterator[Problem]:
        """What to tell the user once every line is written."""
        if self._has_guarded:
            message = (
                "Some cells gained a leading ' so that a spreadsheet does not run them as "
                "formulas. To undo that, remove one ' from every cell that starts with one."
            )
            yield Problem("warning", "formula-guard", message)

    def _guarded(self, text: str) -> str:
        if not _NEEDS_GUARD.match(text) or _NUMBER.fullmatch(text):
            return text
        self._has_guarded = True
        return "'" + text
