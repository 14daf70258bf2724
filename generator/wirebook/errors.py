"""Mistakes in what the user gave us. They are printed plainly; bugs keep their tracebacks."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from wirebook_explorer.core.wording import nearest


@dataclass(frozen=True, slots=True)
class Diagnostic:
    message: str
    file: str | None = None
    line: int | None = None
    column: int | None = None

    def __str__(self) -> str:
        where = ":".join(str(part) for part in (self.file, self.line, self.column) if part)
        return f"{where}: {self.message}" if where else self.message


class BuildError(Exception):
    """Schemas, settings or pages are wrong. Holds every mistake found, not just the first."""

    def __init__(self, diagnostics: Iterable[Diagnostic] | str) -> None:
        self.diagnostics = (
            [Diagnostic(diagnostics)] if isinstance(diagnostics, str) else list(diagnostics)
        )
        super().__init__("\n".join(map(str, self.diagnostics)))


def suggestion(wrong: str, right: Iterable[str], closeness: float = 0.6, quote: str = '"') -> str:
    """The end of a message about a name: `; did you mean "x"?`, or nothing if none is near."""
    near = nearest(wrong, right, closeness)
    return f"; did you mean {quote}{near}{quote}?" if near else ""


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """A page's message for a name that is not among `known`."""
    return f"no {what} named `{name}`{suggestion(name, known, quote='`')}"
