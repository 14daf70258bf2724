"""New names in text-format sources, which are templates.

A short name is old only within the message that renamed it, and after macros and includes a
template's own text does not show which message that is. So each word that might be old is marked,
the template is expanded, and the marks are found again in the plain text format that results.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from wirebook.disk.files import read_text
from wirebook.errors import BuildError
from wirebook.schema.diff.pairing import Type
from wirebook.site.examples.sources import Sources
from wirebook.site.project import ContentError
from wirebook.site.renaming.names import Edit, Renames, edited
from wirebook_explorer.schema.model import EnumValue, Field, Message

_MARK = "\ue000"  # A private-use character, between a word and the number of its place.
_TEMPLATE_OR_WORD = re.compile(r"(\{\{.*?\}\}|\{%.*?%\})|(?<![\w./\\])(\w+)(?![\w./])", re.DOTALL)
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
        self._old_values = renames.old_short_names(EnumValue)
        self._old_words = renames.old_short_names(Field) | self._old_values
        self._places: list[tuple[str, int, int]] = []
        """For each mark: the text that its word is in, and the word's start and end there."""
        self._readings: dict[str, dict[tuple[int, int], set[str]]] = defaultdict(dict)
        """For each of those places, what the word should be wherever it was expanded."""
        self.files_read: set[Path] = set()

    def trace(self, text: str, message: str) -> None:
        """Find the old names in a source of this message, and in the files that it includes."""
        # A source that cannot be expanded is the build's to report.
        with suppress(ContentError, BuildError):
            for record in self.expand(self._marked(text)).records():
                self._encode(record.text, message)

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

    def _included(self, path: Path) -> str:
        return self._marked(self._read_source(path))

    def _number(self, full_name: str) -> int:
        return 0

    def _encode(self, text: str, message: str) -> bytes:
        self._follow(text, self._schema.messages.get(self._renames.current(message)))
        return b""

    def _marked(self, text: str) -> str:
        edits: list[Edit] = []
        for start, end in self._suspect_spans(text):
            edits.append((end, end, f"{_MARK}{len(self._places)}"))
            self._places.append((text, start, end))
        return edited(text, edits)

    def _suspect_spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Within the template's own expressions, only an enum value in quotes is marked."""
        for found in _TEMPLATE_OR_WORD.finditer(text):
            if found[1]:
                quoted = _QUOTED_WORD.finditer(text, *found.span())
                yield from (word.span() for word in quoted if word[0] in self._old_values)
            elif found[2] in self._old_words:
                yield found.span()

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
            elif token[0] in "#:\"'":
                pass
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
        """The name today of a field or enum value, which is noted if the word has a mark."""
        word, _, mark = token.partition(_MARK)
        name = self._renames.member(owner, word)
        if mark.isdecimal():
            text, start, end = self._places[int(mark)]
            self._readings[text].setdefault((start, end), set()).add(name)
        return name
