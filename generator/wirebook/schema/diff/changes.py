"""One difference between two schemas."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

from wirebook_explorer.schema.model import Definition, EnumValue, Field


class Impact(IntEnum):
    """In order of harm."""

    SAFE = 0
    JSON = 1
    """Binary data still reads the same, but JSON or text format does not."""
    WIRE = 2
    """Binary data written under one version can be lost, misread or refused under the other."""

    @property
    def label(self) -> str:
        return ("safe", "json-breaking", "wire-breaking")[self]


@dataclass(frozen=True, slots=True)
class Change:
    impact: Impact
    change: str
    """`added`, `removed`, `renamed`, `renumbered`, `retyped` or `changed`."""
    old: Definition | None
    new: Definition | None
    detail: str = ""

    @property
    def subject(self) -> Definition:
        subject = self.new or self.old
        assert subject is not None
        return subject

    def as_json(self) -> dict[str, object]:
        return {
            "impact": self.impact.label,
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
