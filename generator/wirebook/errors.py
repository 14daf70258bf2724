"""Mistakes in what the user gave us. They are printed plainly; bugs keep their tracebacks."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher, get_close_matches
from typing import TYPE_CHECKING

from wirebook_explorer.core.wording import nearest

if TYPE_CHECKING:
    from wirebook_explorer.schema.model import Schema

_FULL_NAME = re.compile(r"\w+(\.\w+)+(?<!\.md)(?<!\.proto)(?<!\.txtpb)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_SLIP = 0.85
"""Names at least this much alike differ by a letter or two."""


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


class FormatsError(BuildError):
    """`formats.toml` has mistakes. `schema` has all that is sound in it."""

    def __init__(self, diagnostics: Iterable[Diagnostic], schema: Schema) -> None:
        super().__init__(diagnostics)
        self.schema = schema


def suggestion(wrong: str, right: Iterable[str], closeness: float = 0.6, quote: str = '"') -> str:
    """The end of a message about a name: `; did you mean "x"?`, or nothing if none is near."""
    near = nearest(wrong, _plausible(wrong, list(right), closeness), closeness=0)
    return f"; did you mean {quote}{near}{quote}?" if near else ""


def _plausible(wrong: str, names: list[str], closeness: float) -> list[str]:
    """The names that can have been meant.

    Full names that share a long scope are spelt much alike whatever they name, so only their last
    parts are compared. A field that was given a wholly new name then gets no suggestion, rather
    than one of its neighbours.
    """
    ends = f".{wrong.casefold()}", f"/{wrong.casefold()}"
    if unscoped := [name for name in names if f".{name.casefold()}".endswith(ends)]:
        return unscoped
    if not _FULL_NAME.fullmatch(wrong):
        return get_close_matches(wrong, names, 1, closeness)
    scope, _, last = wrong.rpartition(".")
    namesakes = [name for name in names if name.endswith(f".{last}")]
    if inside := [name for name in names if name.startswith(f"{scope}.")]:
        # Its siblings, and what is in the packages among them.
        steps = ((name, *name.removeprefix(f"{scope}.").split(".", 1)) for name in inside)
        alike = [
            name
            for name, step, *rest in steps
            if (not rest or step.islower()) and _are_alike(last, step, closeness)
        ]
        # A type can move. A field of the same name elsewhere is another field.
        return alike or (namesakes if last[0].isupper() else [])
    # The scope is what is wrong.
    if len(namesakes) == 1:
        return namesakes
    step = scope.rpartition(".")[2]
    return [name for name in namesakes if _are_alike(step, name.split(".")[-2], closeness)]


def _are_alike(one: str, other: str, closeness: float) -> bool:
    """Whether one is a slip for the other, or the other with more words. `min_x` is not `max_x`."""
    these, those = ([word.lower() for word in _WORD.findall(name)] for name in (one, other))
    only_here = "".join(word for word in these if word not in those)
    only_there = "".join(word for word in those if word not in these)
    return (
        not (only_here and only_there)
        or SequenceMatcher(None, only_here, only_there).ratio() > closeness
        or SequenceMatcher(None, one, other).ratio() > _SLIP
    )


def unknown(what: str, name: str, known: Iterable[str]) -> str:
    """A page's message for a name that is not among `known`."""
    return f"no {what} named `{name}`{suggestion(name, known, quote='`')}"
