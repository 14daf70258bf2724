"""Files read as one data set, with their records numbered straight through."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from wirebook_explorer.core.jobs import Job
from wirebook_explorer.core.problems import Problem
from wirebook_explorer.core.source import Place
from wirebook_explorer.core.wording import counted, listed
from wirebook_explorer.identify.files import File
from wirebook_explorer.wire.node import Node

_SHARD_NAME = re.compile(r"(.*\D|)(\d{1,6})(-of-(\d{1,6})(?!\d)[^/]*)", re.IGNORECASE | re.ASCII)
_NAMED_SHARDS = 3


class Shards:
    """A shard's records join the numbering once those before are all indexed, so none moves."""

    def __init__(self, files: Sequence[File]) -> None:
        self.files = files
        self._firsts = [0]

    @property
    def count(self) -> int:
        firsts = self._firsts
        while len(firsts) < len(self.files) and _is_indexed(self.files[len(firsts) - 1]):
            firsts.append(firsts[-1] + record_count(self.files[len(firsts) - 1]))
        return firsts[-1] + record_count(self.files[len(firsts) - 1])

    def head(self, count: int) -> int:
        """Index up to `count` records quickly, and say how many of those there are."""
        for file in self.files:
            if file.stream is not None:
                file.stream.head(count - self.count)
            if self.count >= count or not _is_indexed(file):
                break
        return min(count, self.count)

    def index(self) -> Job[None]:
        for file in self.files:
            if file.stream is not None:
                yield from file.stream.index()

    def locate(self, record: int) -> tuple[File, int]:
        """A record's shard, and its number there."""
        if not 0 <= record < self.count:
            raise IndexError(f"there is no record {record}")
        shard = bisect_right(self._firsts, record) - 1
        return self.files[shard], record - self._firsts[shard]

    def node(self, record: int) -> Node:
        file, index = self.locate(record)
        return file.root if file.stream is None else file.record(index)

    def place(self, record: int) -> Place:
        file, index = self.locate(record)
        return file.root.place if file.stream is None else file.stream.place(index)


def record_count(file: File) -> int:
    return 1 if file.stream is None else file.stream.count


def _is_indexed(file: File) -> bool:
    return file.stream is None or file.stream.complete


def missing_shards(files: Sequence[File], opened: Iterable[str]) -> Iterator[Problem]:
    """A problem for each `-0000N-of-0000M` set that has gaps. One shard alone is a fair choice."""
    sets: dict[tuple[str, str], list[re.Match[str]]] = {}
    for match in filter(None, map(_SHARD_NAME.fullmatch, opened)):
        sets.setdefault((match[1].casefold(), match[3].casefold()), []).append(match)
    read = {file.name for file in files}
    for matches in sets.values():
        is_ours = any(match[0] in read for match in matches)
        if is_ours and len(matches) > 1 and (problem := _missing_from(matches)):
            yield problem


def _missing_from(matches: list[re.Match[str]]) -> Problem | None:
    prefix, digits, suffix, total_text = matches[0].groups()
    total, numbers = int(total_text), {int(match[2]) for match in matches}
    first = 1 if total in numbers and 0 not in numbers else 0
    expected = range(first, first + total)
    missing = total - sum(number in expected for number in numbers)
    if not missing:
        return None
    gaps = islice((number for number in expected if number not in numbers), _NAMED_SHARDS)
    names = [f"{prefix}{number:0{len(digits)}}{suffix}" for number in gaps]
    more = [f"{missing - len(names):,} more"] * (missing > len(names))
    text = (
        f"{missing:,} of the data set's {counted(total, 'shard')} {'is' if missing == 1 else 'are'}"
        f" missing: {listed(names + more)}. The rest are read. To see every record, open all the "
        "shards together."
    )
    # With most of them absent, these are a sample rather than an incomplete copy.
    return Problem("error" if 2 * missing <= total else "warning", "missing-file", text, names[0])
