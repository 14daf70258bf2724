"""Numbers and lists as they read in a sentence."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

_DOUBLE_DIGITS = 17
_EXACT_DIGITS = 15
"""A double holds this many faithfully. Any more may be the noise of arithmetic."""
_LONGEST_SENTENCE = 180
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)[.!?](?= [^a-z])")


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """`1 node`, `1,024 nodes`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def rounded(numbers: Sequence[float], digits: int = 6) -> list[str]:
    """Numbers that are read together, each to `digits` significant digits or as many as it needs.

    Different numbers never read alike, a fraction never reads as a whole number, and no digit
    before the point is lost: `1234617`, `0.9999995`.
    """
    for precision in range(digits, _DOUBLE_DIGITS + 1):
        texts = [_rounded(number, precision) for number in numbers]
        if len(set(texts)) >= len(set(map(repr, numbers))):
            break
    return texts


def _rounded(number: float, digits: int) -> str:
    if isinstance(number, int):
        return str(number)
    if not abs(number) < 10**_EXACT_DIGITS:
        return f"{number:.{digits}g}"
    for precision in range(digits, _EXACT_DIGITS):
        if not float(text := f"{number:.{precision}g}").is_integer():
            return text
    return f"{number:.{max(digits, _EXACT_DIGITS)}g}"


def byte_size(size: float) -> str:
    """`54 bytes`, `1.5 kB`, `200 MB`."""
    if size < 1000:
        return counted(int(size), "byte")
    for unit in ("kB", "MB", "GB", "TB", "PB"):
        size /= 1000
        if size < 999.5:
            return f"{size:.3g} {unit}"
    return f"{size:,.0f} PB"


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    """`a`, `a and b`, `a, b and c`."""
    *most, last = [*words] or [""]
    return f"{', '.join(most)} {conjunction} {last}" if most else last


def listed_briefly(words: Iterable[str], most: int, conjunction: str = "and") -> str:
    """`a, b and 12 more`."""
    words = list(words)
    if len(words) > most + 1:
        words[most:] = [f"{len(words) - most:,} more"]
    return listed(words, conjunction)


def nearest(wrong: str, names: Iterable[str], closeness: float = 0.6) -> str | None:
    """The name that was probably meant: one that ends with it, or else one spelt much like it."""
    from difflib import get_close_matches

    known, ends = list(names), (f".{wrong.casefold()}", f"/{wrong.casefold()}")
    near = [name for name in known if f".{name.casefold()}".endswith(ends)]
    return next(iter(near or get_close_matches(wrong, known, 1, closeness)), None)


def escaped(text: str, limit: int) -> str:
    """In quotes and shortened, with whatever is not printable spelt as Python would."""
    spelt = "".join(c if c.isprintable() else repr(c)[1:-1] for c in text[: limit + 1])
    return f'"{shortened(spelt, limit)}"'


def shortened(text: str, limit: int = 80) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def first_sentence(text: str) -> str:
    if end := _SENTENCE_END.search(text):
        text = text[: end.end()]
    if len(text) <= _LONGEST_SENTENCE:
        return text
    return text[:_LONGEST_SENTENCE].rsplit(" ", 1)[0] + "…"
