"""Comments, strings, statements and columns in the text of a `.proto` file, as protoc sees them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

COMMENT = r"//.*|/\*[\s\S]*?\*/"
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

# Strings are matched only so that a comment marker inside one is passed over.
_COMMENT_OR_STRING = re.compile(f"(?P<comment>{COMMENT})|{STRING}")
_TOKEN = re.compile(rf"{COMMENT}|(?P<token>{STRING}|\.?\d(?:[eE][-+]|[\w.])*|[\w.]+|\S)")
_TAB_WIDTH = 8


def comments_in(text: str) -> Iterator[re.Match[str]]:
    """Each block comment and each line of `//` comment, markers included."""
    return (match for match in _COMMENT_OR_STRING.finditer(text) if match["comment"])


def character_at(line: str, column: int) -> int:
    """The index in `line` of one of protoc's columns, which count bytes and tab stops from 0."""
    reached = 0
    for index, character in enumerate(line):
        tab = _TAB_WIDTH - reached % _TAB_WIDTH
        reached += tab if character == "\t" else len(character.encode())
        if reached > column:
            return index
    return len(line)


def column_after(start_of_line: str) -> int:
    """The column, as protoc counts, of what follows this text on its line."""
    return len(start_of_line.encode(errors="replace").expandtabs(_TAB_WIDTH))


def statement_tokens(text: str) -> Iterator[Sequence[re.Match[str]]]:
    """Each run of tokens up to a `;`, `{` or `}` that is not part of an option's value."""
    statement: list[re.Match[str]] = []
    depth = 0
    for token in _TOKEN.finditer(text):
        if not (word := token["token"]):
            continue
        is_value = depth or (statement and statement[-1][0] == "=")
        statement.append(token)
        if word in ("(", "[") or (word == "{" and is_value):
            depth += 1
        elif word in (")", "]", "}") and depth:
            depth -= 1
        elif word in (";", "{", "}") and not depth:
            yield statement
            statement = []
