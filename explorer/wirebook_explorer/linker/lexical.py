"""Comments, strings and columns in the text of a `.proto` file, as protoc sees them."""

from __future__ import annotations

COMMENT = r"//.*|/\*[\s\S]*?\*/"
STRING = r""""(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""

_TAB_WIDTH = 8


def character_at(line: str, column: int) -> int:
    """The index in `line` of one of protoc's columns, which count bytes and tab stops from 0."""
    reached = 0
    for index, character in enumerate(line):
        tab = _TAB_WIDTH - reached % _TAB_WIDTH
        reached += tab if character == "\t" else len(character.encode())
        if reached > column:
            return index
    return len(line)
