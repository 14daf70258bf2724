"""New names in Markdown: a written page, or the comments of a `.proto` file."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import partial

from markdown_it.token import Token

from wirebook.site.links import EXTERNAL
from wirebook.site.renaming.names import Renames, edited
from wirebook.site.renaming.text_format import TextSources
from wirebook.site.writing.documents import MARKDOWN
from wirebook_explorer.linker.lexical import comments_in

_IN_PROSE = re.compile(
    r"""
    (?: \[ (?P<tick>`?) (?P<text>[\w./-]+) (?P=tick) )? \] \[ (?P<label>[\w./-]*) \]
    | (?P<ticks>`+) (?P<code>.+?) (?P=ticks)
    | (?P<address> [^\s("'<\[`]* [\#&] ) (?:as=)? (?P<anchor>[\w.]*\w)
    """,
    re.VERBOSE,
)
_ARGUMENT = re.compile(r"[^\s,]+")
_DOTTED_NAME = re.compile(r"(?<![\w./])\w+(?:\.\w+)+")


class PageText:
    def __init__(self, text: str, renames: Renames, sources: TextSources) -> None:
        """Traces the page's worked bytes in `sources`."""
        self._text, self._renames, self._sources = text, renames, sources
        self._tokens = [token for token in MARKDOWN.parse(text) if token.map]
        for token in self._tokens:
            match token.type, token.info.split():
                case "fence", ["bytes", message, *_]:
                    sources.trace(token.content, message)

    def rewritten(self) -> str:
        lines = self._text.split("\n")
        prose: set[int] = set()
        for token in self._tokens:
            assert token.map
            first = token.map[0]
            match token.type, token.info.split():
                case "inline" | "html_block", _:
                    prose.update(range(*token.map))
                case "directive", ["reference" | "packages"]:
                    lines[first] = _with_end(lines[first], token.content, self._names(_ARGUMENT))
                case "fence", ["bytes", *_]:
                    arguments = token.info.strip().removeprefix("bytes")
                    lines[first] = _with_end(lines[first], arguments, self._names(_ARGUMENT))
                    _rewrite_block(lines, token, self._sources.rewritten)
                case "fence", [_, "run", *_]:
                    _rewrite_block(lines, token, self._names(_DOTTED_NAME))
        for number in prose:
            lines[number] = _in_prose(lines[number], self._renames)
        return "\n".join(lines)

    def _names(self, pattern: re.Pattern[str]) -> Callable[[str], str]:
        return partial(pattern.sub, lambda found: self._renames.current(found[0]))


def rewritten_comments(source: str, package: str, renames: Renames) -> str:
    """A `.proto` file whose comments use names from the top, or from within its package."""
    comments = comments_in(source)
    return edited(source, ((*one.span(), _in_prose(one[0], renames, package)) for one in comments))


def _in_prose(line: str, renames: Renames, scope: str = "") -> str:
    """Links by name, anchors within the site, and code spans that are a full name."""
    edits = []
    for found in _IN_PROSE.finditer(line):
        if name := found["label"] or found["text"]:
            # A link's text follows too, if it is the name or the end of it.
            new = renames.current(name, scope)
            steps = len((found["text"] or "").split("."))
            if found["label"]:
                edits.append((*found.span("label"), new))
            if found["text"] == name:
                edits.append((*found.span("text"), new))
            elif name.endswith(f".{found['text']}"):
                edits.append((*found.span("text"), ".".join(new.split(".")[-steps:])))
        elif found["code"] and _DOTTED_NAME.fullmatch(found["code"]):
            edits.append((*found.span("code"), renames.current(found["code"])))
        elif found["anchor"] and not EXTERNAL.match(found["address"]):
            edits.append((*found.span("anchor"), renames.current(found["anchor"])))
    return edited(line, edits)


def _rewrite_block(lines: list[str], fence: Token, rewrite: Callable[[str], str]) -> None:
    """Change a code block's lines in place, keeping the margin of any list or quote around it."""
    assert fence.map
    pairs = zip(fence.content.split("\n"), rewrite(fence.content).split("\n"), strict=True)
    for number, (old, new) in enumerate(pairs, fence.map[0] + 1):
        if old != new:
            lines[number] = new.lstrip().join(lines[number].rsplit(old.lstrip(), 1))


def _with_end(line: str, end: str, rewrite: Callable[[str], str]) -> str:
    """The line with `rewrite` applied to the last place where it has `end`."""
    return rewrite(end).join(line.rsplit(end, 1)) if end else line
