"""The changes from one message, or list of them, to another."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from wirebook_explorer.comparing import alignment
from wirebook_explorer.comparing.alignment import Gap
from wirebook_explorer.comparing.results import Change, kind_of
from wirebook_explorer.comparing.tolerance import Tolerance
from wirebook_explorer.comparing.values import (
    Bytes,
    Fields,
    Member,
    Number,
    Numbers,
    Unknown,
    Value,
    hash_of_bytes,
    hash_of_meaning,
    have_equal_bytes,
    members,
    shown,
    size_of,
    slices,
    wire_type_of,
)
from wirebook_explorer.core.limits import MAX_ALIGNED_BY_MEANING
from wirebook_explorer.core.source import Place
from wirebook_explorer.schema.model import LEN
from wirebook_explorer.wire.paths import join

_LARGEST_SKIMMED = 2**16
"""A larger message is opened without comparing its bytes, which each level would read again."""


class Values(Protocol):
    def __len__(self) -> int: ...

    def __getitem__(self, index: int, /) -> Value: ...


class Difference(NamedTuple):
    path: str
    old: Value | None
    new: Value | None

    def as_change(self) -> Change:
        path, old, new = self
        places = old.place if old else None, new.place if new else None
        return Change(path, kind_of(old, new), shown(old), shown(new), places)


class Differ:
    """An index in a path is the old list's, except that of an element which was added."""

    def __init__(
        self, tolerance: Tolerance, settled: Mapping[tuple[Place, Place], frozenset[str]]
    ) -> None:
        """`settled` has fields to pass over, by the places of the two messages that have them."""
        self._tolerance, self._settled = tolerance, settled
        self._is_aligning = True
        self.has_guessed = False
        """Whether unlike bytes were taken for messages without a schema, and found equal."""

    def are_equal(self, old: Member | None, new: Member | None) -> bool:
        was_aligning, self._is_aligning = self._is_aligning, False
        try:
            return next(self.differences("", old, new), None) is None
        finally:
            self._is_aligning = was_aligning

    def differences(
        self, path: str, old: Member | None, new: Member | None
    ) -> Iterator[Difference]:
        if isinstance(old, dict) or isinstance(new, dict):
            assert isinstance(old, dict | None) and isinstance(new, dict | None)
            olds, news = old or {}, new or {}
            for step in olds | news:
                yield from self.differences(path + step, olds.get(step), news.get(step))
        elif isinstance(old, list | Numbers) or isinstance(new, list | Numbers):
            assert isinstance(old, list | Numbers | None) and isinstance(new, list | Numbers | None)
            lists: list[Values] = [old or [], new or []]
            if isinstance(old or new, Unknown) and max(map(len, lists)) == 1:
                yield from self.differences(path, *(each[0] if each else None for each in lists))
            else:
                yield from self.of_lists(path, *lists)
        elif isinstance(old, Fields) and isinstance(new, Fields) and _are_alike(old, new):
            yield from self._of_messages(path, old, new)
        elif not self._are_equal_leaves(old, new):
            yield Difference(path, old, new)

    def of_lists(self, path: str, old: Values, new: Values) -> Iterator[Difference]:
        if not self._is_aligning and len(old) != len(new):
            yield Difference(path, None, None)
            return
        for i, j in self._pairs(old, new):
            yield from self.differences(
                f"{path}[{j if i is None else i}]",
                None if i is None else old[i],
                None if j is None else new[j],
            )

    def _of_messages(self, path: str, old: Fields, new: Fields) -> Iterator[Difference]:
        if old.known_hash and old.known_hash == new.known_hash:
            return
        if size_of(old) <= _LARGEST_SKIMMED and _are_spelt_alike(old, new):
            return
        olds, news, is_equal = members(old), members(new), True
        passed_over = self._settled.get((old.place, new.place), ())
        for step in olds | news:
            if step not in passed_over:
                inner = join(path, step) if step else path
                for difference in self.differences(inner, olds.get(step), news.get(step)):
                    is_equal = False
                    yield difference
        is_guess = old.type is None and old.depth and wire_type_of(old) == LEN
        if is_equal and is_guess and not _are_spelt_alike(old, new):
            if old.is_exact:
                yield Difference(path, _as_bytes(old), _as_bytes(new))
            self.has_guessed |= not old.is_exact

    def _are_equal_leaves(self, old: Value | None, new: Value | None) -> bool:
        if isinstance(old, Number) and isinstance(new, Number):
            if isinstance(old.value, float):
                return self._tolerance.allows(old.value, new.value)
            return old.value == new.value
        if isinstance(old, Bytes) and isinstance(new, Bytes):
            return wire_type_of(old) == wire_type_of(new) and _are_spelt_alike(old, new)
        return old is None and new is None

    def _pairs(self, old: Values, new: Values) -> Iterator[tuple[int | None, int | None]]:
        """Indexes of the elements to compare. Those that are left out are known to be equal."""
        whole = range(len(old)), range(len(new))
        is_in_place = len(old) == len(new) and not self._is_aligning
        if isinstance(old, Numbers) and isinstance(new, Numbers):
            if old.keys == new.keys:
                return
            is_in_place |= len(old) == len(new) and bool(self._tolerance)
            if is_in_place or (len(old) == len(new) and self.are_equal(old, new)):
                found = [whole]
            else:
                found = alignment.gaps(old.keys, new.keys)
            for gap in found:
                for i, j in alignment.by_position(gap):
                    if i is None or j is None or old.keys[i] != new.keys[j]:
                        yield i, j
        elif is_in_place or not old or not new or len(old) == len(new) == 1:
            yield from alignment.by_position(whole)
        else:
            for gap in _gaps(old, new, self._trimmed(old, new)):
                yield from _paired_by_likeness(old, new, gap)

    def _trimmed(self, old: Values, new: Values) -> Gap:
        """What is left without the equal elements at the start and at the end."""
        start, tail, most = 0, 0, min(len(old), len(new))
        while start < most and self.are_equal(old[start], new[start]):
            start += 1
        while start + tail < most and self.are_equal(
            old[len(old) - 1 - tail], new[len(new) - 1 - tail]
        ):
            tail += 1
        return range(start, len(old) - tail), range(start, len(new) - tail)


def _are_alike(old: Fields, new: Fields) -> bool:
    return old.type is new.type and wire_type_of(old) == wire_type_of(new)


def _are_spelt_alike(old: Bytes | Fields, new: Bytes | Fields) -> bool:
    olds, news = slices(old), slices(new)
    return len(olds) == len(news) and all(map(have_equal_bytes, olds, news))


def _as_bytes(message: Fields) -> Bytes:
    return Bytes(slices(message)[0], "bytes", message.place)


def _needs_no_aligning(gap: Gap) -> bool:
    return not all(gap) or len(gap[0]) == len(gap[1]) == 1


def _gaps(old: Values, new: Values, within: Gap) -> list[Gap]:
    if _needs_no_aligning(within):
        return [within]
    sides = list(zip((old, new), within, strict=True))
    keys = [[hash_of_bytes(values[index]) for index in indexes] for values, indexes in sides]
    unshared = set(keys[0]) ^ set(keys[1])
    if len(unshared) <= MAX_ALIGNED_BY_MEANING:
        meanings: dict[bytes, bytes] = {}
        is_short = sum(map(len, keys)) <= MAX_ALIGNED_BY_MEANING
        for (values, indexes), hashes in zip(sides, keys, strict=True):
            for index, hash in zip(indexes, hashes, strict=True):
                if hash not in meanings and (is_short or hash in unshared):
                    meanings[hash] = hash_of_meaning(values[index])
        keys = [[meanings.get(hash, hash) for hash in hashes] for hashes in keys]
    return [
        (within[0][olds.start : olds.stop], within[1][news.start : news.stop])
        for olds, news in alignment.gaps(*keys)
    ]


def _paired_by_likeness(
    old: Values, new: Values, gap: Gap
) -> Iterator[tuple[int | None, int | None]]:
    """Messages that share most fields, one of them with no other, are one that changed."""
    if _needs_no_aligning(gap) or sum(map(len, gap)) > MAX_ALIGNED_BY_MEANING:
        yield from alignment.by_position(gap)
        return
    olds = {i: set(_traits(old[i])) for i in gap[0]}
    news = {j: set(_traits(new[j])) for j in gap[1]}
    (old_owners, old_traits), (new_owners, new_traits) = _flat(olds), _flat(news)
    pairs = alignment.unique_pairs(old_traits, new_traits)
    votes = Counter((old_owners[i], new_owners[j]) for i, j in pairs)
    best: dict[int, int] = {}
    for (i, j), _ in votes.most_common():
        if 2 * len(olds[i] & news[j]) >= min(len(olds[i]), len(news[j])):
            best.setdefault(i, j)
    start = gap[0].start, gap[1].start
    for i, j in (*alignment.in_order(best.items()), (gap[0].stop, gap[1].stop)):
        rest = range(start[0], i), range(start[1], j)
        if len(rest[0]) == len(rest[1]):
            yield from alignment.by_position(rest)
        else:
            yield from ((index, None) for index in rest[0])
            yield from ((None, index) for index in rest[1])
        if i < gap[0].stop:
            yield i, j
        start = i + 1, j + 1


def _traits(member: Member, path: str = "") -> Iterator[Hashable]:
    """Each value or list with its path, through the messages and maps around it."""
    inner = members(member) if isinstance(member, Fields) else member
    if isinstance(inner, dict):
        for step, each in inner.items():
            yield from _traits(each, f"{path}.{step}")
    else:
        yield path, hash_of_meaning(inner)


def _flat(traits: dict[int, set[Hashable]]) -> tuple[list[int], Sequence[Hashable]]:
    owners = [index for index, each in traits.items() for _ in each]
    return owners, [trait for each in traits.values() for trait in each]
