"""Regular expressions that take time in proportion to the text.

`re` backtracks, so `(a+)+$` can run for years, and nothing interrupts it. Here `re` only parses the
pattern and tests single characters, and an automaton follows every alternative at once.
"""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from re import _compiler, _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from wirebook_explorer.core.limits import MAX_PATTERN_STATES

_CHARACTERS = ("LITERAL", "NOT_LITERAL", "ANY", "IN")
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_MATCHED = 0
_MOST_REMEMBERED = 50_000
_MOST_GROUPS = 50
_CHARACTERS_PER_STEP = 4


class PatternError(ValueError):
    """Its message says what is wrong with the pattern."""


class _State(NamedTuple):
    following: list[int]
    test: re.Pattern[str] | None = None
    is_anchor: bool = False
    """Whether the test is of a position, and takes no character."""


class Pattern:
    def __init__(self, text: str) -> None:
        if text.count("(") > _MOST_GROUPS:
            raise PatternError(f"A pattern can have at most {_MOST_GROUPS} groups.")
        self._states = [_State([])]
        try:
            with warnings.catch_warnings(action="ignore"):
                self._parsed = _parser.parse(text)
        except (re.error, OverflowError) as error:
            raise PatternError(f"This is not a regular expression: {error}.") from None
        self._first = self._sequence(self._parsed, self._parsed.state.flags, _MATCHED)
        self._moves: dict[tuple[frozenset[int], str, str], tuple[frozenset[int], str] | None] = {}

    def is_in(self, text: str, spend: Callable[[int], None]) -> bool:
        """Whether it matches anywhere, as `re.search` would say."""
        spend(len(text) // _CHARACTERS_PER_STEP)
        moves, states, before = self._moves, frozenset[int](), ""
        # `$` also matches before a last newline, so that one is told from any other.
        for character in (*text[:-1], "\n$" if text[-1:] == "\n" else text[-1:], ""):
            key = (states, before, character)
            if key not in moves:
                if len(moves) > _MOST_REMEMBERED:
                    moves.clear()
                moves[key] = self._move(*key, spend)
            if (move := moves[key]) is None:
                return True
            if not character:
                break
            states, before = move
        return False

    def _move(
        self, states: frozenset[int], before: str, character: str, spend: Callable[[int], None]
    ) -> tuple[frozenset[int], str] | None:
        """The states after a character, and one that anchors take as its like. None on a match."""
        around = before + {"\n$": "\n", "\n": "\n "}.get(character, character)
        waiting, seen, after = [self._first, *states], set[int](), set[int]()
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                following, test, is_anchor = self._states[index]
                if test is None or test.match(around, len(before)):
                    (waiting.extend if test is None or is_anchor else after.update)(following)
        spend(len(seen))
        return None if _MATCHED in seen else (frozenset(after), _like(character[:1]))

    def _add(self, state: _State) -> int:
        if len(self._states) >= MAX_PATTERN_STATES:
            raise PatternError("The pattern is too large once its repeats are written out.")
        self._states.append(state)
        return len(self._states) - 1

    def _sequence(self, parts: Any, flags: int, then: int) -> int:
        """The state that matches the parts, and goes on to `then`."""
        for code, argument in reversed(list(parts)):
            if code.name in (*_CHARACTERS, "AT"):
                state = _parser.State()
                state.flags = flags
                test = _compiler.compile(_parser.SubPattern(state, [(code, argument)]), flags)
                then = self._add(_State([then], test, code.name == "AT"))
            elif code.name == "BRANCH":
                then = self._add(
                    _State([self._sequence(each, flags, then) for each in argument[1]])
                )
            elif code.name == "SUBPATTERN":
                _, added, removed, inner = argument
                then = self._sequence(inner, _compiler._combine_flags(flags, added, removed), then)
            elif code.name in _REPEATS:
                then = self._repeat(*argument, flags=flags, then=then)
            else:
                raise PatternError("A pattern cannot look around, refer back, or be possessive.")
        return then

    def _repeat(self, least: int, most: int, parts: Any, *, flags: int, then: int) -> int:
        if most == _parser.MAXREPEAT:
            start = self._add(_State([then]))
            self._states[start].following.append(body := self._sequence(parts, flags, start))
            if least:  # The last one that is required is the loop's own first turn.
                start, least = body, least - 1
        else:
            start = then
            for _ in range(most - least):
                start = self._add(_State([then, self._sequence(parts, flags, start)]))
        for _ in range(least):
            start = self._add(_State([self._sequence(parts, flags, start)]))
        return start


def _like(character: str) -> str:
    if character.isalnum() or character == "_":
        return "a" if character.isascii() else "é"
    return "\n" if character == "\n" else " "


@lru_cache(maxsize=16)
def compiled(text: str) -> Pattern:
    """Raises PatternError."""
    return Pattern(text)
