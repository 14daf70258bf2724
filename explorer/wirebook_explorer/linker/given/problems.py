"""What can be wrong with a schema that a visitor gives."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class SchemaProblem:
    file: str
    """The name that it was given under."""
    line: int
    """From 1, or 0 if the problem has no line."""
    message: str
    is_error: bool = True
    """Whether the file was left out because of it."""


class Unreadable(Exception):
    """A file is wrong, or uses something that only protoc reads. Often nothing tells which."""

    def __init__(self, line: int, reason: str) -> None:
        super().__init__(reason)
        self.line = line

    def problem_in(self, file: str) -> SchemaProblem:
        advice = (
            "If protoc accepts this file, give a descriptor set in its place: "
            "`protoc --include_imports --include_source_info -o FILE`."
        )
        return SchemaProblem(file, self.line, f"{str(self).rstrip('.')}. {advice}")
