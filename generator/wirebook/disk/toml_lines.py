"""Where every key and element of a valid TOML text is written, which `tomllib` forgets."""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
    \#.* | \"{3} (?:\\[\s\S]|[^\\])*? \"{3,5} | '{3} [\s\S]*? '{3,5}
    | " (?:\\.|[^"\\])* " | '[^']*' | [\[\]{}=,\n] | [^\s\[\]{}=,\#"']+
    """,
    re.VERBOSE,
)
_KEY_STEP = re.compile(r"""["'].*|[^.]+""")


@dataclass(frozen=True, slots=True)
class Spelt:
    """One step of a key, or a value that is a string, as it stands between any quotes."""

    path: KeyPath
    is_key: bool
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def key_lines(text: str) -> dict[KeyPath, int]:
    return _Locator(text).lines


def spelt_strings(text: str) -> list[Spelt]:
    return _Locator(text).strings


class _Locator:
    def __init__(self, text: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self.strings: list[Spelt] = []
        self._last_index: dict[KeyPath, int] = {}
        self._line = 1
        self._tokens = [token for token in _TOKEN.finditer(text + "\n") if token[0][0] != "#"][::-1]
        table: KeyPath = ()
        while self._skip("\n"):
            if self._next == "[":
                table = self._header()
            else:
                self._pair(table)

    @property
    def _next(self) -> str:
        return self._tokens[-1][0]

    def _take(self) -> re.Match[str]:
        token = self._tokens.pop()
        self._line += token[0].count("\n")
        return token

    def _skip(self, *tokens: str) -> bool:
        while self._tokens and self._next in tokens:
            self._take()
        return bool(self._tokens)

    def _steps(self, until: str) -> list[re.Match[str]]:
        """The parts of a dotted key."""
        steps: list[re.Match[str]] = []
        while (token := self._take())[0] != until:
            steps += _KEY_STEP.finditer(token.string, *token.span())
        return steps

    def _key(self, path: KeyPath, step: re.Match[str]) -> KeyPath:
        [key] = tomllib.loads(f"{step[0]} = 0")
        self._note_string((*path, key), step, is_key=True)
        return self._note((*path, key))

    def _header(self) -> KeyPath:
        self._take()
        appends = self._next == "["
        self._skip("[")
        steps = self._steps(until="]")
        self._skip("]")
        path: KeyPath = ()
        for step in steps:
            path = self._key(path, step)
            if appends and step is steps[-1]:
                self._last_index[path] = self._last_index.get(path, -1) + 1
            if path in self._last_index:
                path = self._note((*path, self._last_index[path]))
        return path

    def _pair(self, path: KeyPath) -> None:
        for step in self._steps(until="="):
            path = self._key(path, step)
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        opening = self._take()
        if opening[0][0] in "\"'":
            self._note_string(path, opening, is_key=False)
        if opening[0] not in ("[", "{"):
            while self._next not in ("\n", ",", "]", "}"):
                self._take()
            return
        index = 0
        while self._skip("\n", ",") and self._next not in ("]", "}"):
            if opening[0] == "[":
                self._value(self._note((*path, index)))
            else:
                self._pair(path)
            index += 1
        self._take()

    def _note(self, path: KeyPath) -> KeyPath:
        self.lines.setdefault(path, self._line)
        return path

    def _note_string(self, path: KeyPath, token: re.Match[str], *, is_key: bool) -> None:
        text = token[0].strip("\"'")
        self.strings.append(Spelt(path, is_key, text, token.start() + token[0].index(text)))
