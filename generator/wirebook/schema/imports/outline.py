"""What a `.proto` text defines and refers to, read without its imports.

protoc tells nothing of a file until all its imports are there. This reads just enough to see what
the file wants from those that are not, and leaves every mistake in the text for protoc to report.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from wirebook_explorer.linker.lexical import COMMENT, statement_tokens
from wirebook_explorer.linker.nodes import SCALARS, TYPE_NAME, scoped

Span = tuple[int, int]
_Tokens = Sequence[re.Match[str]]

_REST_OF_LINE = re.compile(rf"(?:[ \t]|{COMMENT})*")
_COMMENT_OR_GAP = re.compile(rf"{COMMENT}|(?P<gap>\n[ \t]*\n)")
_LABELS = ("optional", "required", "repeated")


@dataclass(frozen=True, slots=True)
class TypeUse:
    """The name of a message or an enum, as it is written in `scope`."""

    name: str
    scope: str
    span: Span
    is_extended: bool = False


@dataclass(frozen=True, slots=True)
class Option:
    words: list[str]
    """The tokens of its name, the `=` and its value."""
    scope: str
    span: Span
    """A whole statement with its comments. In brackets, it starts at the `[` or `,` before it."""

    def extensions(self) -> Iterator[str]:
        """The names in parentheses before the `=`, and those in brackets within the value."""
        for before, opening, name, after in zip(
            ["", *self.words], self.words, self.words[1:], self.words[2:], strict=False
        ):
            if opening == "(" or (opening == "[" and after == "]" and before != ":"):
                yield name


@dataclass(frozen=True, slots=True)
class OptionList:
    """The options in brackets after a field, an enum value or an extension range."""

    options: list[Option]
    closing: Span
    field_type: TypeUse | None


@dataclass(slots=True)
class Outline:
    package: str = ""
    types: set[str] = field(default_factory=set)
    """The full names of its messages and enums."""
    fields: dict[str, dict[str, TypeUse]] = field(default_factory=dict)
    """By a message's full name: those of its fields that are not scalars, by name."""
    extensions: dict[str, TypeUse | None] = field(default_factory=dict)
    """By full name, each with its type unless that is a scalar."""
    uses: list[TypeUse] = field(default_factory=list)
    option_statements: list[Option] = field(default_factory=list)
    option_lists: list[OptionList] = field(default_factory=list)


def outline_of(text: str) -> Outline:
    reader = _Reader(text)
    for statement in statement_tokens(text):
        reader.read(statement)
    return reader.outline


class _Reader:
    def __init__(self, text: str) -> None:
        self.outline = Outline()
        self._text = text
        self._blocks: list[tuple[str, str]] = []
        """The keyword of each open block, and the scope inside it."""
        self._previous_end = 0

    def read(self, tokens: _Tokens) -> None:
        words = [token[0] for token in tokens]
        block, scope = self._blocks[-1] if self._blocks else ("file", self.outline.package)
        if words[-1] == "}":
            del self._blocks[-1:]
        elif words[0] == "option":
            self._option_statement(tokens, scope)
        elif block == "service" and words[0] == "rpc":
            self._method(tokens, words, scope)
        elif "=" in words or words[0] == "extensions":
            self._member(tokens, words, block, scope)
        elif words[-1] == "{":
            self._block(tokens, words, scope)
        elif block == "file" and words[0] == "package":
            self.outline.package = "".join(words[1:-1])
        self._previous_end = tokens[-1].end()

    def _option_statement(self, tokens: _Tokens, scope: str) -> None:
        start, end = map(self._line_end, (self._previous_end, tokens[-1].end()))
        for part in _COMMENT_OR_GAP.finditer(self._text, start, tokens[0].start()):
            if part["gap"]:  # What comes before a blank line is not about this option.
                start = part.end()
        words = [token[0] for token in tokens[1:-1]]
        self.outline.option_statements.append(Option(words, scope, (start, end)))

    def _line_end(self, position: int) -> int:
        """Where the spaces and comments end that follow `position` on its line."""
        rest = _REST_OF_LINE.match(self._text, position)
        return rest.end() if rest else position

    def _method(self, tokens: _Tokens, words: list[str], scope: str) -> None:
        openings = (index for index, word in enumerate(words) if word == "(")
        closings = (index for index, word in enumerate(words) if word == ")")
        for opening, closing in zip(openings, closings, strict=False):
            start = opening + 2 if words[opening + 1] == "stream" else opening + 1
            self._use(tokens[start:closing], scope)
        if words[-1] == "{":
            self._blocks.append(("rpc", scope))

    def _block(self, tokens: _Tokens, words: list[str], scope: str) -> None:
        if words[0] == "extend":
            self._use(tokens[1:-1], scope, is_extended=True)
            self._blocks.append(("extend", scope))
            return
        keyword, name, _ = ["", "", *words][-3:]  # `export` or `local` may come before them.
        if keyword in ("message", "enum"):
            self.outline.types.add(scope := scoped(scope, name))
        self._blocks.append((keyword, scope))

    def _member(self, tokens: _Tokens, words: list[str], block: str, scope: str) -> None:
        """A field, a group, an enum value or an extension range."""
        field_type = None
        if block not in ("file", "enum") and words[0] != "extensions":
            name_at = words.index("=") - 1
            name = words[name_at]
            if words[-1] == "{":
                self.outline.types.add(scoped(scope, name))
                self._blocks.append(("message", scoped(scope, name)))
                name = name.lower()
            elif words[:2] == ["map", "<"]:
                field_type = self._use(tokens[4 : name_at - 1], scope)
            else:
                field_type = self._use(tokens[1 if words[0] in _LABELS else 0 : name_at], scope)
            if block == "extend":
                self.outline.extensions[scoped(scope, name)] = field_type
            elif field_type:
                self.outline.fields.setdefault(scope, {})[name] = field_type
        if "[" in words and words[-2] == "]":
            self._option_list(tokens[words.index("[") : -1], scope, field_type)

    def _option_list(self, tokens: _Tokens, scope: str, field_type: TypeUse | None) -> None:
        words = [token[0] for token in tokens]
        separators, depth = [0], 0
        for index, word in enumerate(words):
            depth += (word in ("[", "{")) - (word in ("]", "}"))
            if word == "," and depth == 1:
                separators.append(index)
        options = [
            Option(words[start + 1 : end], scope, (tokens[start].start(), tokens[end].start()))
            for start, end in pairwise([*separators, len(tokens) - 1])
        ]
        self.outline.option_lists.append(OptionList(options, tokens[-1].span(), field_type))

    def _use(self, tokens: _Tokens, scope: str, *, is_extended: bool = False) -> TypeUse | None:
        name = "".join(token[0] for token in tokens)
        if name in SCALARS or not TYPE_NAME.fullmatch(name):
            return None
        use = TypeUse(name, scope, (tokens[0].start(), tokens[-1].end()), is_extended)
        self.outline.uses.append(use)
        return use
