"""Reading a TOML file strictly, with every mistake located.

Ask a `Table` for each key you know, then call `finish` on the file's top table. A wrong value is
recorded and reads as the default, so that one run reports every mistake. A key that nobody asked
for is reported as unknown, with the nearest one that somebody did.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from wirebook.disk.files import read_text, shown
from wirebook.disk.toml_lines import KeyPath, key_lines
from wirebook.errors import BuildError, Diagnostic, suggestion

VERSION = 1

_Default = TypeVar("_Default")

_TYPE_NAMES = {
    str: "a string",
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a table",
}


def read(path: Path) -> Table:
    """The file's top table. Raises BuildError unless it is TOML of a version we know."""
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise BuildError([_syntax_error(str(error), text, shown(path))]) from None
    top = Table(values, (), _File(shown(path), text))
    if (version := top.integer("version", VERSION)) != VERSION:
        reason = f"this Wirebook reads version {VERSION} of this file, not version {version}"
        raise BuildError([top.diagnostic(reason, "version")])
    return top


@dataclass
class _File:
    name: str
    text: str
    tables: list[Table] = field(default_factory=list)
    mistakes: list[Diagnostic] = field(default_factory=list)
    lines: dict[KeyPath, int] | None = None

    def line_of(self, path: KeyPath) -> int | None:
        if self.lines is None:
            self.lines = key_lines(self.text)
        while path and path not in self.lines:
            path = path[:-1]
        return self.lines.get(path)


class Table:
    def __init__(self, values: dict[str, Any], path: KeyPath, file: _File) -> None:
        self._values = values
        self._path = path
        self._file = file
        self._asked: dict[str, None] = {}
        file.tables.append(self)

    def __contains__(self, key: str) -> bool:
        self._asked[key] = None
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def text(self, key: str, default: _Default) -> str | _Default:
        value: str | _Default = self._get(key, default, str)
        return value

    def required_text(self, key: str) -> str:
        if key not in self or self._values[key] == "":
            self.complain(f'"{key}" is required', key)
        return self.text(key, "")

    def choice(self, key: str, choices: Sequence[str], default: str) -> str:
        value = self.text(key, default)
        if value in choices:
            return value
        self.complain(f'"{key}" must be one of {", ".join(choices)}, not "{value}"', key)
        return default

    def flag(self, key: str) -> bool:
        return bool(self._get(key, False, bool))

    def integer(self, key: str, default: _Default) -> int | _Default:
        value: int | _Default = self._get(key, default, int)
        return value

    def number(self, key: str, default: _Default) -> float | _Default:
        value: float | _Default = self._get(key, default, float, int)
        return value

    def scalar(self, key: str, default: _Default) -> str | float | bool | _Default:
        value: str | float | bool | _Default = self._get(key, default, str, int, float, bool)
        return value

    def is_table(self, key: str) -> bool:
        return isinstance(self._values.get(key), dict)

    def text_or_texts(self, key: str) -> list[str]:
        """Given as `key = "x"` or as `key = ["x", "y"]`."""
        if isinstance(self._values.get(key), list):
            return self.texts(key)
        return [] if (one := self.text(key, None)) is None else [one]

    def texts(self, key: str) -> list[str]:
        return [value for _, value in self._elements(key, str)]

    def one_or_more(self, singular: str, plural: str) -> tuple[str, list[str]]:
        """Strings given as `name = "x"` or as `names = ["x", "y"]`, and the key that gave them."""
        one, several = self.text(singular, None), self.texts(plural)
        if one is None:
            return plural, several
        if plural in self:
            self.complain(f'give "{singular}" or "{plural}", not both', plural)
        return singular, [one]

    def table(self, key: str) -> Table:
        """An absent table reads as an empty one."""
        return Table(self._get(key, {}, dict), (*self._path, key), self._file)

    def tables(self, key: str) -> list[Table]:
        return [
            Table(values, (*self._path, key, index), self._file)
            for index, values in self._elements(key, dict)
        ]

    def entries(self, key: str) -> list[str | Table]:
        """A list in which each element is a string or a table."""
        return [
            value if isinstance(value, str) else Table(value, (*self._path, key, index), self._file)
            for index, value in self._elements(key, str, dict)
        ]

    def dotted(
        self, is_start: Callable[[str], bool], prefix: str = ""
    ) -> Iterator[tuple[str, Table, str]]:
        """Each value's whole name, its table and its key there: `a.b = 1` is as `"a.b" = 1`.

        A table is part of a name if that `is_start` of a longer one, and otherwise it is the value.
        """
        for key in self:
            if self.is_table(key) and is_start(prefix + key):
                yield from self.table(key).dotted(is_start, f"{prefix}{key}.")
            else:
                self._asked[key] = None
                yield prefix + key, self, key

    def diagnostic(self, message: str, *key: str | int) -> Diagnostic:
        """A message placed at a key, at an element `(key, index)`, or at the table itself."""
        return Diagnostic(message, self._file.name, self._file.line_of((*self._path, *key)))

    def complain(self, message: str, *key: str | int) -> None:
        """Record a mistake for `finish` to raise."""
        self._file.mistakes.append(self.diagnostic(message, *key))

    def finish(self, *, partly_read: bool = False) -> None:
        """Raise BuildError with every mistake in the file, unknown keys too if all was read."""
        for table in () if partly_read else self._file.tables:
            for key in table:
                if key not in table._asked:
                    known = f"; the settings here are {', '.join(table._asked)}"
                    hint = suggestion(key, table._asked) or (known if table._asked else "")
                    table.complain(f'unknown setting "{key}"{hint}', key)
        if self._file.mistakes:
            mistakes = dict.fromkeys(self._file.mistakes)
            raise BuildError(sorted(mistakes, key=lambda mistake: mistake.line or 0))

    def _get(self, key: str, default: object, *types: type) -> Any:
        if key not in self:
            return default
        value = self._values[key]
        if type(value) in types:
            return value
        self.complain(f'"{key}" must be {_TYPE_NAMES[types[0]]}, not {_described(value)}', key)
        return default

    def _elements(self, key: str, *types: type) -> Iterator[tuple[int, Any]]:
        for index, value in enumerate(self._get(key, [], list)):
            if type(value) in types:
                yield index, value
            else:
                wanted = " or ".join(_TYPE_NAMES[kind] for kind in types)
                reason = f'each element of "{key}" must be {wanted}, not {_described(value)}'
                self.complain(reason, key, index)


def _described(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return _TYPE_NAMES.get(type(value), "a date or time")


def _syntax_error(message: str, text: str, file: str) -> Diagnostic:
    reason, _, where = message.rpartition(" (at ")
    reason = f"not valid TOML: {reason[:1].lower()}{reason[1:]}"
    numbers = [int(number) for number in re.findall(r"\d+", where)]
    line, column = numbers or (text.rstrip("\n").count("\n") + 1, None)
    if set(text.split("\n")[line - 1]) & set("\u2018\u2019\u201c\u201d"):
        reason += "; this line has curly quotes, where TOML needs straight ones"
    elif column and (found := text.split("\n")[line - 1][column - 1 : column]) > "~":
        reason += f"; found {found!r} (U+{ord(found):04X})"
    return Diagnostic(reason, file, line, column)
