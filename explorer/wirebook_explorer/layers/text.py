"""Files that are text: telling them from binary, and reading them as people save them."""

from __future__ import annotations

from typing import NamedTuple

from wirebook_explorer.core.problems import Problem, Severity
from wirebook_explorer.core.source import Source
from wirebook_explorer.core.text import COLOUR_CODE, CONTROL, TextMistake, decode_text

_TELLING_CHARACTERS = 32


class Text(NamedTuple):
    content: str
    problems: list[Problem]


def text_head(head: bytes) -> str | None:
    """A file's first bytes as text, or None unless they start as text does."""
    text = _tidied(decode_text(head, "replace"))
    start = COLOUR_CODE.sub("", text)[:_TELLING_CHARACTERS]
    is_text = not CONTROL.search(start) and start.count("\ufffd") * 8 <= len(start)
    return text if text and is_text else None


def read_text(source: Source) -> Text:
    """Bytes that do not decode become U+FFFD, and the first of them is a problem."""
    data = source.read(0, source.size)
    try:
        return Text(_tidied(decode_text(data)), [])
    except UnicodeDecodeError as error:
        before = _tidied(error.object[: error.start].decode(error.encoding, "replace"))
        why = (
            f"The byte {error.object[error.start]:02X} is not valid {error.encoding.upper()}, "
            "so it is read as U+FFFD, and so is any other like it. Save the file as UTF-8."
        )
    text = _tidied(decode_text(data, "replace"))
    is_harmless = all(_is_in_a_comment(line) for line in text.split("\n") if "\ufffd" in line)
    mistake = TextMistake.at(text, len(before), why)
    severity: Severity = "warning" if is_harmless else "error"
    return Text(text, [text_problem(source.name, mistake, "bad-encoding", severity)])


def text_problem(
    file: str, mistake: TextMistake, code: str, severity: Severity = "error"
) -> Problem:
    """`code` applies unless the mistake has one of its own."""
    is_quotable = mistake.excerpt and not CONTROL.search(mistake.excerpt)
    message = (
        f"{mistake.message} The line has: {mistake.excerpt}" if is_quotable else mistake.message
    )
    problem = Problem(severity, mistake.code or code, message, file or None)
    problem.line, problem.column = mistake.line, mistake.column
    return problem


def _is_in_a_comment(line: str) -> bool:
    before = line.partition("\ufffd")[0]
    return "#" in before and before.partition("#")[0].count('"') % 2 == 0


def _tidied(text: str) -> str:
    """Joining two files leaves a byte-order mark mid-way, and DOS ends a file with Ctrl-Z."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
    return text.lstrip("\ufeff").rstrip("\x1a")
