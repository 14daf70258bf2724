"""Text-format sources. Each is a Jinja template, so that nobody types bytes or repeats records."""

from __future__ import annotations

import math
import random
import re
import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path

import jinja2
from google.protobuf import text_format
from jinja2.sandbox import SandboxedEnvironment

from wirebook.disk.files import read_bytes, read_text, shown
from wirebook.errors import BuildError, unknown
from wirebook.site.project import ContentError, ContentErrors, files_under
from wirebook.site.templates import template_line
from wirebook_explorer.core.images import png
from wirebook_explorer.core.text import TextMistake
from wirebook_explorer.schema.model import EnumValue, Schema
from wirebook_explorer.schema.official import descriptor_pool, message_class
from wirebook_explorer.wire.text.parser import parse_text

_SEPARATOR = re.compile(r"^[ \t]*---(?:[ \t]+(.*?))?[ \t]*$", re.MULTILINE)
_TEMPLATE_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}")
_WORD = re.compile(r"[\w./]+")
_INLINE = "<template>"
_PACKED = {
    "float16": "e",
    "float32": "f",
    "float64": "d",
    "bool": "?",
    "int8": "b",
    "int16": "h",
    "int32": "i",
    "int64": "q",
    "uint8": "B",
    "uint16": "H",
    "uint32": "I",
    "uint64": "Q",
}


@dataclass(frozen=True, slots=True)
class Record:
    key: str
    text: str
    line: int


@dataclass(frozen=True, slots=True)
class _Fault:
    """A mistake in expanded text, whose place in the template is still to be found."""

    message: str
    line: str
    word: str
    number: int | None = None
    """The line's number, if it is one of the whole expansion's."""


@dataclass(frozen=True, slots=True)
class Text:
    """A source, as written and with its template expanded."""

    written: str
    expanded: str
    included: dict[str, str] = field(default_factory=dict)
    """The text of each file that it includes or imports, by the path that messages show."""
    faults: list[_Fault] = field(default_factory=list)
    """What was wrong in its calls of `encode` and `number`."""

    @property
    def tidy(self) -> str:
        """The expansion without the blank lines that template statements leave."""
        return re.sub(r"\n\s*\n", "\n", self.expanded).strip("\n")

    def records(self) -> list[Record]:
        """Lines of `---` divide records, and `--- key` names the one that follows."""
        pieces = ["", *_SEPARATOR.split(self.expanded)]
        records, line = [], 1
        for key, text in zip(pieces[::2], pieces[1::2], strict=True):
            if key or re.sub("#.*", "", text).strip():
                records.append(Record(key or "", text, line))
            line += text.count("\n")
        return records

    def encode(self, schema: Schema, records: Iterable[tuple[Record, str]]) -> list[bytes]:
        """The official library's deterministic encoding of each record, as the message named.

        Raises a ContentError that holds every mistake in any of them.
        """
        faults, encoded = list(self.faults), []
        for record, message in records:
            data, found = _encoded(record.text, schema, message)
            encoded.append(data)
            faults += (replace(f, number=record.line + (f.number or 1) - 1) for f in found)
        if faults:
            # A loop repeats its mistakes.
            errors = {(f.message, e.file, e.line): e for f in faults if (e := self._placed(f))}
            raise ContentErrors(list(errors.values()))
        return encoded

    def _placed(self, fault: _Fault) -> ContentError:
        """At the written line that most likely gave the faulty one."""
        texts = [(None, self.written), *self.included.items()]
        likelihood, number, file = max(
            (
                (_likelihood(line, fault, (file, number) == (None, fault.number)), number, file)
                for file, text in texts
                for number, line in enumerate(text.split("\n"), 1)
            ),
            key=itemgetter(0),
        )
        if not any(likelihood):
            return ContentError(f"{fault.message} The line expands to: {fault.line.strip()[:120]}")
        return ContentError(fault.message, number, file)


def _likelihood(written: str, fault: _Fault, has_its_number: bool) -> tuple[bool, ...]:
    """The signs that a template's line is where a fault comes from, the strongest first."""
    is_same = written.strip() == fault.line.strip()
    pieces = [piece.strip() for piece in _TEMPLATE_TAG.split(written)]
    with_word = [piece for piece in pieces if fault.word in _WORD.findall(piece)]
    shares_text = any(piece in fault.line for piece in with_word)
    quotes_word = any(f"{quote}{fault.word}{quote}" in written for quote in "\"'" if fault.word)
    return is_same and has_its_number, is_same, shares_text, quotes_word, bool(with_word)


def _encoded(text: str, schema: Schema, message: str) -> tuple[bytes, list[_Fault]]:
    """The bytes of one message, or else all that is wrong with its text."""
    if message not in schema.messages:
        raise ContentError(unknown("message", message, schema.messages))
    encoded = message_class(schema, message)()
    try:
        text_format.Parse(text, encoded, descriptor_pool=descriptor_pool(schema))
        return encoded.SerializePartialToString(deterministic=True), []
    except (text_format.ParseError, RecursionError, TypeError, ValueError) as error:
        line = error.GetLine() if isinstance(error, text_format.ParseError) else None
        refusal = TextMistake(f"The text format cannot be read: {error}.", line)
    lines, faults = text.split("\n"), []
    # Our own parser says more plainly what is wrong, and goes on after a mistake.
    for mistake in parse_text(text, schema.messages[message]).mistakes or [refusal]:
        faulty = lines[(mistake.line or 1) - 1]
        word = _WORD.search(faulty, (mistake.column or 1) - 1)
        faults.append(_Fault(mistake.message, faulty, word[0] if word else "", mistake.line))
    return b"", faults


class Sources:
    """Expands sources, which may include and embed the files in `folder`."""

    def __init__(self, schema: Schema, folder: Path | None) -> None:
        self._schema = schema
        self._files = files_under(folder)
        self._expanding = Text("", "")
        self._environment = SandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            keep_trailing_newline=True,
            # Text format has its own comments, and `{#` can begin one.
            comment_start_string="{#jinja",
            finalize=lambda value: _literal(value) if isinstance(value, bytes) else value,
        )
        self._environment.filters["encode"] = lambda text, name: _literal(self._encode(text, name))
        self._environment.globals.update(
            pack=_pack, png=_png, file=self.content, math=math, noise=_noise, number=self._number
        )

    def content(self, name: str) -> bytes:
        return read_bytes(self._path(name))

    def read(self, name: str) -> Text:
        return self.expand(read_text(self._path(name)))

    def expand(self, written: str) -> Text:
        self._expanding = text = Text(written, "")
        if self._environment.cache:
            self._environment.cache.clear()  # So that what it includes is read, and noted, again.
        try:
            return replace(text, expanded=self._environment.from_string(written).render())
        except BuildError:
            raise
        except Exception as error:  # A template's expressions can raise anything.
            file, line = _innermost_template(error)
            is_missing = isinstance(error, jinja2.TemplateNotFound)
            reason = unknown("file in samples/", str(error), self._files) if is_missing else None
            raise ContentError(
                reason or getattr(error, "message", str(error)), line, file
            ) from None

    def _path(self, name: str) -> Path:
        if name not in self._files:
            raise ContentError(unknown("file in samples/", name, self._files))
        return self._files[name]

    def _load(self, name: str) -> tuple[str, str, None] | None:
        path = self._files.get(name)
        return (self._included(path), _INLINE + shown(path), None) if path else None

    def _included(self, path: Path) -> str:
        return self._expanding.included.setdefault(shown(path), read_text(path))

    def _number(self, full_name: str) -> int:
        """An enum value's number, for an integer field that holds the enum."""
        if isinstance(value := self._schema.find(full_name), EnumValue):
            return value.number
        known = (one.full_name for enum in self._schema.enums.values() for one in enum.values)
        self._note_unknown("enum value", full_name, known)
        return 0

    def _encode(self, text: str, message: str) -> bytes:
        if message not in self._schema.messages:
            self._note_unknown("message", message, self._schema.messages)
            return b""
        data, faults = _encoded(text, self._schema, message)
        self._expanding.faults.extend(replace(fault, number=None) for fault in faults)
        return data

    def _note_unknown(self, what: str, name: str, known: Iterable[str]) -> None:
        self._expanding.faults.append(_Fault(unknown(what, name, known), name, name))


def _innermost_template(error: Exception) -> tuple[str | None, int | None]:
    if isinstance(error, jinja2.TemplateSyntaxError):
        return (error.filename or "").removeprefix(_INLINE) or None, error.lineno
    file, line = template_line(error, _INLINE) or ("", None)
    return file.removeprefix(_INLINE) or None, line


def _literal(data: bytes) -> str:
    return '"' + "".join(f"\\x{byte:02X}" for byte in data) + '"'


def _pack(kind: str, values: Iterable[float]) -> bytes:
    """Numbers as little-endian bytes."""
    if kind not in _PACKED:
        raise ContentError(unknown("number type", kind, _PACKED))
    numbers = list(values)
    return struct.pack(f"<{len(numbers)}{_PACKED[kind]}", *numbers)


def _noise(*seed: object) -> float:
    """A number between -1 and 1 that looks random, and is always the same for the same seed."""
    return round(random.Random(repr(seed)).random() * 2 - 1, 6)


def _png(rows: Sequence[Sequence[int] | str], scale: int = 1) -> bytes:
    """A grey image from rows of levels, 0 to 255, or of characters, where `.` is black."""
    levels = [[255 * (c not in ". ") if isinstance(c, str) else c for c in row] for row in rows]
    if not levels or not levels[0] or any(len(row) != len(levels[0]) for row in levels):
        raise ContentError("`png` needs rows that are all equally long")
    lines = (bytes(level for level in row for _ in range(scale)) * scale for row in levels)
    return png(b"".join(lines), len(levels[0]) * scale, len(levels) * scale)
