"""What the names of a data set's files say: which belong together, and which are missing."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence

from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.wording import counted, listed

_N_OF_M = re.compile(r"(.*\D|)(\d{1,6})(-of-(\d{1,6})(?!\d)[^/]*)", re.IGNORECASE | re.ASCII)
_SPLIT = re.compile(
    r"(?<![a-z])(?:(?P<trainval>trainval)|(?P<train>train(?:ing)?)|(?P<test>test(?:ing)?)"
    r"|(?P<validation>val(?:id(?:ation|ate)?)?)|(?P<eval>eval(?:uation)?)|(?P<dev>dev))"
    r"(?:set|data)?(?![a-z])"
)
_NAMED_SHARDS = 3


def shape_of(name: str) -> str:
    """The name without its numbers, which is the same for all the shards of one set."""
    return re.sub(r"\d+", "#", name.casefold())


def data_set_of(name: str) -> tuple[str, ...]:
    """Equal for files that may be read as one data set: one numbered set, or else one split."""
    if match := _N_OF_M.fullmatch(name):
        return match[1].casefold(), match[4]
    return tuple(dict.fromkeys(match.lastgroup or "" for match in _splits(name)))


def split_of(name: str) -> str:
    """The last word of a path that names a split, as it is written there."""
    return next((match[0] for match in reversed(_splits(name))), "")


def _splits(name: str) -> list[re.Match[str]]:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return list(_SPLIT.finditer(words))


def pattern_for(names: Sequence[str]) -> str:
    """A short pattern that matches all of these, and shows their split."""
    prefix = posixpath.commonprefix(list(names)).rstrip("0123456789")
    split = split_of(names[0])
    return f"{prefix}*" if split in prefix.lower() else f"{prefix}*{split}*"


def missing_shards(names: Iterable[str], is_asked_for: Callable[[str], bool]) -> list[Problem]:
    """The gaps in a `-0000N-of-0000M` set. One shard alone is a fair choice, not a gap."""
    matches = list(filter(None, map(_N_OF_M.fullmatch, names)))
    problem = _missing_from(matches, is_asked_for) if len(matches) > 1 else None
    return [problem] if problem else []


def _missing_from(
    matches: list[re.Match[str]], is_asked_for: Callable[[str], bool]
) -> Problem | None:
    prefix, digits, suffix, total_text = matches[0].groups()
    total, numbers = int(total_text), {int(match[2]) for match in matches}
    first = 1 if total in numbers and 0 not in numbers else 0
    gaps = (number for number in range(first, first + total) if number not in numbers)
    absent = list(filter(is_asked_for, (f"{prefix}{gap:0{len(digits)}}{suffix}" for gap in gaps)))
    if not absent:
        return None
    missing, names = len(absent), absent[:_NAMED_SHARDS]
    more = [f"{missing - len(names):,} more"] if missing > len(names) else []
    text = (
        f"{missing:,} of the data set's {counted(total, 'shard')} {'is' if missing == 1 else 'are'}"
        f" missing: {listed(names + more)}. The rest are read. To see every record, open all the "
        "shards together."
    )
    # With most of them absent, these are a sample rather than an incomplete copy.
    return Problem("error" if 2 * missing <= total else "warning", "missing-file", text, names[0])
