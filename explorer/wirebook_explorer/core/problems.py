"""What is wrong with an input, and where."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from wirebook_explorer.core.limits import PROBLEMS_PER_CODE
from wirebook_explorer.core.source import Source

Severity = Literal["error", "warning"]


@dataclass(slots=True)
class Problem:
    severity: Severity
    code: str
    """Stable, for programs; `docs/problems.md` lists them."""
    message: str
    """Whole sentences: what is wrong, the likely cause, and what to do."""
    file: str | None = None
    layer: str | None = None
    offset: int | None = None
    """In that layer's bytes: the start of the bad field or record."""
    path: str | None = None
    line: int | None = None
    column: int | None = None

    @classmethod
    def at(
        cls,
        source: Source,
        offset: int | None,
        code: str,
        message: str,
        *,
        severity: Severity = "error",
        path: str | None = None,
    ) -> Problem:
        if offset is not None:
            offset = source.place(offset, offset).start
        return cls(severity, code, message, source.name or None, source.layer, offset, path or None)


class Problems:
    """A list that ignores repeats and, past a point, only counts problems of one kind."""

    def __init__(self) -> None:
        self._listed: dict[tuple[object, ...], Problem] = {}
        self._totals: Counter[tuple[Severity, str, str | None]] = Counter()

    def add(self, problem: Problem) -> None:
        identity = (problem.code, problem.file, problem.offset, problem.message)
        if identity not in self._listed:
            kind = (problem.severity, problem.code, problem.file)
            self._totals[kind] += 1
            if self._totals[kind] <= PROBLEMS_PER_CODE:
                self._listed[identity] = problem

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add(problem)

    def __bool__(self) -> bool:
        return bool(self._listed)

    def __iter__(self) -> Iterator[Problem]:
        yield from list(self._listed.values())
        for (severity, code, file), total in list(self._totals.items()):
            if total > PROBLEMS_PER_CODE:
                more = f"{total - PROBLEMS_PER_CODE:,} more of this kind are not listed."
                yield Problem(severity, code, more, file)


class InputError(ValueError):
    """The input cannot give what was asked of it. Its message is for people; it is not a bug."""
