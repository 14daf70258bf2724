"""The line of every key and element of a valid TOML text, which `tomllib` forgets."""

from __future__ import annotations

import re
import tomllib
from typing import Any

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r"""
    \#.* | \"{3} (?:\\[\s\S]|[^\\])*? \"{3,5} | '{3} [\s\S]*? '{3,5}
    | " (?:\\.|[^"\\])* " | '[^']*' | [\[\]{}=,\n] | [^\s\[\]{}=,\#"']+
    """,
    re.VERBOSE,
)


def key_lines(text: str) -> dict[KeyPath, int]:
    return _Locator(text).lines


class _Locator:
    def __init__(self, text: str) -> None:
        self.lines: dict[KeyPath, int] = {}
        self._last_index: dict[KeyPath, int] = {}
        self._line = 1
        self._tokens = [token for token in _TOKEN.findall(text + "\n") if token[0] != "#"][::-1]
        table: KeyPath = ()
        while self._skip("\n"):
            if self._tokens[-1] == "[":
                table = self._header()
            else:
                self._pair(table)

    def _take(self) -> str:
        token: str = self._tokens.pop()
        self._line += token.count("\n")
        return token

    def _skip(self, *tokens: str) -> bool:
        while self._tokens and self._tokens[-1] in tokens:
            self._take()
        return bool(self._tokens)

    def _keys(self, until: str) -> list[str]:
        """The parts of a dotted key, unquoted by `tomllib` itself."""
        nested: Any = tomllib.loads("".join(iter(self._take, until)) + "=0")
        keys = []
        while nested:
            [(key, nested)] = nested.items()
            keys.append(key)
        return keys

    def _header(self) -> KeyPath:
        self._take()
        appends = self._tokens[-1] == "["
        self._skip("[")
        keys = self._keys(until="]")
        self._skip("]")
        path: KeyPath = ()
        for depth, key in enumerate(keys, 1):
            path = self._note((*path, key))
            if appends and depth == len(keys):
                self._last_index[path] = self._last_index.get(path, -1) + 1
            if path in self._last_index:
                path = self._note((*path, self._last_index[path]))
        return path

    def _pair(self, path: KeyPath) -> None:
        for key in self._keys(until="="):
            path = self._note((*path, key))
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        opening = self._take()
        if opening not in ("[", "{"):
            while self._tokens[-1] not in ("\n", ",", "]", "}"):
                self._take()
            return
        index = 0
        while self._skip("\n", ",") and self._tokens[-1] not in ("]", "}"):
            if opening == "[":
                self._value(self._note((*path, index)))
            else:
                self._pair(path)
            index += 1
        self._take()

    def _note(self, path: KeyPath) -> KeyPath:
        self.lines.setdefault(path, self._line)
        return path
