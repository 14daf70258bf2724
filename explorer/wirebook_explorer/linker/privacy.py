"""What is private in a comment: `(-- notes --)`, `[#name: notes]`, and what follows `@exclude`.

`public_comment` is the one rule. Meanings and source pages both go through it, and no line moves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from wirebook_explorer.linker.lexical import comments_in

NOT_IMPLEMENTED = "[Not implemented]"
"""Stands in for Envoy's note of that, without which a reader would take the field to work."""

_MARKS = ("(--", "--)", "@exclude", "[#")
_MARGIN = " \t/*!<"
_BALANCED = r"(?:[^()]|\([^()]*\))*"
# `(--verbose)` opens no note.
_OPENING = rf"\(--(?=\s|\Z|{_BALANCED}--\))"
_INNERMOST_NOTE = re.compile(rf"{_OPENING}(?:(?!{_OPENING}).)*?--\)", re.DOTALL)
# A note can run on into the next comment, which leaves a parenthesis unmatched in each.
_NOTE_START = re.compile(rf"{_OPENING}(?!{_BALANCED}\)).*", re.DOTALL)
_NOTE_END = re.compile(rf"\A{_BALANCED}(?<!\S)--\)")
_EXCLUDE = r"""(?<![\w`"'])@exclude\b"""
# Nothing for readers comes first: only margins, notes and lines for linters.
_EXCLUDED_COMMENT = re.compile(
    rf"\A(?>\(--.*?--\)|[\w:]*lint:[^\n]*|[^\w@])*{_EXCLUDE}.*", re.DOTALL
)
_EXCLUDED_PARAGRAPH = re.compile(rf"{_EXCLUDE}.*?(?=\n[ \t\r/*!]*\n|\Z)", re.DOTALL)
# Envoy's `[#comment: text]`. `[#12]` and the link `[#usage](address)` are not notes.
_NAMED_NOTE = re.compile(
    r"(?<!`)\[#(?:[a-z][\w-]*:(?:\[[^\[\]]*\]|[^\]])*+(?:\]|\Z)|[a-z]+(?:-[a-z]+)+\](?![(\[]))"
)
_PRIVATE = (
    *(_EXCLUDED_COMMENT, _EXCLUDED_PARAGRAPH),
    *(_INNERMOST_NOTE, _NOTE_START, _NOTE_END, _NAMED_NOTE),
)


def public_comment(comment: str) -> str:
    """A comment's text, given without its `//` or `/* */`, with as many lines and nothing private.

    `@exclude` hides the rest of its paragraph, or everything if the comment starts with it.
    """
    for pattern in _PRIVATE if _has_mark(comment) else ():
        while found := pattern.search(comment):
            start, end = found.span()
            if found[0].startswith("[#not-implemented-hide"):
                comment = comment[:start] + NOT_IMPLEMENTED + comment[start:]
                start, end = start + len(NOT_IMPLEMENTED), end + len(NOT_IMPLEMENTED)
            comment = _cut(comment, start, end)
    return comment


def public_source(text: str) -> str:
    """A `.proto` file with nothing private in it.

    Spaces at the end of a comment make up for what it lost, so all code stays at its offset.
    """
    pieces: list[str] = []
    done = 0
    for start, end in _comment_spans(text) if _has_mark(text) else ():
        pieces += text[done:start], _public_span(text[start:end])
        done = end
    return "".join(pieces) + text[done:]


def _has_mark(text: str) -> bool:
    return any(mark in text for mark in _MARKS)


def _cut(comment: str, start: int, end: int) -> str:
    """Remove a stretch of text but for its line ends and the margins of its lines."""
    first, *others = comment[start:end].split("\n")
    kept = [_margin(first) if start == 0 else "", *map(_margin, others)]
    before, after = comment[:start] + "\n".join(kept), comment[end:]
    if not before.rpartition("\n")[2].strip(_MARGIN):
        return before + after.lstrip(" \t")
    return before.rstrip(" \t") + after


def _margin(line: str) -> str:
    """The indentation and the leftover markers, such as the third slash of `///`, that begin it."""
    return line[: len(line) - len(line.lstrip(_MARGIN))]


def _comment_spans(text: str) -> Iterator[tuple[int, int]]:
    """Each block comment and each run of `//` lines.

    A comment beside code runs on only in the lines that are aligned under it.
    """
    start = end = 0
    column = None  # The least indentation of a line that continues the run.
    for comment in comments_in(text):
        is_line = comment[0].startswith("//")
        before = text[text.rfind("\n", 0, comment.start()) + 1 : comment.start()]
        indentation = len(before.expandtabs())
        is_next_line = text[end : comment.start()] == f"\n{before}" and not before.strip()
        if not (is_line and is_next_line and column is not None and indentation >= column):
            if end:
                yield start, end
            start = comment.start()
            column = (indentation if before.strip() else 0) if is_line else None
        end = comment.end()
    if end:
        yield start, end


def _public_span(written: str) -> str:
    if not _has_mark(written):
        return written
    if written.startswith("/*"):
        # Cutting can bring a star and a slash together, which would end the comment.
        body = re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)", " ", public_comment(written[2:-2]))
        return f"/*{body}".ljust(len(written) - 2) + "*/"
    margins, _, lines = zip(*(line.partition("//") for line in written.split("\n")), strict=True)
    public = public_comment("\n".join(lines)).split("\n")
    return "\n".join(map("//".join, zip(margins, public, strict=True))).ljust(len(written))
