"""The statements of a `.proto` text, each with its place and the comments that protoc gives it.

protobufjs keeps no lines, and trims comments and attaches them by rules of its own.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from wirebook_explorer.linker.lexical import COMMENT, column_after, statement_tokens
from wirebook_explorer.linker.source_comments import PROTOC_MARGIN

_COMMENT_OR_BLANK_LINE = re.compile(rf"(?P<comment>{COMMENT})[^\S\n]*\n?|\n")


@dataclass(slots=True)
class Statement:
    words: list[str]
    """Its tokens, of which the last is `;` or `{`."""
    start: tuple[int, int]
    """A line and a column, both from 0, as is `end`."""
    end: tuple[int, int]
    """Just past its `;`, or past the `}` that closes its body."""
    leading: str = ""
    trailing: str = ""
    detached: list[str] = field(default_factory=list)
    body: list[Statement] = field(default_factory=list)

    @property
    def line(self) -> int:
        """From 1, as people count."""
        return self.start[0] + 1

    @property
    def opens_block(self) -> bool:
        return self.words[-1] == "{"


def statements_in(text: str) -> list[Statement]:
    """The outermost statements of a text whose braces match. Empty ones are left out."""
    file = previous = Statement([], (0, 0), (0, 0))
    open_blocks = [file]
    cursor, done = _Cursor(text), 0
    for tokens in statement_tokens(text):
        words = [token[0] for token in tokens]
        gap = text[done : tokens[0].start()]
        previous.trailing, detached, leading = _shared_out(gap, done == 0, words == ["}"])
        done = tokens[-1].end()
        start, end = cursor.place(tokens[0].start()), cursor.place(done)
        statement = previous = Statement(words, start, end, leading, detached=detached)
        if words[-1] == "}":
            open_blocks.pop().end = end
        elif words != [";"]:
            open_blocks[-1].body.append(statement)
        if statement.opens_block:
            open_blocks.append(statement)
    previous.trailing = _shared_out(text[done:] + "\n", done == 0, True)[0]
    return file.body


class _Cursor:
    """Gives the lines and columns of places that come in order."""

    def __init__(self, text: str) -> None:
        self._text, self._index, self._line = text, 0, 0

    def place(self, index: int) -> tuple[int, int]:
        self._line += self._text.count("\n", self._index, index)
        self._index = index
        return self._line, column_after(self._text[self._text.rfind("\n", 0, index) + 1 : index])


def _shared_out(gap: str, starts_file: bool, ends_block: bool) -> tuple[str, list[str], str]:
    """Of the comments between two statements: the first's trailing one, those that stand apart,
    and the second's leading one.
    """
    if "/" not in gap:
        return "", [], ""
    parts = list(_COMMENT_OR_BLANK_LINE.finditer(gap))
    beside = None if starts_file else parts.pop(0)  # The rest of the first statement's line.
    paragraphs = _paragraphs([part["comment"] for part in parts])
    if beside and beside["comment"]:
        if not paragraphs and not beside[0].endswith("\n"):
            return "", [_content(beside["comment"])], ""  # It touches both statements.
        paragraphs = [_content(beside["comment"]), "", *paragraphs]
    leading = paragraphs.pop() if paragraphs and not ends_block else ""
    trailing = paragraphs.pop(0) if paragraphs and not starts_file else ""
    return trailing, list(filter(None, paragraphs)), leading


def _paragraphs(comments: list[str | None]) -> list[str]:
    """The text of each block comment and each run of `//` lines. A blank line, None, gives ""."""
    paragraphs: list[str] = []
    in_run = False
    for comment in comments:
        is_line = comment is not None and comment.startswith("//")
        if not (is_line and in_run):
            paragraphs.append("")
        paragraphs[-1] += _content(comment) if comment else ""
        in_run = is_line
    return paragraphs


def _content(comment: str) -> str:
    if comment.startswith("//"):
        return f"{comment[2:]}\n"
    return PROTOC_MARGIN.sub("\n", comment[2:-2])
