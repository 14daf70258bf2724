"""New names in text-format sources, which are templates.

A short name is old only within the message that renamed it, and after macros and includes a
template's own text does not show which message that is. So each word that might be old is marked,
the template is expanded, and the marks are found again in the plain text format that results.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from wirebook.disk.files import read_text
from wirebook.errors import BuildError
from wirebook.schema.diff.pairing import Type
from wirebook.site.examples.sources import Sources
from wirebook.site.project import ContentError
from wirebook.site.renaming.names import Edit, Renames, edited
from wirebook_explorer.schema.model import Field, Message

_MARK = "\ue000"  # A private-use character. Two of them follow a word, around its place's number.
_MARKED = re.compile(rf"(\w*){_MARK}(\d+){_MARK}")
_TEMPLATE_OR_WORD = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})|(?<![\w./\\])\w+(?![\w./])", re.DOTALL)
_QUOTED_WORD = re.compile(r"""(?<=["'])\w+(?=["'])""")
_TOKEN = re.compile(
    rf"""\#.*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w./+{_MARK}-]+|[:{{}}<>\[\]]"""
)
_FULL_NAME = re.compile(
    r"""(?:\b(?:encode|number)\(\s*["']|\w/(?=[\w.]+["'\]])|\[(?=\w+\.[\w.]+\]))([\w.]+)"""
)
"""What `encode` and `number` take, the end of a type URL, or an extension in brackets."""


class TextSources(Sources):
    """Call `trace` on every source that the site expands, and then `rewritten` on each text."""

    def __init__(self, renames: Renames, folder: Path | None) -> None:
        super().__init__(renames.schema, folder)
        self._renames = renames
        self._old_words = renames.old_short_names()
        self._mark: Callable[[str], str] = str
        """What is done to each text before it is expanded."""
        self._expanded: list[tuple[str, str]] = []
        """Each piece of plain text format that the last expansion made, with its message."""
        self._places: list[tuple[str, int, int]] = []
        """For each mark: the text that its word is in, and the word's start and end there."""
        self._readings: dict[str, dict[tuple[int, int], set[str]]] = defaultdict(dict)
        """For each of those places, what the word should be wherever it was expanded."""
        self.files_read: set[Path] = set()

    def trace(self, text: str, message: str) -> None:
        """Find the old names in a source of this message, and in the files that it includes."""
        plain = self._expansion(text, message, str)
        # A word in a template's own quotes may be a name that a macro prints. But if marking such
        # words changes what the template does, then it compares them or looks them up.
        for in_quotes in (True, False):
            marked = self._expansion(text, message, partial(self._marked, in_quotes=in_quotes))
            if [(_MARKED.sub(r"\1", piece), name) for piece, name in marked] == plain:
                for piece, name in marked:
                    self._follow(piece, self._schema.messages.get(self._renames.current(name)))
                return

    def trace_file(self, name: str, message: str) -> None:
        if name in self._files:
            self.trace(self._read_source(self._files[name]), message)

    def rewritten(self, text: str) -> str:
        """A word that a macro puts both where it is old and where it is not stays as it is."""
        readings = self._readings[text].items()
        text = edited(text, ((*span, min(words)) for span, words in readings if len(words) == 1))
        names = _FULL_NAME.finditer(text)
        return edited(text, ((*found.span(1), self._renames.current(found[1])) for found in names))

    def _read_source(self, path: Path) -> str:
        self.files_read.add(path)
        return read_text(path)

    def _expansion(
        self, text: str, message: str, mark: Callable[[str], str]
    ) -> list[tuple[str, str]]:
        """It is cut short if the template fails, which is for the build to report."""
        self._mark, self._expanded = mark, []
        with suppress(ContentError, BuildError):
            for record in self.expand(mark(text)).records():
                self._encode(record.text, message)
        return self._expanded

    def _included(self, path: Path) -> str:
        return self._mark(self._read_source(path))

    def _number(self, full_name: str) -> int:
        return 0

    def _encode(self, text: str, message: str) -> bytes:
        self._expanded.append((text, message))
        return b""

    def _marked(self, text: str, in_quotes: bool) -> str:
        edits: list[Edit] = []
        for found in _TEMPLATE_OR_WORD.finditer(text):
            words = (
                _QUOTED_WORD.finditer(text, *found.span()) if found[1] and in_quotes else [found]
            )
            for word in words:
                if word[0] in self._old_words:
                    edits.append((word.end(), word.end(), f"{_MARK}{len(self._places)}{_MARK}"))
                    self._places.append((text, *word.span()))
        return edited(text, edits)

    def _follow(self, text: str, message: Message | None) -> None:
        """Go through plain text format, keeping track of the message that each word is in."""
        field: Field | None = None
        inner: Message | None = None
        wants_value = in_list = False
        outer: list[tuple[Message | None, Field | None, Message | None, bool]] = []
        for token in _TOKEN.findall(text):
            if token in "{<":
                outer.append((message, field, inner, in_list))
                message, in_list = inner, False
            elif token in "}>" and outer:
                message, field, inner, in_list = outer.pop()
            elif token in "[]":
                in_list = wants_value and token == "["
            elif token[0] in "#:":
                pass
            elif token[0] in "\"'":
                self._read_word(token, None)
            elif wants_value or in_list:
                self._read_word(token, field.enum if field else None)
            else:
                field, inner = self._named(self._read_word(token, message), message)
            if token[0] != "#":
                wants_value = token == ":"

    def _named(self, name: str, owner: Message | None) -> tuple[Field | None, Message | None]:
        """The field that a name, an extension's full name or a type URL is, and its message."""
        _, slash, last = name.rpartition("/")
        if slash:
            return None, self._schema.messages.get(self._renames.current(last))
        field = owner.by_key.get(name) if owner else None
        field = field or self._schema.extensions.get(self._renames.current(name))
        return field, field.message if field else None

    def _read_word(self, token: str, owner: Type | None) -> str:
        """The name today of a field or enum value. It is noted for each mark in the token.

        A mark within a string or a longer word is noted as staying what it is.
        """
        name = self._renames.member(owner, _MARKED.sub(r"\1", token))
        for found in _MARKED.finditer(token):
            text, start, end = self._places[int(found[2])]
            word = text[start:end]
            is_whole = found[0] == token and found[1] == word
            self._readings[text].setdefault((start, end), set()).add(name if is_whole else word)
        return name
