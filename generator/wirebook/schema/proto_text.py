"""The text of a `.proto` file: reading it, and finding its comments, strings and imports."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from wirebook.disk.files import read_text, shown
from wirebook.errors import BuildError, Diagnostic
from wirebook_explorer.linker.lexical import COMMENT, STRING

# Comments and strings are matched only so that a statement quoted inside one is passed over.
STATEMENT = re.compile(
    rf"""
    {COMMENT} | {STRING}
    | \bimport (?>\s|{COMMENT})* (?:(?P<kind>public|weak|option) (?>\s|{COMMENT})*)?
      (?P<import> (?:{STRING}) (?:\s*(?:{STRING}))* )
    | \bpackage \s+ (?P<package>[\w.]+) \s* ;
    """,
    re.VERBOSE,
)

# Python's "surrogateescape" reads a byte that is not UTF-8 as one of these characters.
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_MAY_HOLD_STRAY_BYTES = re.compile(f"(?P<comment>{COMMENT})|{STRING}")
_ESCAPE = re.compile(rb"""\\(?:x(?P<hex>[0-9A-Fa-f]{1,2})|(?P<octal>[0-3]?[0-7]{1,2})|([\\"']))""")


def read_proto(path: Path, warn: Callable[[Diagnostic], None] = lambda _: None) -> str:
    """A file's text. As for protoc, its comments and strings may hold bytes that are not UTF-8.

    In a comment each becomes U+FFFD, with a warning. In a string it becomes an escape for itself.
    """
    text = read_text(path, errors="surrogateescape")
    if not _STRAY_BYTE.search(text):
        return text
    in_comments = []

    def mended(part: re.Match[str]) -> str:
        if not part["comment"]:
            return _STRAY_BYTE.sub(lambda stray: f"\\{_byte(stray):o}", part[0])
        if stray := _STRAY_BYTE.search(text, *part.span()):
            in_comments.append(stray)
        return _STRAY_BYTE.sub("\ufffd", part[0])

    readable = _MAY_HOLD_STRAY_BYTES.sub(mended, text)
    if stray := _STRAY_BYTE.search(readable):
        raise BuildError([_not_utf8(stray, path, "")])
    if in_comments:
        warn(_not_utf8(in_comments[0], path, ", so this comment cannot be shown whole"))
    return readable


def package_of(text: str) -> str:
    return next(filter(None, (statement["package"] for statement in STATEMENT.finditer(text))), "")


def imported_path(statement: re.Match[str]) -> str:
    """The path that an import names. protoc joins strings that stand side by side."""
    return "".join(map(_string_value, re.findall(STRING, statement["import"])))


def _string_value(literal: str) -> str:
    """What a quoted string says. Escapes for control characters, such as `\\n`, stay as written."""

    def unescaped(escape: re.Match[bytes]) -> bytes:
        return escape[3] or bytes(
            [int(escape["hex"], 16) if escape["hex"] else int(escape["octal"], 8)]
        )

    return _ESCAPE.sub(unescaped, literal[1:-1].encode()).decode(errors="replace")


def line_and_column(text: str, index: int) -> tuple[int, int]:
    """Both count from 1, as an editor's do."""
    return text.count("\n", 0, index) + 1, index - text.rfind("\n", 0, index)


def _byte(stray: re.Match[str]) -> int:
    return stray[0].encode(errors="surrogateescape")[0]


def _not_utf8(stray: re.Match[str], path: Path, consequence: str) -> Diagnostic:
    reason = f"byte 0x{_byte(stray):02X} is not valid UTF-8{consequence}; save the file as UTF-8"
    return Diagnostic(reason, shown(path), *line_and_column(stray.string, stray.start()))
