"""All that is known of one column."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from wirebook_explorer.rows.blocks.values import Values, widened
from wirebook_explorer.rows.statistics.counts import Counts, Long, kept
from wirebook_explorer.rows.statistics.distribution import Distribution
from wirebook_explorer.wire.columns.numbers import Array

_SMALL_NUMBERS = 2**16


class Summary:
    """Values wait until `settle`, since counting many at once is far quicker."""

    def __init__(self) -> None:
        self.rows = 0
        """Those that have the column."""
        self.count = 0
        self.non_finite = 0
        self.values = Counts()
        self.numbers = Distribution()
        self.lengths = Distribution()
        """How many values each row has."""
        self.sizes = Distribution()
        """The length of each text or bytes."""
        self._numbers: dict[str, list[Array]] = {}
        self._labels: Counter[Any] = Counter()
        self._lengths: list[Array] = []

    def add(self, values: Values) -> None:
        self.count += len(values.data)
        if values.labels is None:
            self._numbers.setdefault(values.data.dtype.str, []).append(values.data.copy())
        elif len(values.data):
            indexes, counts = _tallied(values.data)
            labels = kept([values.labels[index] for index in indexes.tolist()])
            self._labels.update(dict(zip(labels, counts.tolist(), strict=True)))

    def add_rows(self, lengths: Array) -> None:
        """Rows that have the column, by how many values each has."""
        self.rows += len(lengths)
        self._lengths.append(lengths)

    def settle(self, room: int) -> None:
        """`room` is how many different values it may keep."""
        for parts in self._numbers.values():
            numbers = np.concatenate(parts)
            if numbers.dtype.kind == "f" and not (is_finite := np.isfinite(numbers)).all():
                self.non_finite += len(numbers) - int(np.count_nonzero(is_finite))
                numbers = numbers[is_finite]
            numbers, counts = _tallied(numbers)
            numbers = widened(numbers) + 0  # Adding makes minus zero plain zero.
            self.numbers.add(numbers, counts, room)
            self.values.add_numbers(numbers, counts, room)
        if self._labels:
            self.values.add_labels(self._labels, room)
            sizes: Counter[int] = Counter()
            for label, count in self._labels.items():
                if isinstance(label, Long | str | bytes):
                    sizes[label.size if isinstance(label, Long) else len(label)] += count
            table = np.array(sorted(sizes.items()), np.int64).reshape(-1, 2)
            self.sizes.add(table[:, 0], table[:, 1], room)
        if self._lengths:
            self.lengths.add(*_tallied(np.concatenate(self._lengths).astype(np.int64)), room)
        self._numbers, self._labels, self._lengths = {}, Counter(), []

    def absorb(self, other: Summary, room: int) -> None:
        other.settle(room)
        self.rows += other.rows
        self.count += other.count
        self.non_finite += other.non_finite
        self.values.absorb(other.values, room)
        self.numbers.absorb(other.numbers, room)
        self.lengths.absorb(other.lengths, room)
        self.sizes.absorb(other.sizes, room)


def _tallied(numbers: Array) -> tuple[Array, Array]:
    """The different numbers in order, and how often each occurs."""
    is_whole = numbers.dtype.kind != "f" and len(numbers)
    if is_whole and numbers.min() >= 0 and numbers.max() < min(_SMALL_NUMBERS, 16 * len(numbers)):
        counts = np.bincount(numbers.astype(np.intp))
        present = np.flatnonzero(counts)
        return present.astype(numbers.dtype), counts[present].astype(np.int64)
    different, counts = np.unique(numbers, return_counts=True)
    return different, counts.astype(np.int64)
