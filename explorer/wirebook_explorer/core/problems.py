"""What is wrong with an input, and where."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from wirebook_explorer.core.limits import PROBLEMS_PER_CODE
from wirebook_explorer.core.source import Fault, Source

Severity = Literal["error", "warning"]

_MOST_REMEMBERED = 250_000
_PARTICULARS = re.compile(r"""\d[\d,]*|^The \w+ ('.*?'|".*?")""")
"""Numbers, and the quoted name of what a message is about."""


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


class _Unlisted(Problem):
    """Stands for the problems of one kind that were only counted."""

    def __init__(self, severity: Severity, code: str, file: str | None, count: int) -> None:
        super().__init__(severity, code, f"{count:,} more of this kind are not listed.", file)
        self.count = count

    def __reduce__(self) -> tuple[object, ...]:
        return _Unlisted, (self.severity, self.code, self.file, self.count)


class Problems:
    """A list that ignores repeats and, past a point, only counts problems of one kind."""

    def __init__(self) -> None:
        self._listed: dict[tuple[object, ...], Problem] = {}
        self._totals: dict[tuple[Severity, str, str | None], int] = defaultdict(int)
        self._counted: set[int] = set()
        """The hashes of those that were only counted, so that a repeat is not counted again."""

    def add(self, problem: Problem) -> None:
        """The problem may be another list's note of how many it only counted."""
        identity = _identity(problem)
        if identity in self._listed or hash(identity) in self._counted:
            return
        kind = _kind(problem)
        self._totals[kind] += _stands_for(problem)
        if self._totals[kind] <= PROBLEMS_PER_CODE:
            self._listed[identity] = problem
        elif len(self._counted) < _MOST_REMEMBERED:
            self._counted.add(hash(identity))

    def extend(self, problems: Iterable[Problem]) -> None:
        for problem in problems:
            self.add(problem)

    def absorb(self, later: Iterable[Problem]) -> None:
        """Add another list's problems, none of which is here. Its counts add to those here."""
        for problem in later:
            if isinstance(problem, _Unlisted):
                self._totals[_kind(problem)] += problem.count
            else:
                self.add(problem)

    def would_list(self, problem: Problem) -> bool:
        """Whether there is room for one more of its kind."""
        return self._totals.get(_kind(problem), 0) < PROBLEMS_PER_CODE

    def __bool__(self) -> bool:
        return bool(self._listed)

    def __iter__(self) -> Iterator[Problem]:
        yield from list(self._listed.values())
        for (severity, code, file), total in list(self._totals.items()):
            if total > PROBLEMS_PER_CODE:
                yield _Unlisted(severity, code, file, total - PROBLEMS_PER_CODE)


def only_counted(problems: Iterable[Problem]) -> list[Problem]:
    """For each kind among them, a note of how many there are, for `Problems.absorb`."""
    counts = Counter[tuple[Severity, str, str | None]]()
    for problem in problems:
        counts[_kind(problem)] += _stands_for(problem)
    return [_Unlisted(*kind, count) for kind, count in counts.items()]


def _kind(problem: Problem) -> tuple[Severity, str, str | None]:
    return problem.severity, problem.code, problem.file


def _stands_for(problem: Problem) -> int:
    return problem.count if isinstance(problem, _Unlisted) else 1


def _identity(problem: Problem) -> tuple[object, ...]:
    return problem.code, problem.file, problem.offset, problem.line, problem.message


def distinct(problems: Iterable[Problem]) -> list[Problem]:
    return list({_identity(problem): problem for problem in problems}.values())


@dataclass(slots=True)
class Repeated:
    """Problems that say the same thing about different places."""

    listed: list[Problem]
    count: int = 0
    """How many there are, with those that were only counted."""

    @property
    def total(self) -> int:
        """The same, except for the note that more are not listed, which stands for them all."""
        return max(self.count, _stands_for(self.listed[0]))

    @property
    def message(self) -> str:
        """The first one's message, and how many others there are."""
        others = f" There are {self.count:,} like this." if self.count > 1 else ""
        return self.listed[0].message + others


def group_repeats(problems: Iterable[Problem]) -> list[Repeated]:
    """In order of first occurrence. Problems are alike if only their numbers and names differ."""
    groups: dict[tuple[object, ...], Repeated] = {}
    of_kind: defaultdict[tuple[object, ...], list[Repeated]] = defaultdict(list)
    for problem in problems:
        kind = _kind(problem)
        if isinstance(problem, _Unlisted):
            # If those of its kind say different things, there is no telling which these say.
            if len(of_kind[kind]) == 1:
                of_kind[kind][0].count += problem.count
            else:
                groups[_identity(problem)] = Repeated([problem], 1)
            continue
        wording = _PARTICULARS.sub("", problem.message.replace(problem.path or "\0", ""))
        group = groups.setdefault((*kind, wording), Repeated([]))
        if not group.listed:
            of_kind[kind].append(group)
        group.listed.append(problem)
        group.count += 1
    return list(groups.values())


def fault_of(source: Source) -> list[Problem]:
    """What went wrong with reading the file, if anything did."""
    return [Problem(*source.fault, source.name or None)] if source.fault else []


class InputError(ValueError):
    """The input cannot give what was asked of it. Its message is for people; it is not a bug."""


class ChoiceError(InputError):
    """One of the user's choices is wrong, or the input needs one that was not made."""

    def __init__(self, option: Literal["as", "item", "layers", "rows"], message: str) -> None:
        super().__init__(message)
        self.option = option


class ReadError(InputError):
    """A file's bytes can no longer be had. Readers stop, and the source keeps the reason."""

    def __init__(self, source: Source, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code
        source.fault = Fault("error", code, message)


class TransferError(Exception):
    """Another machine could not be reached, or did not give what was asked of it.

    That says nothing of what the input holds, so no reader catches it: the whole request fails.
    """
