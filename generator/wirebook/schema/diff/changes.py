"""One difference between two schemas, and what it breaks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Flag, IntEnum, auto
from fnmatch import fnmatchcase
from functools import reduce
from operator import or_
from pathlib import PurePosixPath

from wirebook_explorer.linker.nodes import outwards
from wirebook_explorer.schema.model import Definition, EnumValue, Field


class Breaks(Flag):
    """What stops working after a change. The members are listed from the most harmful down."""

    NOTHING = 0
    WIRE = auto()
    """Binary data written under one version can be lost, misread or refused under the other."""
    JSON = auto()
    """The same, for JSON and text format."""
    HTTP = auto()
    """An HTTP request that reached a method no longer does, or is understood differently."""
    SOURCE = auto()
    """A program written against the old generated code may no longer compile."""

    @property
    def worst(self) -> Breaks:
        return next(iter(self), Breaks.NOTHING)

    @property
    def harm(self) -> int:
        """A number to sort by: 0 for nothing, and highest for the wire."""
        return [Breaks.NOTHING, *reversed(Breaks)].index(self.worst)

    @property
    def label(self) -> str:
        """The worst of it in a word, such as `JSON-breaking` or `safe`."""
        return _LABELS[self.worst]

    @property
    def heading(self) -> str:
        return self.label[0].upper() + self.label[1:]


_LABELS = {
    Breaks.WIRE: "wire-breaking",
    Breaks.JSON: "JSON-breaking",
    Breaks.HTTP: "HTTP-breaking",
    Breaks.SOURCE: "source-breaking",
    Breaks.NOTHING: "safe",
}
DATA = Breaks.WIRE | Breaks.JSON
"""Stored and sent messages, however they are written."""

Finding = tuple[Breaks, str]
"""What one aspect of a change breaks, and why."""


def combined(findings: Sequence[Finding]) -> Finding:
    """All that the findings break, with the reason of the first of the most harmful ones."""
    _, reason = max(findings, key=lambda finding: finding[0].harm)
    return reduce(or_, (breaks for breaks, _ in findings)), reason


class Impact(IntEnum):
    """The worst that a change does to data, leaving aside generated code and HTTP routes."""

    SAFE = 0
    JSON = 1
    WIRE = 2

    @property
    def label(self) -> str:
        return ("safe", "json-breaking", "wire-breaking")[self]


class File(Definition):
    """A `.proto` file as the subject of a change. Its full name is its import path."""

    @property
    def name(self) -> str:
        return self.full_name


@dataclass(frozen=True, slots=True)
class Change:
    breaks: Breaks
    change: str
    """`added`, `removed`, `renamed`, `renumbered`, `retyped` or `changed`."""
    old: Definition | None
    new: Definition | None
    detail: str = ""

    @property
    def impact(self) -> Impact:
        if Breaks.WIRE in self.breaks:
            return Impact.WIRE
        return Impact.JSON if Breaks.JSON in self.breaks else Impact.SAFE

    @property
    def subject(self) -> Definition:
        """The definition as it is now, or as it was if it has been removed."""
        subject = self.new or self.old
        assert subject is not None
        return subject

    def as_json(self) -> dict[str, object]:
        return {
            "impact": self.impact.label,
            "breaks": [str(broken.name).lower() for broken in self.breaks],
            "change": self.change,
            "kind": kind_of(self.subject),
            "name": self.subject.full_name,
            "old_name": self.old and self.old.full_name,
            "detail": self.detail,
            "file": self.subject.file,
            "line": self.subject.line or None,
        }


def kind_of(definition: Definition) -> str:
    if isinstance(definition, Field) and definition.extendee:
        return "extension"
    return "enum value" if isinstance(definition, EnumValue) else type(definition).__name__.lower()


def tally(changes: Iterable[Change]) -> str:
    """Such as `1 wire-breaking, 0 JSON-breaking, 2 safe`. Each change counts once, at its worst."""
    counts = Counter(change.breaks.worst for change in changes)
    listed = (worst for worst in _LABELS if counts[worst] or worst in DATA)
    return ", ".join(f"{counts[worst]:,} {worst.label}" for worst in listed)


def is_matched(definition: Definition, patterns: Iterable[str]) -> bool:
    """Whether a glob matches its full name or its file, or a scope or folder around those."""
    path = PurePosixPath(definition.file)
    names = [*outwards(definition.full_name), *map(str, (path, *path.parents[:-1]))]
    globs = (pattern.strip("./") for pattern in patterns)
    return any(fnmatchcase(name, glob) for glob in globs for name in names if name)
