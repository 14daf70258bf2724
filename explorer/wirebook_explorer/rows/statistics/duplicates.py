"""Rows that are the same as an earlier one."""

from __future__ import annotations

from typing import Any

import numpy as np

from wirebook_explorer.core.limits import MAX_EXACT_DUPLICATES
from wirebook_explorer.wire.columns.numbers import Array

_RECORD_BITS = 40
_NO_ROW = 2**63 - 1
_SHORTEST_WAIT = 2**16


class Duplicates:
    """Rows go by 64-bit fingerprints, which are all that it keeps of them.

    When too many differ, it keeps only those that start with `_zeros` zero bits. A row's copies
    are in that sample if the row is, so their count scales up without bias.
    """

    def __init__(self) -> None:
        self._zeros = 0
        self._files: dict[str, int] = {}
        self._parts: list[tuple[Array, Array, Array, Array]] = []
        """Fingerprints, their counts, and where each first and next occurs: file, then record."""
        self._waiting = 0

    @property
    def is_exact(self) -> bool:
        self._merge()
        return self._zeros == 0

    @property
    def count(self) -> int:
        self._merge()
        return (
            sum(int(counts.sum()) - len(counts) for _, counts, _, _ in self._parts) << self._zeros
        )

    def fingerprints(self, zeros: int = 0) -> tuple[int, Array, Array]:
        """How many zero bits the sample starts with, at least `zeros`; then it, and its counts."""
        self._merge()
        zeros = max(zeros, self._zeros)
        hashes, counts, *_ = self._parts[0] if self._parts else [np.zeros(0, np.uint64)] * 4
        kept = hashes <= np.uint64(2**64 - 1 >> zeros)
        return zeros, hashes[kept], counts[kept]

    def examples(self, most: int) -> list[dict[str, Any]]:
        """The rows with the most copies: how many there are, and where the first two are."""
        self._merge()
        if not self._parts:
            return []
        _, counts, firsts, seconds = self._parts[0]
        repeated = np.flatnonzero(counts > 1)
        order = repeated[np.lexsort((firsts[repeated], -counts[repeated]))[:most]]
        return [
            {
                "copies": int(counts[i]),
                "first": self._row(firsts[i]),
                "second": self._row(seconds[i]),
            }
            for i in order
        ]

    def add(self, file: str, records: Array, fingerprints: Array) -> None:
        number = self._files.setdefault(file, len(self._files))
        kept = fingerprints <= np.uint64(2**64 - 1 >> self._zeros)
        rows = records[kept] + (number << _RECORD_BITS)
        self._wait((fingerprints[kept], np.ones_like(rows), rows, np.full_like(rows, _NO_ROW)))

    def renumber(self, first: int) -> None:
        """Its records, all of one file, were counted from 0 but begin at `first`."""
        for _, _, firsts, seconds in self._parts:
            firsts += first
            seconds[seconds != _NO_ROW] += first

    def absorb(self, other: Duplicates) -> None:
        """The other's rows come after its own."""
        numbers = [self._files.setdefault(file, len(self._files)) for file in other._files]
        moves = (np.array(numbers, np.int64) - np.arange(len(numbers))) << _RECORD_BITS
        self._zeros = max(self._zeros, other._zeros)
        for hashes, counts, firsts, seconds in other._parts:
            seconds, is_copied = seconds.copy(), seconds != _NO_ROW
            seconds[is_copied] += moves[(seconds[is_copied] >> _RECORD_BITS).astype(np.intp)]
            self._wait(
                (hashes, counts, firsts + moves[(firsts >> _RECORD_BITS).astype(np.intp)], seconds)
            )

    def _wait(self, part: tuple[Array, Array, Array, Array]) -> None:
        self._parts.append(part)
        self._waiting += len(part[0])
        if self._waiting > max(_SHORTEST_WAIT, len(self._parts[0][0]) // 2):
            self._merge()

    def _merge(self) -> None:
        if not self._waiting:
            return
        parts, self._parts, self._waiting = self._parts, [], 0
        hashes = np.concatenate([part[0] for part in parts])
        order = np.argsort(hashes, kind="stable")
        hashes = hashes[order]
        starts = np.flatnonzero(np.concatenate([[True], hashes[1:] != hashes[:-1]]))
        hashes = hashes[starts]
        counts, firsts, seconds = (np.concatenate([p[n] for p in parts])[order] for n in (1, 2, 3))
        # Parts are in the order of their rows, so the next copy is in the first part or the second.
        following = np.where(np.diff(starts, append=len(order)) > 1, starts + 1, 0)
        seconds = np.minimum(seconds[starts], np.where(following > 0, firsts[following], _NO_ROW))
        while (size := _below(hashes, self._zeros)) > MAX_EXACT_DUPLICATES:
            self._zeros += 1
        counts, firsts = np.add.reduceat(counts, starts), firsts[starts]
        self._parts = [(hashes[:size], counts[:size], firsts[:size], seconds[:size])]

    def _row(self, row: int) -> dict[str, Any]:
        file, record = divmod(int(row), 2**_RECORD_BITS)
        return {"file": list(self._files)[file], "record": record}


def _below(hashes: Array, zeros: int) -> int:
    return int(np.searchsorted(hashes, np.uint64(2**64 - 1 >> zeros), "right"))
