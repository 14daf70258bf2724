"""Scanning a message on past damage, wherever its schema can find the way back."""

from __future__ import annotations

from typing import NamedTuple
from weakref import WeakKeyDictionary

from wirebook_explorer.core.limits import MAX_FIELDS_PER_MESSAGE, SALVAGE_BYTES, SALVAGE_FIELDS
from wirebook_explorer.core.source import Source
from wirebook_explorer.schema.model import Field, Message
from wirebook_explorer.wire.recovery.resumption import Search, Wanted, fields_wanted
from wirebook_explorer.wire.scan import END, NUMBER, START, Damage, Span, is_cut, scan
from wirebook_explorer.wire.values import field_of

_COST_OF_A_SEARCH = 100
_FIELDS_RECALLED = 256


class Gap(NamedTuple):
    """Damaged bytes with whole fields after them."""

    start: int
    end: int
    damage: Damage


class _Searches:
    """One source's searches. Every reader gets the same answers, and their total is bounded."""

    def __init__(self) -> None:
        self.answers: dict[tuple[Message, int, int], Span | None] = {}
        self.budget = SALVAGE_FIELDS


_searches: WeakKeyDictionary[Source, _Searches] = WeakKeyDictionary()


def scan_past_damage(
    source: Source, type: Message | None, start: int, end: int, limit: int = MAX_FIELDS_PER_MESSAGE
) -> tuple[list[Span], Damage | None, list[Gap]]:
    """As `scan`, with the gaps that it crossed. The damage is what it could not get past."""
    spans, damage = scan(source, start, end, limit)
    gaps: list[Gap] = []
    while damage and type:
        cut = spans[-1] if spans and is_cut(spans[-1]) else None
        lost_from = cut[START] if cut else damage.offset
        if cut and (field := field_of(type, cut)):
            wanted = _siblings(source, type, field, end)
        else:
            wanted = fields_wanted(type, {span[NUMBER] for span in spans[-_FIELDS_RECALLED:]})
        survivor = _remembered(source, type, lost_from, end, wanted) if wanted else None
        if survivor is None:
            break
        if cut:
            spans.pop()
        spans.append(survivor)
        gaps.append(Gap(lost_from, survivor[START], damage))
        more, damage = scan(source, survivor[END], end, limit - len(spans))
        spans += more
    return spans, damage, gaps


def _siblings(source: Source, type: Message, cut: Field, end: int) -> Wanted:
    """What to look for inside a field that runs past its message's end.

    Finding another occurrence of the same field there shows that only its length was wrong.
    """
    if not (cut.repeated and cut.message):
        return []
    # Where the file may simply be truncated, the other could be a nested message's.
    is_doubtful = source.available(end + 1) == end and type in cut.message.reached()
    return [] if is_doubtful else [(cut, None)]


def _remembered(source: Source, type: Message, start: int, end: int, wanted: Wanted) -> Span | None:
    searches, key = _searches.setdefault(source, _Searches()), (type, start, end)
    if key not in searches.answers and searches.budget > 0:
        search = Search(source, type, end, searches.budget - _COST_OF_A_SEARCH)
        searches.answers[key] = search.after(start, SALVAGE_BYTES, wanted)
        searches.budget = search.budget
    return searches.answers.get(key)
