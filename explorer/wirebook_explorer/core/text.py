"""Turning bytes into text, and pointing at a place in a text."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass

COLOUR_CODE = re.compile(r"\x1b\[[\d;]*[mK]")
CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1b-\x1f]")
"""Characters that text does not hold. Ctrl-Z is not among them, as DOS ends a file with one."""
HOLE = "\0" * 8
HOLE_MESSAGE = (
    "Zero bytes stand in the text here: a write or a download left a hole. Fetch or save the "
    "file again."
)

_EXCERPT_REACH = 40


encoding_of = json.detect_encoding
"""UTF-8, UTF-16 or UTF-32, with or without a byte-order mark."""


def decode_text(data: bytes, errors: str = "strict") -> str:
    """Raises UnicodeDecodeError."""
    return data.decode(encoding_of(data), errors)


@dataclass(frozen=True, slots=True)
class TextMistake:
    """Something wrong in a text. Lines and columns count from 1."""

    message: str
    line: int | None = None
    column: int | None = None
    code: str | None = None
    """The problem's code, where it is not the usual one for the text's layer."""

    excerpt: str = ""
    """Its line, or the part of a long one that is around it."""

    @classmethod
    def at(cls, text: str, index: int, message: str, code: str | None = None) -> TextMistake:
        line, column = text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)
        before = text[max(index - column + 1, index - _EXCERPT_REACH) : index]
        after = text[index : index + _EXCERPT_REACH].partition("\n")[0]
        return cls(message, line, column, code, (before + after).strip())
