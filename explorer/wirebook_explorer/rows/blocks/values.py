"""A column's values in a block of rows, as arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np

from wirebook_explorer.core.limits import MAX_COLUMN_DEPTH
from wirebook_explorer.rows.shapes import Path
from wirebook_explorer.wire.columns.numbers import Array
from wirebook_explorer.wire.decoding.floats import shortened


class Values(NamedTuple):
    """Some of a column's values, all of one type."""

    rows: Array
    """The row of each value."""
    data: Array
    """Numbers, or indexes into `labels`."""
    labels: Sequence[Any] | None = None
    """The different values, if they are text, bytes, truth values or an enum's names."""
    empty: Array | None = None
    """Rows that have the column, but with an empty list."""

    def as_list(self) -> list[Any]:
        if self.labels is not None:
            return list(map(self.labels.__getitem__, self.data.tolist()))
        numbers: list[Any] = widened(self.data).tolist()
        return numbers

    def hashes(self) -> Array:
        """64 bits for each value, the same in every process."""
        if self.labels is None:
            return number_hashes(widened(self.data))
        return hashes_of(map(as_bytes, self.labels))[self.data]


def labelled(rows: Array, values: Iterable[Any]) -> Values:
    indexes: dict[Any, int] = {}
    data = [indexes.setdefault(value, len(indexes)) for value in values]
    return Values(rows, np.array(data, np.intp), list(indexes))


def split(items: list[Any], lengths: Array) -> list[list[Any]]:
    """Lists of these lengths, one after another."""
    return [items[start:end] for start, end in pairwise(accumulate(lengths.tolist(), initial=0))]


def placed(items: list[Any], rows: Array, count: int, absent: Any) -> list[Any]:
    """A value for each of `count` rows, given those for some of them, in order."""
    if len(items) == count:
        return items
    filled = [absent] * count
    for row, item in zip(rows.tolist(), items, strict=True):
        filled[row] = item
    return filled


def groups_in(labels: Array) -> Iterator[tuple[int, Array]]:
    """Each small whole number that occurs, and where. Narrow ones get NumPy's radix sort."""
    sizes = np.bincount(labels).tolist()
    order = np.argsort(labels.astype(np.min_scalar_type(len(sizes))), kind="stable")
    for label, (start, end) in enumerate(pairwise(accumulate(sizes, initial=0))):
        if start < end:
            yield label, order[start:end]


def flattened(
    path: Path, rows: Iterable[int], items: Iterable[Any]
) -> Iterator[tuple[Path, Values]]:
    """The columns in values that are made of dicts and lists."""
    found: defaultdict[tuple[Path, type], tuple[list[int], list[Any]]] = defaultdict(
        lambda: ([], [])
    )

    def add(path: Path, row: int, value: Any) -> None:
        if isinstance(value, list):
            for item in value:
                add(path, row, item)
        elif isinstance(value, dict):
            for key, item in value.items() if len(path) < MAX_COLUMN_DEPTH else ():
                add((*path, str(key)), row, item)
        elif value is not None:
            owners, values = found[path, type(value)]
            owners.append(row)
            values.append(value)

    for row, item in zip(rows, items, strict=True):
        add(path, row, item)
    for (inner, kind), (owners, values) in found.items():
        where = np.array(owners, np.intp)
        is_number = kind in (int, float)
        yield inner, Values(where, np.array(values)) if is_number else labelled(where, values)


def widened(numbers: Array) -> Array:
    """As 64-bit numbers. A float32 becomes what `shortest_float32` makes of it."""
    if numbers.dtype != np.float32:
        return numbers.astype(f"{numbers.dtype.kind}8", copy=False)
    with np.errstate(invalid="ignore"):  # A signalling NaN.
        return shortened(numbers.astype(np.float64))


def as_bytes(label: object) -> bytes:
    return label if isinstance(label, bytes) else str(label).encode()


def hashes_of(payloads: Iterable[bytes | memoryview]) -> Array:
    digests = b"".join([blake2b(payload, digest_size=8).digest() for payload in payloads])
    return np.frombuffer(digests, np.uint64)


def number_hashes(numbers: Array) -> Array:
    """SplitMix64 of 64-bit numbers. No two of one type share a hash."""
    bits = numbers.view(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> 27) * np.uint64(0x94D049BB133111EB)
    hashes: Array = bits ^ bits >> 31
    return hashes
